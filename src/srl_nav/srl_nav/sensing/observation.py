"""What the robot perceives at one moment."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from srl_nav.errors import InputError
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.image import IMAGE_SHAPE, floor_view, reduce_image
from srl_nav.sensing.rays import rays_of_beams, whole_scan
from srl_nav.sensing.scan import BEAMS, RawScan, reduce_scan

_FLOOR_PERIOD = 0.17  # s


class FloorView(NamedTuple):
    pixels: np.ndarray  # as from `floor_view`
    odom: np.ndarray  # when it was taken


class FloorViews:
    """A few a second are enough, and are what the link to a robot can carry."""

    def __init__(self) -> None:
        self._last = -math.inf

    def of(self, rgb: np.ndarray, odom: Sequence[float] | np.ndarray, stamp: float) -> FloorView | None:
        if 0 < stamp - self._last < _FLOOR_PERIOD or (pixels := floor_view(rgb)) is None:
            return None
        self._last = stamp
        return FloorView(pixels, np.array(odom, np.float32))


class Observation(NamedTuple):
    """One observation or, with a leading axis on every field, a batch."""

    image: np.ndarray  # 24x32x3, uint8, RGB
    scan: np.ndarray  # 40 ranges, float32, beam 0 straight ahead, counter-clockwise
    odom: np.ndarray  # x, y, yaw by wheel odometry, float32
    true_pose: np.ndarray | None = None  # in the home frame; given to the ground-truth baseline alone
    rays: np.ndarray | None = None  # the whole scan, where the source has it; a batch has none
    stamp: float = 0.0  # s
    floor: FloorView | None = None  # a batch has none

    @classmethod
    def from_dict(cls, obs: Mapping[str, np.ndarray]) -> "Observation":
        """From the Gymnasium environment's form."""
        for key, shape in (("image", IMAGE_SHAPE), ("scan", (BEAMS,)), ("odom", (3,))):
            if key not in obs or np.shape(obs[key]) != shape:
                raise InputError(f"observation: {key}: expected an array of shape {shape}")
        scan, odom = np.asarray(obs["scan"], np.float32), np.asarray(obs["odom"], np.float32)
        if not math.isfinite(scan.sum() + odom.sum()):
            raise InputError("observation: scan and odom must be finite; `observe` makes them from raw data")
        return cls(np.asarray(obs["image"], np.uint8), scan, odom, obs.get("true_pose"))

    @classmethod
    def stack(cls, observations: Sequence["Observation"]) -> "Observation":
        images, scans, odoms, true_poses, *_ = zip(*observations, strict=True)
        poses = None if true_poses[0] is None else np.array(true_poses)
        return cls(np.array(images), np.array(scans), np.array(odoms), poses)

    def with_rays(self, robot: RobotParams) -> "Observation":
        return self if self.rays is not None else self._replace(rays=rays_of_beams(self.scan, robot))

    def take(self, rows: np.ndarray | slice | int) -> "Observation":
        """These rows of a batch."""
        poses = None if self.true_pose is None else self.true_pose[rows]
        return Observation(self.image[rows], self.scan[rows], self.odom[rows], poses)


def observe(
    rgb: np.ndarray,
    scan: RawScan,
    odom: Sequence[float] | np.ndarray,
    swept_from: np.ndarray | None = None,
    robot: RobotParams | None = None,
    stamp: float = 0.0,
) -> Observation:
    """`swept_from` is as for `whole_scan`. Only with `robot` is the whole scan kept."""
    straight = scan
    if swept_from is not None and len(scan.ranges):
        straight = scan._replace(angle_increment=scan.angle_increment + swept_from[2] / len(scan.ranges))
    beams = reduce_scan(straight)
    rays = whole_scan(scan, robot, swept_from) if robot else None
    return Observation(reduce_image(rgb), beams, np.array(odom, np.float32), None, rays, stamp)


# For running code once before the robot moves, so that it is compiled by then.
PLACEHOLDER = Observation(
    np.zeros(IMAGE_SHAPE, np.uint8),
    np.ones(BEAMS, np.float32),
    np.zeros(3, np.float32),
    np.zeros(3, np.float32),
)
