import subprocess
import sys

import numpy as np
import pytest
from recorded import EPOCH, ROOM, SECOND, record, tour

from srl_nav.bags.clocks import Clock, common_clocks
from srl_nav.errors import FitError, InputError
from srl_nav.geometry.poses import between, compose, from_frame, state_to_pose
from srl_nav.recipes import agent_of
from srl_nav.sim.collision import clearances
from srl_nav.storage.model import Model


@pytest.fixture
def fit(tmp_path, cli):
    """Fits a bag with no flag, and checks the map and the poses against the truth. Returns what was said."""

    def run(bag, truth=None, within=0.04):
        said = cli("fit-encoder", bag, "--out", tmp_path / "model.npz")
        surface = from_frame(ROOM.home, agent_of(Model.load(tmp_path / "model.npz")).map.surfaces.points)
        assert np.abs(clearances(ROOM.scene.shapes, surface)).max() < 0.2
        cli("encode", tmp_path / "model.npz", bag, "--out", tmp_path / "states.csv")
        states = np.loadtxt(tmp_path / "states.csv", delimiter=",", skiprows=1)
        states, truth = states[states[:, -1] == 1], truth or tour()[1]
        rows = np.abs(states[:, :1] - [each[0] / SECOND for each in truth]).argmin(axis=1)
        errors = between(np.array([each[2] for each in truth])[rows], state_to_pose(states[:, 1:5]))
        assert len(states) > 0.8 * len(truth)
        assert np.quantile(np.abs(errors), 0.95, axis=0).max() < within
        return said

    return run


def changed(change):
    odometry, scans = tour()
    return odometry, [
        (stamp, change(scan._replace(ranges=scan.ranges.copy())), pose) for stamp, scan, pose in scans
    ]


def restamping(chosen, seconds, receipts=True):
    def alter(topic, received, message):
        if topic == chosen:
            stamp = message.header.stamp
            stamp.sec, stamp.nanosec = (
                (0, 0) if seconds is None else divmod(received + round(seconds * SECOND), SECOND)
            )
        return received * receipts

    return alter


@pytest.mark.parametrize(
    "mounting",
    [
        {"lidar_yaw": 3.14},
        {"lidar_yaw": 0.14},
        {"lidar_x": 0.15, "lidar_y": -0.1, "lidar_yaw": 1.0, "lidar_upside_down": True},
    ],
)
def test_the_mounting_comes_from_tf_and_stays_in_the_model(fit, tmp_path, mounting):
    fit(record(tmp_path / "bag", *tour(**mounting), **mounting))
    robot = Model.load(tmp_path / "model.npz").params.robot
    assert {key: getattr(robot, key) for key in mounting} == pytest.approx(mounting)


def test_odometry_may_be_in_tf_alone_and_a_picture_replaces_no_file(fit, tmp_path):
    (tmp_path / "model.png").write_text("mine")
    assert "using 100% of the drive" in fit(record(tmp_path / "bag", *tour(), in_tf=True))
    assert (tmp_path / "model.png").read_text() == "mine"
    assert (tmp_path / "model-2.png").read_bytes().startswith(b"\x89PNG")


def with_posts(scan):
    scan.ranges[np.add.outer([40, 130, 220, 310], range(6))] = 0.15
    scan.ranges[88:92] = 0.3
    return scan


@pytest.mark.parametrize(
    "change",
    [
        with_posts,
        lambda scan: scan._replace(ranges=np.where(scan.ranges == 0, 3.5, scan.ranges)),
        lambda scan: scan._replace(ranges=np.where(scan.ranges == 0, 3.6, scan.ranges), range_max=100.0),
        lambda scan: scan._replace(ranges=scan.ranges[:181]),
        lambda scan: scan._replace(time_increment=scan.time_increment / 20),
    ],
    ids=["posts", "no echo is range_max", "no echo is a long range", "half a turn", "a wrong time increment"],
)
def test_a_lidar_s_habits_leave_no_phantom_walls(fit, tmp_path, change):
    fit(record(tmp_path / "bag", *changed(change)))


def test_a_textbook_driver_is_told_from_a_turtlebot_s(fit, tmp_path):
    def oldest_first(scan):
        return scan._replace(
            ranges=scan.ranges[::-1], angle_min=scan.angles[-1], angle_increment=-scan.angle_increment
        )

    odometry, scans = changed(oldest_first)
    early = [(stamp - SECOND // 5, scan) for stamp, scan, _ in scans[1:]]
    assert "oldest_first sweeps" in fit(record(tmp_path / "bag", odometry, early))
    assert Model.load(tmp_path / "model.npz").params.robot.lidar_sweep == "oldest_first"


@pytest.mark.parametrize(
    ("topic", "seconds", "note"),
    [
        ("odom", 0.3, "taken +0.3"),
        ("odom", -0.8, "taken -0.8"),
        ("odom", -96 * 86400, "96 days behind"),
        ("scan", None, "all 0"),
    ],
)
def test_clocks_are_brought_together(fit, tmp_path, topic, seconds, note):
    said = fit(record(tmp_path / "bag", *tour(), restamping(topic, seconds)))
    assert note in said.replace("+0.29", "+0.3").replace("-0.79", "-0.8")


@pytest.mark.parametrize(
    ("topic", "seconds", "cause"), [("odom", -96 * 86400, "96 days behind"), ("scan", None, "all 0")]
)
def test_without_receive_times_the_stamps_are_named(fit, tmp_path, topic, seconds, cause):
    with pytest.raises(InputError, match=cause):
        fit(record(tmp_path / "bag", *tour(), restamping(topic, seconds, receipts=False)))


def test_of_two_lidars_on_one_topic_the_first_is_used(fit, tmp_path):
    def alter(topic, received, message):
        if topic == "scan" and received % 10:
            message.header.frame_id = "rear"
        return received

    odometry, scans = tour()
    both = [
        each
        for stamp, scan, _ in scans
        for each in ((stamp, scan), (stamp + 1001, scan._replace(angle_min=2.0)))
    ]
    assert "base_scan and rear" in fit(record(tmp_path / "bag", odometry, both, alter))


def test_a_camera_that_starts_late_and_arrives_late_keeps_its_stamps():
    scans = [(EPOCH + tick * SECOND,) * 2 for tick in range(50)]
    images = [(EPOCH + (tick + 3) * SECOND, EPOCH + tick * SECOND) for tick in range(900, 920)]
    assert common_clocks({"scan": scans, "image": images}, {"scan": 30, "image": 30}) == (
        {"scan": Clock(), "image": Clock()},
        [],
    )


def test_a_ros_1_bag_gives_its_mounting_and_its_odometry_from_tf(fit, tmp_path):
    bag = record(tmp_path / "bag", *tour(lidar_yaw=3.14), in_tf=True, lidar_yaw=3.14)
    subprocess.run(
        [sys.executable, "-m", "rosbags.convert", "--src", bag, "--dst", tmp_path / "old.bag"], check=True
    )
    fit(tmp_path / "old.bag")


def test_two_publishers_of_odometry_are_named(fit, tmp_path):
    odometry, scans = tour()
    rival = [(stamp + 1000, compose((1.0, 0.5, 0.3), pose)) for stamp, pose in odometry[::3]]
    with pytest.raises(InputError, match="two publishers of odometry"):
        fit(record(tmp_path / "bag", odometry + rival, scans))


def test_a_drive_goes_on_across_a_gap_and_an_odometry_reset(fit, tmp_path):
    odometry, scans = tour()
    reset = [(stamp, between(odometry[600][1], pose)) for stamp, pose in odometry[600:]]
    assert "using 100%" in fit(record(tmp_path / "bag", odometry[:600] + reset, scans[:60] + scans[70:]))


def test_a_fit_that_can_use_little_of_the_drive_fails_and_says_which_part(cli, tmp_path):
    odometry, scans = tour()
    wide = [(stamp, scan._replace(ranges=0.55 * scan.ranges)) for stamp, scan, _ in scans]
    small = [(stamp, (0.55 * x, 0.55 * y, yaw)) for stamp, (x, y, yaw) in odometry]
    bags = record(tmp_path / "home", odometry, scans), record(tmp_path / "other", small, wide)
    with pytest.raises(
        FitError,
        match=r"only \d+% of the drive can be used: .*other from 0 to \d+ s is left out, as the scans",
    ):
        cli("fit-encoder", *bags, "--out", tmp_path / "model.npz")
    with pytest.raises(InputError, match="no odometry around it"):
        cli("fit-encoder", record(tmp_path / "cut", odometry[:300], scans), "--out", tmp_path / "model.npz")
