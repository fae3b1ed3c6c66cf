"""tensor-opt, as a user calls it."""

from functools import partial

import tensor_opt
from contest import Contestant


def compile_ours(source: object, threads: int) -> Contestant:
    model = tensor_opt.compile(source, threads=threads)
    return Contestant(lambda inputs: partial(model, *inputs))
