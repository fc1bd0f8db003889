"""A bag's odometry, from its own topic or from tf."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from srl_nav.bags.bag import Bag
from srl_nav.bags.topics import Topic
from srl_nav.bags.types import ODOMETRY
from srl_nav.errors import InputError
from srl_nav.sensing.ros_fields import planar_pose, planar_transform, stamp_of
from srl_nav.sensing.transforms import Transforms

Link = tuple[str, str]  # parent and child
_SURVEYED = 3000  # messages


class Reading(NamedTuple):
    received: int
    stamp: int
    link: Link
    pose: tuple[float, float, float]


def readings(bag: Bag, topic: Topic, link: Link | None = None) -> Iterator[Reading]:
    for received, message in bag.timed_messages(*topic):
        for each in [message] if topic.kind == ODOMETRY else message.transforms:
            frames = each.header.frame_id.lstrip("/"), each.child_frame_id.lstrip("/")
            if link in (None, frames):
                pose = (
                    planar_pose(each.pose.pose)
                    if topic.kind == ODOMETRY
                    else planar_transform(each.transform)
                )
                yield Reading(received, stamp_of(each), frames, pose)


def odometry_link(bag: Bag, topic: Topic, tree: Transforms, lidar_frame: str) -> Link:
    """In tf, it is the lowest link above the lidar that moves."""
    tracks: dict[Link, list[tuple[float, ...]]] = {}
    for reading in islice(readings(bag, topic), _SURVEYED if topic.kind == ODOMETRY else 30 * _SURVEYED):
        tracks.setdefault(reading.link, []).append(reading.pose)
    above = tree.ancestors(lidar_frame)
    if topic.kind == ODOMETRY:
        links = [link for link in tracks if link[1] in above] or list(tracks)
    else:
        moving = [link for link, poses in tracks.items() if np.ptp(poses, axis=0)[:2].max() > 0.1]
        links = [link for frame in above for link in moving if link[1] == frame][:1]
        links = links or [link for link in tracks if link[0].endswith("odom")][:1]
    if not links:
        raise InputError(
            f"{bag.path}: it has no Odometry messages, and nothing in tf moves the frame {lidar_frame}"
        )
    if len(links) > 1:
        listed = " and ".join(f"{parent} to {child}" for parent, child in links[:2])
        raise InputError(
            f"{bag.path}: {topic.name} has two publishers of odometry, {listed}; record one alone"
        )
    if _jumps_back_and_forth(np.array(tracks[links[0]])[:, :2]):
        raise InputError(
            f"{bag.path}: {topic.name} has two publishers of odometry, which disagree; record one alone"
        )
    return links[0]


def _jumps_back_and_forth(positions: np.ndarray) -> bool:
    """A robot cannot move 5 cm between two readings and be back within the next few, again and again."""
    steps = np.diff(positions, axis=0)
    lengths = np.hypot(*steps.T)
    jumps = steps[lengths > 0.05]
    undone = np.hypot(*(jumps[1:] + jumps[:-1]).T) < 0.5 * np.hypot(*jumps[1:].T)
    return bool(undone.sum() > max(20, 0.5 * len(undone)))
