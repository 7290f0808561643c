"""A job's energy is what the meters of its hosts counted, each host once."""

import pytest
from archive.archives import facts
from job.lives import waiting
from recover.cluster import Cluster, SpreadMortal

RANGE = 262143328850


def energy(job, output="out"):
    run = facts(job, output)
    return run.get("energy_joules"), run.get("energy_source")


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("5730 J 1700000001000000 us\n", (730, "host")),
        ("5000 J\n", (None, None)),
        ("12 J\n", (None, None)),
        ("", (None, None)),
    ],
)
def test_a_file_of_joules(job, after, expected):
    meter = job.folder / "energy"
    meter.write_text("5000 J 1700000000000000 us\n")
    with waiting(job, PMPIPROF_ENERGY_METER=meter):
        meter.write_text(after)
    assert energy(job) == expected


@pytest.mark.parametrize(
    ("wraps_at", "expected"), [(RANGE, (13.5, "processors and memory")), (1000, (None, None))]
)
def test_rapl(job, wraps_at, expected):
    zones = {
        "intel-rapl:0": ("package-0", 100, 10_000_100),
        "intel-rapl:0:0": ("core", 0, 7_000_000),
        "intel-rapl:0:1": ("dram", 0, 500_000),
        "intel-rapl:1": ("package-1", RANGE - 1_000_000, 2_000_000),
        "intel-rapl:2": ("psys", 0, 90_000_000),
        "intel-rapl-mmio:0": ("package-0", 100, 10_000_100),
    }
    top = job.folder / "powercap"
    for zone, (name, before, _) in zones.items():
        (top / zone).mkdir(parents=True)
        for file, value in {"name": name, "energy_uj": before}.items():
            (top / zone / file).write_text(f"{value}\n")
        (top / zone / "max_energy_range_uj").write_text(f"{wraps_at}\n")
    with waiting(job, PMPIPROF_ENERGY_METER=top):
        for zone, (_, _, after) in zones.items():
            (top / "next").write_text(f"{after}\n")
            (top / "next").rename(top / zone / "energy_uj")
    assert energy(job) == expected


@pytest.mark.parametrize(("meters", "expected"), [(2, (350, "host")), (1, (None, None))])
def test_the_sum_needs_every_host(job, meters, expected):
    def write(*values):
        for host, value in list(zip(cluster.hosts, values))[:meters]:
            host.job.run("sh", "-c", f"echo {value} >/tmp/energy")

    with Cluster(job) as cluster:
        cluster.make()
        write(1000, 70)
        with SpreadMortal(cluster, "finish", flags=("--energy-meter", "/tmp/energy")) as mortal:
            mortal.reach("ending")
            write(1300, 120)
            mortal.release()
            assert mortal.end() == 0
    assert energy(job) == expected
