"""The forms in which a call arrives, and how each gives the C values that the table asks for."""

from dataclasses import dataclass
from typing import Union

from .header import Function, Parameter
from .row import Row

# For each type of handle: the word in the name of its conversion, and its null value.
HANDLES = {
    "MPI_Comm": ("Comm", "MPI_COMM_NULL"),
    "MPI_Datatype": ("Type", "MPI_DATATYPE_NULL"),
    "MPI_File": ("File", "0"),
    "MPI_Message": ("Message", "MPI_MESSAGE_NULL"),
    "MPI_Op": ("Op", "MPI_OP_NULL"),
    "MPI_Request": ("Request", "MPI_REQUEST_NULL"),
    "MPI_Session": ("Session", "MPI_SESSION_NULL"),
    "MPI_Win": ("Win", "0"),
}


class CForm:
    is_fortran = False

    def value(self, parameter: Parameter) -> str:
        """A handle is given by value, even where it is passed by address."""
        if parameter.base in HANDLES and parameter.is_indirect:
            return f"({parameter.name} ? *{parameter.name} : {HANDLES[parameter.base][1]})"
        return parameter.name

    def is_in_place(self, buffer: str) -> str:
        return f"{buffer} == MPI_IN_PLACE"

    def is_ignored(self, status: str, constant: str) -> str:
        return f"{status} == MPI_{constant.upper()}"


@dataclass(frozen=True)
class FortranForm:
    """Everything is passed by address, and handles are integers."""

    binding: str  # which of the two in binding/fortran.h
    has_descriptors: bool
    is_fortran = True

    def value(self, parameter: Parameter) -> str:
        if parameter.base == "MPI_File":
            return f"FILE_FROM_FORTRAN(*(MPI_Fint *){parameter.name})"
        if parameter.base in HANDLES:
            return f"FROM_FORTRAN({HANDLES[parameter.base][0]}, *(MPI_Fint *){parameter.name})"
        if parameter.is_indirect:
            return parameter.name
        if parameter.base == "MPI_Count" and self.binding == "mpif":
            return f"*(mpif_count *){parameter.name}"
        return f"*({parameter.base} *){parameter.name}"

    def is_in_place(self, buffer: str) -> str:
        address = f"fortran_described({buffer})" if self.has_descriptors else buffer
        return f"{address} == {self.binding}_sentinels.in_place"

    def is_ignored(self, status: str, constant: str) -> str:
        return f"{status} == {self.binding}_sentinels.{constant}"


Form = Union[CForm, FortranForm]


def blocks(form: Form, count: Parameter, datatype: Parameter) -> str:
    """A `struct blocks` of calls/collectives.h."""
    counts = "large_counts" if count.base == "MPI_Count" else "counts"
    types = "fortran_types" if form.is_fortran else "types"
    fields = (
        f".{counts} = {count.name}" if count.is_indirect else f".count = {form.value(count)}",
        f".{types} = {datatype.name}"
        if datatype.is_indirect
        else f".type = {form.value(datatype)}",
    )
    return f"&(struct blocks){{{', '.join(fields)}}}"


def values(form: Form, function: Function, row: Row) -> dict[str, str]:
    """The C expression for each {name} that the row may use."""
    names = row.parameters.split()
    if len(names) > len(function.parameters):
        raise SystemExit(f"mpi.h gives {function.name} fewer parameters than the standard does.")
    named = {name: parameter for name, parameter in zip(names, function.parameters) if name != "_"}
    found = {"is_fortran": str(int(form.is_fortran))}
    for name, parameter in named.items():
        found[name] = form.value(parameter)
        if name == "in_place":
            found[name] = form.is_in_place(parameter.name)
        elif parameter.base == "char":
            found[f"{name}_length"] = f"{parameter.name}_length" if form.is_fortran else "C_STRING"
        elif name == "requests":
            found[name] = f"(struct request_handles){{{parameter.name}, {int(form.is_fortran)}}}"
        elif parameter.base == "MPI_Status":
            constant = "statuses_ignore" if name == "outcomes" else "status_ignore"
            found[f"{name}_ignored"] = form.is_ignored(parameter.name, constant)
        elif name.endswith("_count") and (side := name.removesuffix("_count")) + "_type" in named:
            found[side] = blocks(form, parameter, named[f"{side}_type"])
    return found
