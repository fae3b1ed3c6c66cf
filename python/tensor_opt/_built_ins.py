"""The arguments of a PyTorch program that are no inputs, since export has built them in."""

from typing import TypeAlias

from ._errors import Error

# Each one's name and value, by its position among the program's arguments.
BuiltIns: TypeAlias = dict[int, tuple[str, object]]


def drop_built_ins(arguments: tuple[object, ...], built_ins: BuiltIns) -> tuple[object, ...]:
    """The inputs among `arguments`. The others must have the values that were built in."""
    for position, (name, value) in built_ins.items():
        given = arguments[position]
        # Unlike `==`, this tells 2 from 2.0 and 0.0 from -0.0, and takes NaN for itself.
        if repr(given) != repr(value):
            shown = repr(given) if isinstance(given, int | float | str) else type(given).__name__
            raise Error(f"argument '{name}' is {shown}, but the program was exported for {value!r}")
    return tuple(each for position, each in enumerate(arguments) if position not in built_ins)
