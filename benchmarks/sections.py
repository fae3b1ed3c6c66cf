"""The parts of a run. Each imports its own frameworks, since it has a process of its own."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from results import Row
from timing import Settings

# Picks, from the names in a section, those to run.
Choose = Callable[[Sequence[str]], list[str]]


def _torch_workloads(choose: Choose, settings: Settings) -> Iterator[Row]:
    import torch
    import torch_peers
    from torch_workloads import AXES, READ_FRACTION, WORKLOADS
    from workload_race import race_workload, time_first_results

    torch_peers.set_up(settings.threads)
    if names := choose(list(WORKLOADS)):
        # What a compiler does once in a process must not count for the first workload.
        warm_up = torch_peers.make_contest("", lambda _: (lambda x: x + 1, (torch.rand(99, 99),)))
        time_first_results(warm_up, settings.threads)
    for name in names:
        contest = torch_peers.make_contest(name, WORKLOADS[name])
        yield race_workload(contest, AXES[name], READ_FRACTION.get(name, 1), settings)


def _tf_workloads(choose: Choose, settings: Settings) -> Iterator[Row]:
    import tf_peers
    from tf_workloads import AXES, READ_FRACTION, WORKLOADS
    from workload_race import race_workload

    tf_peers.set_up(settings.threads)
    for name in choose(list(WORKLOADS)):
        contest = tf_peers.make_contest(name, WORKLOADS[name])
        yield race_workload(contest, AXES[name], READ_FRACTION.get(name, 1), settings)


def _variations(choose: Choose, settings: Settings) -> Iterator[Row]:
    import torch_peers
    from variation_race import race_variation
    from variations import VARIATIONS

    torch_peers.set_up(settings.threads)
    return map(partial(race_variation, settings=settings), choose(list(VARIATIONS)))


def _tiny_call(choose: Choose, settings: Settings) -> Iterator[Row]:
    import torch_peers
    from tiny_call import race_tiny_call

    torch_peers.set_up(settings.threads)
    return map(partial(race_tiny_call, settings=settings), choose(["tiny_call"]))


def _networks(choose: Choose, settings: Settings) -> Iterator[Row]:
    import torch_peers
    from models import MODELS
    from network_race import race_network

    torch_peers.set_up(settings.threads)
    return map(partial(race_network, settings=settings), choose(list(MODELS)))


def _layers(choose: Choose, settings: Settings) -> Iterator[Row]:
    import torch_peers
    from layer_race import race_layer
    from layers import LAYERS

    torch_peers.set_up(settings.threads)
    return map(partial(race_layer, settings=settings), choose(list(LAYERS)))


SECTIONS = {
    "pytorch": _torch_workloads,
    "tensorflow": _tf_workloads,
    "variations": _variations,
    "tiny_call": _tiny_call,
    "layers": _layers,
    "networks": _networks,
}
