"""Decides whether a model may take over from the one that is driving."""

import numpy as np

from srl_nav.errors import InputError
from srl_nav.geometry.poses import are_near
from srl_nav.localization.localizer import PoseEstimate
from srl_nav.localization.pose_encoder import PoseEncoder
from srl_nav.navigation.agent import Agent
from srl_nav.sensing.observation import Observation
from srl_nav.storage.model import Model

_TOLERANCE = 0.1  # share of recent views by which a candidate may be worse
_STATE_SHIFT_LIMIT = 0.5  # of the state's spread


def with_encoder(current: Model, candidate: Model) -> Model:
    """The candidate's encoder with the current Q-network, unless it brings a Q-network of its own."""
    ours, theirs = current.params, candidate.params
    if ours.representation.method != theirs.representation.method:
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
    policy = {name: array for name, array in current.arrays.items() if name.startswith("q.")}
    return Model(
        ours.model_copy(update={"representation": theirs.representation}), {**candidate.arrays, **policy}
    )


def vet(current: Model, candidate: Model, recent: Observation) -> tuple[Model, str]:
    """The model to announce and what was found, or an error that says why it is refused."""
    combined = with_encoder(current, candidate)
    old, new = Agent.from_model(current), Agent.from_model(combined)
    new.warm_up()
    if isinstance(old.encoder, PoseEncoder) and isinstance(new.encoder, PoseEncoder):
        return combined, _compare_poses(old.encoder.estimates(recent), new.encoder.estimates(recent))
    before, after = old.encoder.states(recent), new.encoder.states(recent)
    spread = max(float(np.linalg.norm(before.std(axis=0))), 0.5)
    shift = float(np.linalg.norm(after - before, axis=1).mean()) / spread
    if shift > _STATE_SHIFT_LIMIT:
        raise InputError(f"recent states move by {shift:.0%} of their spread; fit it with --like RUN")
    return combined, f"recent states move by {shift:.0%} of their spread"


def _compare_poses(old: list[PoseEstimate], new: list[PoseEstimate]) -> str:
    old_fit, new_fit = (float(np.mean([estimate.fit for estimate in side])) for side in (old, new))
    old_sure, new_sure = (float(np.mean([estimate.sure for estimate in side])) for side in (old, new))
    found = f"it places {new_sure:.0%} of {len(new)} recent views, against {old_sure:.0%}"
    if new_fit < 0.6:
        raise InputError(f"it is from another room: its model explains {new_fit:.0%} of recent scans")
    agreement = [are_near(a.pose, b.pose) for a, b in zip(old, new, strict=True) if a.sure and b.sure]
    if agreement and np.mean(agreement) < 0.5:
        raise InputError("its home frame differs, so goals would move; fit it with --like RUN")
    if new_sure < old_sure - _TOLERANCE or new_fit < old_fit - _TOLERANCE:
        raise InputError(
            f"it is worse: {found}, and explains {new_fit:.0%} of their scans, against {old_fit:.0%}"
        )
    return found
