"""The recipe for Spack 1.0 and later. It builds the branch main of the checkout that holds it."""

from pathlib import Path

from spack.package import depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Pmpiprof(CMakePackage):  # type: ignore[misc]
    """An MPI profiler that is cheap enough to leave on."""

    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    variant("mpi", default=True, description="Build the profiler, not just the viewer")
    variant("fortran", default=True, when="+mpi", description="Support Fortran programs")
    variant("libunwind", default=True, when="+mpi", description="Record call stacks")
    variant("papi", default=True, when="+mpi", description="Read hardware counters")
    variant("ranges", default=True, when="+mpi", description="Record NVTX and ROCTX ranges")
    variant("itt", default=False, when="+mpi", description="Forward regions to VTune")
    variant("cupti", default=False, when="+mpi", description="Record CUDA on NVIDIA's GPUs")
    variant("hwloc", default=True, description="Record the topology of the host")
    variant("otf2", default=True, description="Export timelines to OTF2")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.21:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.9:", type="build")

    depends_on("elfutils")
    depends_on("glib@2.56:")
    depends_on("hdf5@1.10:")
    depends_on("sqlite@3.26:")
    depends_on("mpi", when="+mpi")
    depends_on("libunwind@1.3:", when="+libunwind")
    depends_on("papi", when="+papi")
    depends_on("ittapi@3.24:", when="+itt")
    depends_on("cuda@12:13", when="+cupti")
    depends_on("hwloc@2.1:", when="+hwloc")
    depends_on("otf2@3:", when="+otf2")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define(f"PMPIPROF_{part.upper()}", self.spec.satisfies(f"+{part}"))
            for part in "mpi fortran libunwind papi cupti ranges itt hwloc otf2".split()
        ]
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc))
        return arguments
