"""One workload on the GPU, in a process of its own: first prepared, then timed alone."""

import statistics
import warnings
from collections.abc import Callable
from functools import partial

import tensor_opt
import torch
from contest import INDUCTOR, OURS
from values import TOLERANCE

from .enlarge import count_bytes, count_copies, enlarge, get_maker
from .race import EAGER, MOVES, Row

_calls: dict[str, Callable[[], torch.Tensor]] = {}


class _Wrapper(torch.nn.Module):
    def __init__(self, function: Callable[..., torch.Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.function(*inputs)


def _measure_error(actual: object, expected: torch.Tensor) -> float:
    found = torch.from_dlpack(actual)  # type: ignore[attr-defined]
    kinds = [(x.shape, x.dtype, x.device) for x in (found, expected)]
    if kinds[0] != kinds[1]:
        raise AssertionError("got {}, expected {}".format(*kinds))
    return float((found - expected).abs().max())


def prepare(name: str, is_rehearsal: bool) -> Row:
    """Compiles, and checks values. In a rehearsal the tensors and the peers stay on the CPU."""
    warnings.simplefilter("ignore")
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)
    copies = min(count_copies(name), 2) if is_rehearsal else count_copies(name)
    device = "cpu" if is_rehearsal else "cuda"
    with torch.device(device):
        function, inputs = enlarge(name, copies)
    examples = tuple(torch.empty_like(x, device="cpu") for x in inputs)
    program = torch.export.export(_Wrapper(get_maker(name)(0)[0]), examples)
    model = tensor_opt.compile(program, "cuda")

    # Two of the workloads make tensors without naming a device.
    if name in ("flow_warp", "raft_lookup"):
        torch.set_default_device(device)
    _calls[OURS], _calls[EAGER] = partial(model, *inputs), partial(function, *inputs)
    expected = function(*inputs)
    row = Row(name, copies, count_bytes(name, inputs, expected))
    row.error = _measure_error(model(*inputs), expected)
    # A workload that is off is still timed, since a GPU may be hard to come by.
    row.is_right = row.error <= (0 if name in MOVES else TOLERANCE)

    backend = "aot_eager" if is_rehearsal else "inductor"
    compiled = partial(torch.compile(function, dynamic=False, backend=backend), *inputs)
    try:
        if not (error := _measure_error(compiled(), expected)) <= TOLERANCE:
            row.notes.append(f"{INDUCTOR} is off by up to {error:.2g}")
        _calls[INDUCTOR] = compiled
    except (AssertionError, RuntimeError) as failure:
        row.notes.append(f"{INDUCTOR} fails: {str(failure).strip().splitlines()[0]}")
    # All workloads share the GPU until they are timed.
    del expected
    torch.cuda.empty_cache()
    return row


def _time(call: Callable[[], object], repeats: int = 10) -> float:
    """Milliseconds for each of several calls in a row."""
    make_event: Callable[..., torch.cuda.Event] = torch.cuda.Event
    start, end = make_event(enable_timing=True), make_event(enable_timing=True)
    # The queue is not empty when the clock starts, as in a longer program.
    call()
    start.record()
    for _ in range(repeats):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / repeats


def describe_kernels() -> str:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        _calls[OURS]()
        torch.cuda.synchronize()
    events = (each for each in profile.events() or () if each.device_time)
    return ", ".join(f"{each.name[:32]} {each.device_time:.0f} us" for each in events)


def measure(row: Row) -> Row:
    """The contestants take turns, and each gets the median of its rounds."""
    source = torch.rand(1 << 27, device="cuda")
    calls = dict(_calls)
    calls["copy"] = partial(torch.empty_like(source).copy_, source)
    rounds = [{name: _time(call) for name, call in calls.items()} for _ in range(7)]
    row.times = {name: statistics.median(each[name] for each in rounds) for name in calls}
    row.copy_bytes_per_ms = 2 * source.nbytes / row.times.pop("copy")
    return row


def name_gpu() -> str:
    return f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
