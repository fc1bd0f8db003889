"""Fits the pose encoder to the motion prior, and judges the fit on stretches that it did not see."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from srl_nav.errors import FitError
from srl_nav.experience.drive import held_out_rows
from srl_nav.geometry.poses import NEAR_HEADING, NEAR_POSITION, are_near, between, pose_to_state
from srl_nav.localization.pose_encoder import PoseEncoder
from srl_nav.mapping.joining import looks
from srl_nav.mapping.slam import Track
from srl_nav.networks import Adam, compiled, tf
from srl_nav.params.schema import Params
from srl_nav.representation import priors
from srl_nav.representation.augmentation import vary_light, vary_scans
from srl_nav.sensing.image import image_patches
from srl_nav.sensing.observation import Observation

MIN_ROWS = 100
_PAIRS = 32
_IMAGINED_ROWS = 128
_MAX_GAP = 60
_LEARNING_RATE = 0.003
_VIEW_METRIC = (1.0, 1.0, 2.0, 2.0)  # turning changes an image more than moving does
_ATTEMPTS = 3
_HELD_OUT_LIMIT = 600


class Verdict(NamedTuple):
    """On held-out observations, against the sharpened odometry."""

    placed: float  # sure and right
    misplaced: float  # sure and wrong
    network_error: float  # median, m, before the scan is matched

    @property
    def usable(self) -> bool:
        """A robot that can place one view in five finds itself within a turn on the spot."""
        return self.placed >= 0.2 and self.misplaced <= 0.1 * self.placed


class MotionFitter:
    def __init__(self, encoder: PoseEncoder, params: Params) -> None:
        self._encoder, self._params = encoder, params
        self._optimiser = Adam(encoder.network, _LEARNING_RATE)
        self.variables = [*encoder.network.variables, *self._optimiser.variables]
        self._step = compiled(self._descend)

    def fit(
        self,
        seen: Observation,
        track: Track,
        batches: int,
        rng: np.random.Generator,
        progress: Callable[[float], None],
    ) -> dict[str, float]:
        """Train on a drive's observations and sharpened odometry; the encoder must hold its room."""
        seen, poses = seen.take(track.rows), track.poses
        held_out = held_out_rows(len(poses))
        judged = rng.permutation(np.flatnonzero(held_out))[:_HELD_OUT_LIMIT]
        patches = image_patches(seen.image)
        for attempt in range(1, _ATTEMPTS + 1):
            loss = self._train(
                patches[~held_out],
                seen.scan[~held_out],
                poses[~held_out],
                track.stretch[~held_out],
                batches,
                rng,
                progress,
            )
            verdict = judge(self._encoder, seen.take(judged), poses[judged]) if np.isfinite(loss) else None
            if verdict and verdict.usable:
                return {"motion": loss, "attempts": attempt, **verdict._asdict()}
            self._encoder.reinitialise(rng)
            self._optimiser.reset()
            batches = max(batches, self._params.motion.batches)
            self._require_distinct_places(seen, poses, held_out)
        raise FitError(
            f"the encoder could not place held-out views in {_ATTEMPTS} attempts; drive for longer, "
            "or raise motion.batches"
        )

    def _train(
        self,
        patches: np.ndarray,
        scans: np.ndarray,
        poses: np.ndarray,
        stretch: np.ndarray,
        batches: int,
        rng: np.random.Generator,
        progress: Callable[[float], None],
    ) -> float:
        room, losses = self._encoder.room, []
        can_render = "lidar" in self._params.representation.sensors
        # Scans rendered all over the room, each with the image of the nearest real pose, fill in what
        # the drive missed. They also teach that the image gives the part of the room, the scan the rest.
        imagined = room.random_poses(rng, min(60_000, 20 * batches), self._params.robot.radius)
        imagined_scans = room.scans_at(imagined)
        nearest_row = KDTree(pose_to_state(poses) * _VIEW_METRIC).query(
            pose_to_state(imagined) * _VIEW_METRIC
        )[1]
        for batch in range(batches):
            if batch % 20 == 0:
                progress(batch / batches)
                share = min(1.0, (batch + 20) / 100, 1.5 * (1 - batch / batches))
                self._optimiser.learning_rate.assign(_LEARNING_RATE * share)
            first = rng.integers(len(poses), size=_PAIRS)
            second = np.minimum(first + rng.integers(1, _MAX_GAP + 1, _PAIRS), len(poses) - 1)
            rows = np.append(first, np.where(stretch[second] == stretch[first], second, first))
            drawn = rng.integers(len(imagined), size=_IMAGINED_ROWS * can_render)
            rows, at = np.append(rows, nearest_row[drawn]), np.concatenate([poses[rows], imagined[drawn]])
            seen = np.concatenate([scans[rows[: 2 * _PAIRS]], imagined_scans[drawn]])
            moved = pose_to_state(between(at[:_PAIRS], at[_PAIRS : 2 * _PAIRS]))
            losses.append(
                self._step(vary_light(patches[rows], rng), vary_scans(seen, rng), moved, pose_to_state(at))
            )
        return float(np.mean(losses[-50:]))

    def _descend(
        self, patches: tf.Tensor, scans: tf.Tensor, moved: tf.Tensor, from_home: tf.Tensor
    ) -> tf.Tensor:
        network = self._encoder.network
        with tf.GradientTape() as tape:
            states, doubt = tf.split(network([patches, scans]), [4, 1], axis=1)
            # Pairs with home, whose state is (0, 0, 1, 0) by definition, fix the frame across refits.
            loss = priors.motion(tf.constant([[0.0, 0.0, 1.0, 0.0]]), states, from_home)
            loss += 0.25 * priors.motion(states[:_PAIRS], states[_PAIRS : 2 * _PAIRS], moved)
            miss = tf.stop_gradient(states) - from_home
            far = (tf.norm(miss[:, :2], axis=1) > NEAR_POSITION) | (
                tf.norm(miss[:, 2:], axis=1) > NEAR_HEADING
            )
            misjudged = tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(far, tf.float32), doubt[:, 0])
            total = loss + 0.3 * tf.reduce_mean(misjudged)
        self._optimiser.descend(tape, total)
        return loss

    def _require_distinct_places(self, seen: Observation, poses: np.ndarray, held_out: np.ndarray) -> None:
        """Tell a room that no encoder could learn from a fit that merely collapsed."""
        sensors = self._params.representation.sensors
        views = looks(seen, "camera" in sensors, "lidar" in sensors)
        neighbours = NearestNeighbors(n_neighbors=1).fit(views[~held_out])
        twins = poses[~held_out][neighbours.kneighbors(views[held_out], return_distance=False)[:, 0]]
        gap = between(poses[held_out], twins)
        confused = np.mean((np.hypot(gap[:, 0], gap[:, 1]) > 1.0) | (np.abs(gap[:, 2]) > 1.0))
        if confused > 0.3:
            remedy = "put a box or a chair off-centre"
            remedy += ", or a large coloured poster low on one or two walls" if "camera" in sensors else ""
            raise FitError(
                f"parts of this room cannot be told apart: {confused:.0%} of views look most like another "
                f"place; {remedy}"
            )


def judge(encoder: PoseEncoder, seen: Observation, poses: np.ndarray) -> Verdict:
    estimates = encoder.estimates(seen)
    sure = np.array([estimate.sure for estimate in estimates])
    right = are_near(np.array([estimate.pose for estimate in estimates]), poses)
    error = np.median(np.linalg.norm(encoder.outputs(seen)[:, :2] - poses[:, :2], axis=1))
    return Verdict(float(np.mean(sure & right)), float(np.mean(sure & ~right)), float(error))
