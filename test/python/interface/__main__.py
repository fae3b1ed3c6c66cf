"""Adds what is new to the released interface. It removes nothing."""

from . import PARTS, RELEASED, get_current, get_released

lines = sorted(line for part in PARTS for line in get_current(part) | get_released(part))
RELEASED.write_text("".join(f"{line}\n" for line in lines))
