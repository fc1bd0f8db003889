"""The record of scored episodes."""

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Trial:
    """One scored episode, in the world's frame."""

    goal: np.ndarray
    poses: list[np.ndarray]
    states: list[np.ndarray] = field(default_factory=list)  # one for each pose but the last
    outcome: str = ""
    trouble: str = ""  # why the agent would not drive at the last step
    spl: float = 0.0


def summarise(trials: list[Trial]) -> dict[str, float]:
    outcomes = [trial.outcome for trial in trials]
    shares = {name: outcomes.count(name) / len(trials) for name in ("success", "crash", "timeout")}
    return {"episodes": len(trials), **shares, "spl": round(float(np.mean([t.spl for t in trials])), 4)}
