"""Decides where compiled code is kept, from the keywords and the environment."""

import contextlib
import operator
import os
import re
from typing import Any, NamedTuple, TypeAlias

from ._errors import Error
from ._options import encode_path

Cache: TypeAlias = bool | str | os.PathLike[str] | None
CacheSize: TypeAlias = int | str | None

DEFAULT_SIZE = 2 << 30


class CacheChoice(NamedTuple):
    """What the keywords say. None leaves it to the environment of the process that compiles."""

    place: bool | str | None = None
    size: int | None = None

    @staticmethod
    def parse(cache: Cache, cache_size: CacheSize) -> "CacheChoice":
        size = None if cache_size is None else _parse_size(cache_size, "cache_size")
        if cache is None or isinstance(cache, bool):
            return CacheChoice(cache, size)
        if not isinstance(cache, str | os.PathLike) or not os.fspath(cache):
            raise Error(f"cache must be True, False or a folder, but is {cache!r}")
        return CacheChoice(_resolve(os.fsdecode(cache)), size)

    def locate(self) -> tuple[bytes, int]:
        """The folder, which is empty for no cache, and the most bytes that it may hold."""
        is_disabled = os.environ.get("TX_CACHE_DISABLE", "").lower() not in ("", "0", "false")
        if self.place is False or (self.place is None and is_disabled):
            return b"", 0
        size = self.size
        if size is None:
            size = _parse_size(os.environ.get("TX_CACHE_SIZE") or DEFAULT_SIZE, "TX_CACHE_SIZE")
        folder = self.place if isinstance(self.place, str) else _find_default_folder()
        return (encode_path(folder), size) if size else (b"", 0)


def _resolve(folder: str) -> str:
    """Variants are compiled later, perhaps in another working folder. Empty if this one is gone."""
    with contextlib.suppress(FileNotFoundError):
        return os.path.abspath(os.path.expanduser(folder))
    return ""


def _find_default_folder() -> str:
    if folder := os.environ.get("TX_CACHE_DIR"):
        return _resolve(folder)
    # XDG's rule is to ignore a relative path.
    if os.path.isabs(base := os.environ.get("XDG_CACHE_HOME", "")):
        return os.path.join(base, "tensor-opt")
    if os.path.isabs(home := os.environ.get("HOME", "")) and os.path.isdir(home):
        return os.path.join(home, ".cache", "tensor-opt")
    return ""


def _parse_size(value: Any, what: str) -> int:
    size = -1
    if not isinstance(value, str):
        with contextlib.suppress(TypeError):
            size = operator.index(value)
    elif match := re.fullmatch(r"([0-9]{1,19}(?:\.[0-9]+)?) ?(?:([KMGT])I?)?B?", value.upper()):
        size = int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))
    if not 0 <= size < 1 << 64:
        raise Error(f"{what} must be a number of bytes, such as 4096 or '2G', but is {value!r}")
    return size
