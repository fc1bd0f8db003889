"""Fits the motion prior's encoder, and a policy for it, from a recorded drive."""

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import are_near, between, compose
from srl_nav.localization.pose_encoder import PoseEncoder
from srl_nav.mapping.slam import sharpen
from srl_nav.navigation.agent import Agent
from srl_nav.params.schema import Params
from srl_nav.storage.model import Model
from srl_nav.training.drive_fitting import DriveFitter
from srl_nav.training.learners.base import Progress

_LIKE_ROWS, _LIKE_VIEWS = 3000, 300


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
    agent.load(encoder.encoder_only())
    fitter = DriveFitter(agent, rng, progress)
    poses, _ = fitter.keep_encoder(drive)
    fitter.fit_policy()
    arrived = fitter.practice.rehearse(poses)
    return (
        agent.to_model(),
        f"In the room model, {arrived:.0%} of {len(poses)} trips from recorded poses to new goals arrive.",
    )


def _start_in(like: Model, drive: Drive, stretch: int) -> np.ndarray:
    """The drive is followed in a frame of its own. Each view that `like` places then votes on where that is.

    Single views decide, since a changed room misleads the old model in some directions but not in all.
    """
    encoder, seen = (
        Agent.from_model(like).encoder,
        drive.observations.take(drive.stretches()[stretch][:_LIKE_ROWS]),
    )
    assert isinstance(encoder, PoseEncoder)
    track = sharpen(Drive(seen, np.zeros(len(seen.scan), int)), {0: np.zeros(3)}, like.params.robot.lidar_x)
    probes = np.unique(np.linspace(0, len(track.rows) - 1, _LIKE_VIEWS).astype(int))
    estimates = encoder.estimates(seen.take(track.rows[probes]))
    sure = np.array([each.sure for each in estimates])
    placed, followed = np.array([each.pose for each in estimates])[sure], track.poses[probes][sure]
    starts = compose(placed, between(followed, np.zeros(3)))
    agree = are_near(starts[:, None], starts)
    if agree.sum(axis=1).max(initial=0) < max(0.6 * len(starts), 0.15 * len(probes)):
        raise FitError(
            "--like: its model cannot place this drive; it is another room, or too much has changed"
        )
    best = agree.sum(axis=1).argmax()
    return compose(starts[best], np.median(between(starts[best], starts[agree[best]]), axis=0))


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
