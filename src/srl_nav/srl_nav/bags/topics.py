"""Finds a bag's sensor topics by their types."""

from dataclasses import dataclass
from typing import NamedTuple

from srl_nav.bags.bag import Bag
from srl_nav.bags.types import COMPRESSED_IMAGE, IMAGE, ODOMETRY, SCAN, TRANSFORMS
from srl_nav.errors import InputError
from srl_nav.sensing.decoding import is_camera_encoding
from srl_nav.sensing.image import OBSERVED_CAMERA, SMALL_CAMERA

_USUAL = ("/scan", "/odom", "/camera/image_raw")  # these win over such as /stable_scan


class Topic(NamedTuple):
    name: str
    kind: str


class SensorTopics(NamedTuple):
    scan: Topic
    odom: Topic
    image: Topic | None


@dataclass(frozen=True)
class TopicChoice:
    """Names that the user gave."""

    scan: str | None = None
    odom: str | None = None
    image: str | None = None
    transition: str | None = None


def topics_of(bag: Bag, *kinds: str) -> list[Topic]:
    return sorted(Topic(name, kind) for (name, kind), count in bag.counts.items() if count and kind in kinds)


def has_camera(bag: Bag) -> bool:
    return bool(_cameras(bag))


def find_sensors(bag: Bag, choice: TopicChoice, with_camera: bool) -> SensorTopics:
    if not bag.counts.total():
        raise InputError("; ".join([f"{bag.path}: it holds no messages", *bag.notes[:1]]))
    wheels = [topic for topic in topics_of(bag, ODOMETRY) if not topic.name.endswith("learned_pose")]
    wheels = wheels or [topic for topic in topics_of(bag, *TRANSFORMS) if not topic.name.endswith("static")]
    wanted = {"scan": ("LaserScan", topics_of(bag, SCAN)), "odom": ("Odometry", wheels)}
    if with_camera:
        wanted["image"] = "Image", topics_of(bag, IMAGE, COMPRESSED_IMAGE) if choice.image else _cameras(bag)
    if missing := [kind for kind, topics in wanted.values() if not topics]:
        raise InputError(f"{bag.path}: it has no {' and no '.join(missing)} messages")
    found = {
        role: choose(bag, topics, getattr(choice, role), f"--{role}-topic")
        for role, (_, topics) in wanted.items()
    }
    return SensorTopics(found["scan"], found["odom"], found.get("image"))


def choose(bag: Bag, topics: list[Topic], name: str | None, flag: str) -> Topic:
    fitting = [topic for topic in topics if name is None or topic.name.strip("/") == name.strip("/")]
    usual = [topic for topic in fitting if topic.name.removesuffix("/compressed").endswith(_USUAL)]
    fitting = usual or fitting
    names = ", ".join(topic.name for topic in topics)
    if not fitting:
        raise InputError(f"{bag.path}: {flag} {name}: not one of {names}")
    if len(fitting) > 1:
        raise InputError(f"{bag.path}: several topics fit: {names}; choose one with {flag}")
    return fitting[0]


def _cameras(bag: Bag) -> list[Topic]:
    """Colour and grey images, and of one camera's raw and compressed topics the fuller."""
    cameras: dict[str, Topic] = {}
    for topic in sorted(
        topics_of(bag, IMAGE, COMPRESSED_IMAGE), key=lambda topic: (bag.counts[topic], topic.kind == IMAGE)
    ):
        first = next(bag.messages(*topic), None)
        if first and (
            is_camera_encoding(first.encoding) if topic.kind == IMAGE else _is_picture(first.format)
        ):
            cameras[topic.name.removesuffix("/compressed")] = topic
    theirs = [topic for name, topic in cameras.items() if not name.endswith((SMALL_CAMERA, OBSERVED_CAMERA))]
    return sorted(theirs) or sorted(cameras.values())[-1:]


def _is_picture(format_name: str) -> bool:
    return not any(mark in format_name for mark in ("compressedDepth", "16UC1", "32FC1"))
