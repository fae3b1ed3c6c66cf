"""Races one workload: static and dynamic, against its peers, the guests and the limit."""

from collections.abc import Sequence
from functools import partial

from contest import INDUCTOR, OURS, Contest, Contestant
from guests import invite_guests
from limit import threaded_copy
from our_contestant import compile_ours
from results import WorkloadRow
from timing import Settings, await_parked_threads, race, timed
from values import check_values

DYNAMIC = f"{OURS} with dynamic sizes"
LIMIT = "copy"


def time_first_results(contest: Contest, threads: int) -> tuple[Contestant, dict[str, float]]:
    """Compiles ours, and Inductor where it is a peer."""
    source, exporting = timed(partial(contest.export, None))
    await_parked_threads()
    ours, compiling = timed(partial(compile_ours, source, threads))
    times = {OURS: compiling + timed(ours.bind(contest.inputs))[1], "export": exporting}
    if INDUCTOR in contest.peers:
        times[INDUCTOR] = timed(contest.peers[INDUCTOR].bind(contest.inputs))[1]
    return ours, times


def race_workload(
    contest: Contest, axes: Sequence[str], read_fraction: float, settings: Settings
) -> WorkloadRow:
    static, first_result = time_first_results(contest, settings.threads)
    ours = {OURS: static, DYNAMIC: compile_ours(contest.export(axes), settings.threads)}
    guests, absences = invite_guests(contest, settings.threads) if settings.guests else ({}, {})
    others = contest.peers | guests

    calls = {name: each.bind(contest.inputs) for name, each in (ours | others).items()}
    read = read_fraction * sum(x.nbytes for x in contest.inputs)
    calls[LIMIT] = threaded_copy(read + calls[OURS]().nbytes)
    times = race(calls, settings)
    error, faults = check_values(contest, ours, others)
    return WorkloadRow(
        contest.name,
        ours=times[OURS],
        dynamic=times[DYNAMIC],
        limit=times[LIMIT],
        peers={name: times[name] for name in contest.peers},
        guests={name: times[name] for name in guests},
        first_result=first_result,
        error=error,
        notes=contest.absences | absences | faults,
    )
