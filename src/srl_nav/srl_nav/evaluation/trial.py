"""The record of scored episodes."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from srl_nav.task.trip import TripOutcome


@dataclass
class Trial:
    """One scored episode, in the world's frame."""

    goal: np.ndarray
    poses: list[np.ndarray]
    states: list[np.ndarray] = field(default_factory=list)  # one for each pose but the last
    outcome: str = ""
    reason: str = ""  # the agent's own account, at the last step
    spl: float = 0.0
    time_ratio: float | None = None  # of a trip that succeeded
    sure: list[bool] = field(default_factory=list)  # for each state of a trip
    low_things: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))  # that it knew of at the end


def summarise(trials: list[Trial]) -> dict[str, float]:
    outcomes, are_trips = [trial.outcome for trial in trials], isinstance(trials[0].outcome, TripOutcome)
    names = [outcome.value for outcome in TripOutcome] if are_trips else ["success", "crash", "timeout"]
    score = {"episodes": len(trials), **{name: outcomes.count(name) / len(trials) for name in names}}
    score["spl"] = round(float(np.mean([trial.spl for trial in trials])), 4)
    if are_trips:
        ratios = [trial.time_ratio for trial in trials if trial.time_ratio is not None]
        score["time_ratio"] = round(float(np.median(ratios)), 3) if ratios else 0.0
    return score


def failures(trials: list[Trial]) -> list[tuple[int, str, str]]:
    """How many episodes ended in each way and for each reason, the commonest first."""
    ends = Counter((str(trial.outcome), trial.reason) for trial in trials if trial.outcome != "success")
    return [(count, *end) for end, count in ends.most_common()]
