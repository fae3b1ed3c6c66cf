"""Races one variation at two sizes, for time and for peak memory."""

import gc
from functools import partial

import torch_peers
from contest import INDUCTOR, OURS
from memory import measure_peak_megabytes
from our_contestant import compile_ours
from results import Growth, VariationRow
from timing import Settings, race
from values import check_values
from variations import LARGE_SCALE, VARIATIONS


def race_variation(name: str, settings: Settings) -> VariationRow:
    variation = VARIATIONS[name]
    times, peaks, errors, notes = [], [], [], {}

    def race_at(scale: int) -> None:
        contest = torch_peers.make_contest(name, partial(variation, scale))
        # Our pool of memory lasts until the last model is gone.
        gc.collect()
        ours = {OURS: compile_ours(contest.export(None), settings.threads)}
        calls = {who: each.bind(contest.inputs) for who, each in (ours | contest.peers).items()}
        # Inductor compiles in its first call, and has no pool.
        calls[INDUCTOR]()
        peaks.append({who: measure_peak_megabytes(who, call) for who, call in calls.items()})
        times.append(race(calls, settings))
        error, faults = check_values(contest, ours, contest.peers, variation.tolerance)
        errors.append(error)
        notes.update(contest.absences | faults)

    race_at(1)
    race_at(LARGE_SCALE)
    return VariationRow(name, Growth(*times), Growth(*peaks), max(errors), notes)
