"""Restores the extension's models from their archives."""

import functools
import itertools
from collections.abc import Iterator

from . import _core
from ._cache import CacheChoice
from ._options import make_options

# Beyond this, unpickling is mostly copying, and keeping the model would cost much memory.
LARGEST_REMEMBERED = 16 << 20


def restore(archive: bytes, threads: int | None, cache: CacheChoice) -> tuple[_core.Model, int]:
    """The model, and how often it was compiled for earlier callers.

    A worker may get one model with each of its tasks, so the last few stay ready.
    """
    read = _read_recent if len(archive) <= LARGEST_REMEMBERED else _read
    core, uses = read(archive, threads, cache.locate())
    return core, core.compile_count() if next(uses) else 0


def _read(
    archive: bytes, threads: int | None, cache: tuple[bytes, int]
) -> tuple[_core.Model, Iterator[int]]:
    options = make_options(threads=threads)
    options.set_cache(*cache)
    return _core.Model.deserialize(archive, options), itertools.count()


_read_recent = functools.lru_cache(maxsize=4)(_read)
