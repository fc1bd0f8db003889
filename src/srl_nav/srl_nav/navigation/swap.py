"""Decides whether a model may take over from the one that is driving."""

from collections.abc import Sequence

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import are_near, state_to_pose
from srl_nav.navigation.agent import Agent
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.representation.place_encoder import DECISIVE
from srl_nav.representation.strips import strips_of
from srl_nav.sensing.observation import Observation
from srl_nav.storage.model import Model

_TOLERANCE = 0.1  # share of recent echoes or strips by which a candidate may be worse
_SAME_PLACE = 0.6
_STATE_SHIFT_LIMIT = 0.5  # of the state's spread


def with_encoder(current: Model, candidate: Model) -> Model:
    """The candidate's encoder with the current Q-network, unless it brings a Q-network of its own."""
    ours, theirs = current.params, candidate.params
    if (ours.recipe, ours.representation.method) != (theirs.recipe, theirs.representation.method):
        raise InputError(
            f"its state is from {theirs.representation.method}, not {ours.representation.method}"
        )
    if not ours.state_is_pose and ours.representation.state_size != theirs.representation.state_size:
        sizes = theirs.representation.state_size, ours.representation.state_size
        raise InputError("its state has {} values, and the policy needs {}".format(*sizes))
    if missing := set(theirs.representation.sensors) - set(ours.representation.sensors):
        raise InputError(f"it needs the {min(missing)}, which the running model does not use")
    if candidate.has_policy:
        if (ours.task.step_interval, ours.robot) != (theirs.task.step_interval, theirs.robot):
            raise InputError("it was trained for another robot or step interval")
        return candidate
    return Model(
        ours.model_copy(update={"representation": theirs.representation}),
        {**candidate.arrays, **current.policy},
    )


def compare_states(old: Agent, new: Agent, recent: Sequence[Observation]) -> str:
    """What was found, or an error that says why `new` is refused."""
    before, after = (
        np.array([agent.new_tracker().update(each).state for each in recent]) for agent in (old, new)
    )
    spread = max(float(np.linalg.norm(before.std(axis=0))), 0.5)
    shift = float(np.linalg.norm(after - before, axis=1).mean()) / spread
    if shift > _STATE_SHIFT_LIMIT:
        raise InputError(f"recent states move by {shift:.0%} of their spread; fit it with --like RUN")
    return f"recent states move by {shift:.0%} of their spread"


def compare_maps(old: MapAgent, new: MapAgent, recent: Sequence[Observation]) -> str:
    """As `compare_states`. Each model follows the recent drive, and their poses are compared."""
    recent = [each.with_rays(old.params.robot) for each in recent]
    (old_poses, old_sure, old_fit), (new_poses, new_sure, new_fit) = (
        _follow(old, recent),
        _follow(new, recent),
    )
    if new_fit < _SAME_PLACE:
        raise InputError(f"it is from another room: its map explains {new_fit:.0%} of recent scans")
    both = old_sure & new_sure
    if both.any():
        same_frame = np.mean(are_near(old_poses[both], new_poses[both])) >= 0.5
    else:  # no pose to compare, so the maps themselves must lie on each other
        same_frame = (
            np.mean(old.costmap.clearance[old.map.grid.index(new.map.surfaces.points)] < 0.1) >= _SAME_PLACE
        )
    if not same_frame:
        raise InputError("its home frame differs, so goals would move; fit it with --like RUN")
    found = f"its map explains {new_fit:.0%} of {len(recent)} recent scans, against {old_fit:.0%}"
    if new_fit < old_fit - _TOLERANCE:
        raise InputError(f"it is worse: {found}")
    placed = [(recent[row], old_poses[row]) for row in np.flatnonzero(old_sure)]
    old_denied, new_denied = _denied(old, placed), _denied(new, placed)
    if new_denied > old_denied + _TOLERANCE:
        raise InputError(
            f"it is worse, or was not fitted with --like RUN: it takes {new_denied:.0%} of what the "
            f"camera saw for another place, against {old_denied:.0%}"
        )
    return found


def _follow(agent: MapAgent, recent: Sequence[Observation]) -> tuple[np.ndarray, np.ndarray, float]:
    """Poses, which of them are sure, and the mean share of echoes that they explain."""
    localizer = agent.new_localizer()
    rows = [(localizer.update(each), localizer.fit.explained) for each in recent]
    poses = state_to_pose([estimate.state for estimate, _ in rows])
    return (
        poses,
        np.array([not estimate.trouble for estimate, _ in rows]),
        float(np.mean([fit for _, fit in rows])),
    )


def _denied(agent: MapAgent, placed: Sequence[tuple[Observation, np.ndarray]]) -> float:
    """The share of strips that the encoder finds unlikely at the pose where they were seen."""
    if agent.places is None or not placed:
        return 0.0
    ratios = [
        agent.places.likelihood(seen, strips_of(seen, agent.params.robot))(pose[None])[0]
        for seen, pose in placed
    ]
    return float(np.mean(np.concatenate([[0.0], *ratios]) <= -DECISIVE))
