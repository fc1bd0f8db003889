"""The live half of `srl-nav doctor`. Arguments: a namespace, and a run folder or nothing."""

import sys
from collections.abc import Iterator

import numpy as np
import rclpy
from lifecycle_msgs.msg import State
from rclpy.exceptions import InvalidNamespaceException
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from srl_nav.errors import SrlNavError
from srl_nav.sensing.image import is_dark
from srl_nav.sensing.lidar_profile import LidarProfile
from srl_nav.sensing.ros_fields import observation_of, raw_scan
from srl_nav.storage.run_folder import Run
from srl_nav_nodes.bringup.manager import ON_ROBOT
from srl_nav_nodes.tools.probe import Probe

_CAMERA_TOPICS = ("camera/image_raw", "camera/image_raw/compressed", "image_raw", "image_raw/compressed")
_LOWEST_RATES = {"scan": 4.0, "odom": 4.0, "observation": 3.5}  # Hz
_LONGEST_ROUND_TRIP = 0.35  # s; commands then outlive graph.command_timeout whenever a packet is lost
_GUARDS = ("guard", "guard_watchdog")


def missing_parts(probe: Probe, with_camera: bool) -> Iterator[str]:
    for topic in ("scan", "odom"):
        if not probe.publishers(topic):
            others = probe.elsewhere(topic)
            mend = (
                f"There is {others[0]}: pass its namespace"
                if others
                else "Start robot.launch.py on the robot"
            )
            yield f"Nothing publishes {topic}. {mend}"
    if with_camera and not any(map(probe.publishers, _CAMERA_TOPICS)):
        yield "Nothing publishes camera/image_raw. Start the camera; a Burger needs params:=burger"
    for name in ON_ROBOT:
        if name not in probe.beats:
            yield f"{name} is not running. Start robot.launch.py on the robot, with the same ROS_DOMAIN_ID"
    for name, beat in probe.beats.items():
        if beat.held:
            cause = beat.fault or "a joystick has the robot"
            yield f"{name}: {cause}. Let go, or set_emergency_stop to false"
        elif beat.state != State.PRIMARY_STATE_ACTIVE or (beat.fault and "obstacle" not in beat.fault):
            yield f"{name}: {beat.fault or 'not active'}. See its log"


def mismatches(probe: Probe) -> Iterator[str]:
    for topic in ("scan", "odom", *_CAMERA_TOPICS, "cmd_vel", "cmd_vel_raw", "cmd_vel_joy", "goal_pose"):
        for writer in probe.publishers(topic):
            for reader in probe.subscribers(topic):
                pair = f"{topic}: {writer.node_name} sends {{}}, but {reader.node_name} takes only {{}}"
                offered, wanted = writer.qos_profile, reader.qos_profile
                if writer.topic_type != reader.topic_type:
                    mend = "Make the two types agree"
                    if topic == "cmd_vel":
                        kind = "twist_stamped" if reader.topic_type.endswith("Stamped") else "twist"
                        mend = f"Launch the guard with set:=guard.cmd_vel={kind}"
                    yield f"{pair.format(writer.topic_type, reader.topic_type)}. {mend}"
                elif (offered.reliability, wanted.reliability) == (
                    ReliabilityPolicy.BEST_EFFORT,
                    ReliabilityPolicy.RELIABLE,
                ):
                    yield f"{pair.format('best-effort', 'reliable')} QoS. Subscribe best-effort"
                elif (offered.durability, wanted.durability) == (
                    DurabilityPolicy.VOLATILE,
                    DurabilityPolicy.TRANSIENT_LOCAL,
                ):
                    yield f"{pair.format('volatile', 'transient-local')} QoS. Subscribe volatile"


def motor_faults(probe: Probe) -> Iterator[str]:
    writers = [writer.node_name for writer in probe.publishers("cmd_vel")]
    for name in writers:
        if name not in _GUARDS or writers.count(name) > 1:
            yield f"{name} is a second publisher on cmd_vel. Stop it, or remap it to cmd_vel_joy"
    if writers and not probe.subscribers("cmd_vel") and "simulator" not in probe.beats:
        yield "No motors listen to cmd_vel. Start the TurtleBot3's bring-up, and check the OpenCR's cable"


def slowness(probe: Probe) -> Iterator[str]:
    for topic, lowest in _LOWEST_RATES.items():
        if probe.publishers(topic) and probe.rate(topic) < lowest and "simulator" not in probe.beats:
            yield (
                f"{topic} comes at {probe.rate(topic):.1f} Hz, under {lowest:g}. "
                "Check the sensor, the battery, the Pi's load and the Wi-Fi signal"
            )
    if probe.round_trips and (delay := np.median(probe.round_trips)) > _LONGEST_ROUND_TRIP:
        yield f"The link takes {delay:.2f} s there and back. Use 5 GHz, and view no raw images over it"


def sensor_faults(probe: Probe, with_camera: bool, run: Run | None) -> Iterator[str]:
    images = [observation_of(message).image for message in probe.heard["observation"]]
    if with_camera and images and all(map(is_dark, images)):
        yield "The camera is dark. Uncover it or turn the light on, and launch the robot with a camera"
    if scans := [raw_scan(scan) for scan in probe.heard["scan"]]:
        live = LidarProfile.of_scans(scans)
        if live.blind:
            yield "The lidar shows next to nothing. Check that it spins, and that walls are within its range"
        elif run and (difference := live.difference_from(_trained_lidar(run))):
            yield f"The lidar is unlike the one trained on: {difference}. Train again on this robot"


def _trained_lidar(run: Run) -> LidarProfile:
    scans = run.load_arrays("drive").get("scan")
    return (
        LidarProfile.of_simulator(run.load_params().sim) if scans is None else LidarProfile.of_reduced(scans)
    )


def examine(namespace: str, run_path: str) -> int:
    rclpy.init(args=[])
    try:
        probe = Probe(namespace)
    except InvalidNamespaceException:
        raise SrlNavError(f"--namespace {namespace}: not a valid ROS namespace") from None
    probe.listen()
    if not (
        probe.beats or probe.elsewhere("scan") or any(map(probe.publishers, ("scan", "odom", "cmd_vel")))
    ):
        print("note  No robot or graph is running. If one is, check ROS_DOMAIN_ID, the keys and the network")
        return 0
    run = Run.open(run_path) if run_path else None
    if run:
        with_camera = "camera" in run.load_params().representation.sensors
    else:
        with_camera = "preprocessor" not in probe.beats or any(map(probe.subscribers, _CAMERA_TOPICS))
    faults = [*missing_parts(probe, with_camera), *mismatches(probe), *motor_faults(probe), *slowness(probe)]
    faults += sensor_faults(probe, with_camera, run)
    for fault in dict.fromkeys(faults):
        print(f"FAULT {fault}")
    if not faults:
        link = (
            f"; the guard answers in {1000 * np.median(probe.round_trips):.0f} ms"
            if probe.round_trips
            else ""
        )
        print(
            f"ok    {', '.join(sorted(probe.beats))} are active; scans at {probe.rate('scan'):.1f} Hz{link}"
        )
    return int(bool(faults))


if __name__ == "__main__":
    try:
        sys.exit(examine(*sys.argv[1:]))
    except SrlNavError as error:
        sys.exit(f"error: {error}")
