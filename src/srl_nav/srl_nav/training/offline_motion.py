"""Fits the motion prior's encoder, and a policy for it, from a recorded drive."""

import numpy as np

from srl_nav.errors import FitError, InputError
from srl_nav.experience.drive import Drive
from srl_nav.experience.joining import agreed_start, probe_rows
from srl_nav.geometry import between
from srl_nav.params.schema import Params
from srl_nav.policy.goal_policy import GoalPolicy
from srl_nav.representation.pose_encoder import PoseEncoder
from srl_nav.representation.sharpening import sharpen
from srl_nav.training.agent import Agent
from srl_nav.training.drive_fitting import DriveFitter
from srl_nav.training.learners.base import Progress
from srl_nav.training.model import Model


def fit_encoder(drive: Drive, params: Params, like: Model | None, progress: Progress) -> tuple[Model, str]:
    """The encoder and its held-out score. Its home is the first pose of the drive, or that of `like`."""
    rng = np.random.default_rng(params.training.seed)
    agent, stretches = Agent(params, rng), drive.stretches()
    longest = max(range(len(stretches)), key=lambda number: len(stretches[number]))
    start = _start_in(like, drive, longest) if like else _start_from_first_pose(drive, longest, params)
    report = DriveFitter(agent, rng, progress).fit_encoder(drive, {longest: start})
    score = (
        "Held-out views: {placed:.0%} placed, {misplaced:.1%} misplaced; the network alone is "
        "{network_error:.2f} m off at the median. {used:.0%} of the observations joined up."
    )
    return Model(params, agent.encoder.arrays()), score.format(**report)


def fit_policy(drive: Drive, encoder: Model, params: Params, progress: Progress) -> tuple[Model, str]:
    """A whole agent, and how it does in the room model on trips that it did not practise."""
    rng = np.random.default_rng(params.training.seed)
    agent = Agent(params, rng)
    assert isinstance(agent.encoder, PoseEncoder)
    assert isinstance(agent.policy, GoalPolicy)
    agent.load(encoder.encoder_only())
    sightings = agent.encoder.sightings(drive.observations.take(rng.integers(len(drive.stretch), size=400)))
    poses = np.array([sighting.pose for sighting in sightings if sighting.sure])
    if len(poses) < 0.15 * len(sightings):
        raise InputError(
            f"the encoder places {len(poses) / len(sightings):.0%} of the bags' views: is it another room?"
        )
    agent.policy.set_room(agent.encoder.room)
    fitter = DriveFitter(agent, rng, progress)
    fitter.fit_policy()
    arrived = fitter.practice.rehearse(poses)
    return (
        agent.to_model(),
        f"In the room model, {arrived:.0%} of {len(poses)} trips from recorded poses to new goals arrive.",
    )


def _start_in(like: Model, drive: Drive, stretch: int) -> np.ndarray:
    encoder, seen = Agent.from_model(like).encoder, drive.observations.take(drive.stretches()[stretch])
    assert isinstance(encoder, PoseEncoder)
    rows = probe_rows(len(seen.scan), 40)
    sightings = [
        (row, each.pose)
        for row, each in zip(rows, encoder.sightings(seen.take(rows)), strict=True)
        if each.sure
    ]
    start = agreed_start(seen, sightings, len(rows), encoder.room.survey, encoder.calibration)
    if start is None:
        raise FitError(
            "--like: its model cannot place this drive; it is another room, or too much has changed"
        )
    return start


def _start_from_first_pose(drive: Drive, stretch: int, params: Params) -> np.ndarray:
    """Following begins with the longest stretch, as the first may show too little for others to join it."""
    if stretch == 0:
        return np.zeros(3)
    track = sharpen(drive, {stretch: np.zeros(3)}, params.robot.lidar_x)
    if track.rows[0] != 0:
        raise FitError(
            "home is the first bag's first pose, and that part of the drive cannot be joined to the rest"
        )
    return between(track.poses[0], np.zeros(3))
