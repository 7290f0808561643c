"""Reads the prototypes of a preprocessed mpi.h."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
PROTOTYPE = re.compile(r"(\w+)\s+(MPI_\w+)\s*\(([^()]*)\)\s*;")
PARAMETER = re.compile(r"(.*?[\s*])(\w+)\s*((?:\[\w*\])*)")


@dataclass(frozen=True)
class Parameter:
    name: str
    declaration: str
    base: str  # the type without qualifiers, stars and brackets
    is_indirect: bool  # a pointer or an array
    is_output: bool  # a pointer to something that is not constant, and not an array


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: tuple[Parameter, ...]
    variadic: bool

    @property
    def stem(self) -> str:
        """The name without MPI_, which the large-count form shares."""
        return self.name.removeprefix("MPI_").removesuffix("_c")

    def is_among(self, patterns: str) -> bool:
        return any(fnmatchcase(self.stem, pattern) for pattern in patterns.split())


def read_parameter(position: int, text: str) -> Parameter:
    """Names the parameter by its position, as headers differ and some give no name."""
    named = PARAMETER.fullmatch(text)
    kind, brackets = (named[1], named[3]) if named else (text, "")
    base = " ".join(word for word in re.findall(r"\w+", kind) if word != "const")
    name = f"a{position}"
    is_output = "*" in kind and "const" not in kind and not brackets
    declaration = f"{kind.strip()} {name}{brackets}"
    return Parameter(name, declaration, base, "*" in kind or bool(brackets), is_output)


def read_functions(header: str) -> dict[str, Function]:
    functions = {}
    for result, name, inside in PROTOTYPE.findall(ATTRIBUTE.sub("", STRING.sub("", header))):
        texts = [" ".join(text.split()) for text in inside.split(",")]
        fixed = [text for text in texts if text not in ("void", "...", "")]
        parameters = tuple(read_parameter(position, text) for position, text in enumerate(fixed))
        functions[name] = Function(name, result, parameters, "..." in texts)
    return functions
