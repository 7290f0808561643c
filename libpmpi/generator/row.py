"""The shape of a row of the table."""

from dataclasses import dataclass
from enum import Enum, auto


class When(Enum):
    """When a row's statements run."""

    RECORDED = auto()
    FOLLOWED = auto()  # in a pause too, because they concern requests
    ALWAYS = auto()


@dataclass(frozen=True)
class Row:
    """What mpi.h cannot say about some functions. One row serves all their forms.

    The statements are C. In them, {name} is the C value of the parameter of that name, in whatever
    language the call came; forms.py has the details. A parameter named `comm` makes the call count
    for that communicator. One named `status` can be read even if the program ignores it.
    """

    names: str  # without MPI_
    parameters: str = ""  # in order, with _ for one that is not needed; the last may be left out
    first: str = ""  # before the call's node begins; only with ALWAYS
    before: str = ""  # between that and the call
    success: str = ""  # after the node has ended, if the call succeeded
    after: str = ""  # after that, whatever the result
    idle: str = ""  # for a poll that succeeded: true if it completed nothing
    when: When = When.RECORDED
    is_node: bool = True
    is_hot: bool = False  # its C wrapper has everything inlined, and a part for the common calls
    common: str = ""  # what else must hold for that part
