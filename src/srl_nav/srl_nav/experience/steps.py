"""Steps as the columns of a replay, and unbroken sequences of them."""

from collections.abc import Sequence

import numpy as np

from srl_nav.experience.replay import Replay
from srl_nav.experience.transition import Transition
from srl_nav.geometry.poses import between
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import PLACEHOLDER, Observation
from srl_nav.task.actions import action_commands
from srl_nav.task.rewards import distance_reward

_SENSED = ("image", "scan", "odom")


def columns_of(steps: Sequence[Transition], previous: Transition | None = None) -> dict[str, np.ndarray]:
    """`previous` is the step before the first. The last is not known to be `continued`."""
    earlier = [previous, *steps[:-1]]
    follows = np.array([step.follows(other) for step, other in zip(steps, earlier, strict=True)])
    rewards = np.array(
        [[step.reward, other.reward if other else 0] for step, other in zip(steps, earlier, strict=True)]
    )
    columns = {
        "goal": np.array([step.goal for step in steps], np.float32),
        "action": np.array([step.action for step in steps]),
        "reward": rewards[:, 0].astype(np.float32),
        "reward_change": np.where(follows, rewards[:, 0] - rewards[:, 1], np.nan),
        "terminal": np.array([step.outcome in ("success", "crash") for step in steps]),
        "continued": np.append(follows[1:], False),
    }
    for name in _SENSED:
        columns[name] = np.array([getattr(step.observation, name) for step in steps])
        columns[f"next_{name}"] = np.array([getattr(step.next_observation, name) for step in steps])
    return columns


def replay_of(steps: Sequence[Transition]) -> Replay:
    (replay := Replay(len(steps))).add(columns_of(steps))
    return replay


def blank_steps(count: int) -> Replay:
    """For running a loss once before there is anything to learn from."""
    seen, goal = PLACEHOLDER, np.zeros(2)
    return replay_of([Transition(0, step, seen, goal, 0, 0.0, seen, None) for step in range(count)])


def steps_along(
    views: Sequence[Observation], poses: np.ndarray, joined: np.ndarray, params: Params
) -> list[Transition]:
    """Steps for a drive that recorded none. `joined` says which views follow the one before.

    Each has the action that is nearest to its motion, and the reward of a drive to the origin of `poses`.
    """
    half_axle, goal = params.robot.wheel_separation / 2, np.zeros(2, np.float32)
    odom, scale = (
        np.array([each.odom for each in views]),
        1 / max(np.hypot(*np.ptp(poses[:, :2], axis=0)), 1.0),
    )
    motions = between(odom[:-1], odom[1:])[:, None, ::2]
    misses = (motions - action_commands(params.task) * params.task.step_interval) * (1, half_axle)
    actions, episodes = np.linalg.norm(misses, axis=2).argmin(axis=1).tolist(), np.cumsum(~joined).tolist()
    return [
        Transition(
            episodes[row],
            row,
            views[row],
            goal,
            actions[row],
            distance_reward(poses[row + 1], (0, 0), scale),
            views[row + 1],
            None,
        )
        for row in np.flatnonzero(joined[1:]).tolist()
    ]


def observations_in(replay: Replay, rows: np.ndarray | slice, prefix: str = "") -> Observation:
    image, scan, odom = (replay[f"{prefix}{name}"][rows] for name in _SENSED)
    return Observation(image, scan, odom)


def sample_sequences(
    replay: Replay, rng: np.random.Generator, steps: int, length: int, latest: int
) -> np.ndarray:
    """Rows, by sequence and step, for about `steps` steps. They are shorter only if every episode is."""
    pool = replay.latest(latest)
    ends = np.flatnonzero(~replay["continued"][pool[:-1]]) if length > 1 else np.zeros(0, int)
    ends, places = np.append(ends, len(pool) - 1), np.arange(len(pool))
    left = np.repeat(ends, np.diff(ends, prepend=-1)) - places + 1
    length = min(length, left.max())
    starts = pool[left >= length]
    starts = rng.choice(starts, min(max(steps // length, 2), len(starts)), replace=False)
    return (starts[:, None] + np.arange(length)) % replay.capacity


def at_moments(replay: Replay, name: str, rows: np.ndarray) -> np.ndarray:
    """A column's values before each step of the sequences, and after the last."""
    return np.concatenate([replay[name][rows], replay[f"next_{name}"][rows[:, -1:]]], axis=1)


def sequence_arrays(replay: Replay, rows: np.ndarray) -> dict[str, np.ndarray]:
    image, scan, odom = (at_moments(replay, name, rows) for name in _SENSED)
    return {
        "image": image,
        "scan": scan,
        "odom": between(odom[:, :1], odom).astype(np.float32),
        "motion": between(odom[:, :-1], odom[:, 1:]).astype(np.float32),
        "action": replay["action"][rows],
        "reward": replay["reward"][rows],
        "goal": replay["goal"][rows[:, 0]],
    }
