"""The robot's and the workstation's nodes around a simulated stock TurtleBot3, in real time.

The robot must stop while a fault lasts, and stay so. How soon it stops is for benchmarks/robot.py.
"""

import math
import os
import signal
import subprocess
import sys
import time

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CompressedImage, Image, LaserScan
from srl_nav_interfaces.msg import Episode, Heartbeat, Transition
from srl_nav_rigs.remote_graph import CRASHED, SPEED, TURN_RATE, WORKSTATION, RemoteGraph, X, Y
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage

from srl_nav.sensing.ros_fields import rgb_of
from srl_nav.storage.run_folder import Run
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.messages import twist


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    with RemoteGraph(tmp_path_factory.mktemp("robot")) as graph:
        graph.start_robot("small", "lds02", tracker=["tracker_pose"])
        yield graph
        assert not graph.now()[CRASHED]


@pytest.fixture(scope="class")
def driving(robot, trained_run):
    robot.start_workstation(run=trained_run.path)
    yield robot
    robot.interrupt(*WORKSTATION)


def far_corner(graph):
    return tuple(-math.copysign(0.55, graph.now()[axis]) for axis in (X, Y))


def stands_still(graph, seconds):
    began = time.monotonic()
    time.sleep(seconds)
    return not graph.truth(began)[:, [SPEED, TURN_RATE]].any()


def doctor(graph, *options):
    command = [sys.executable, "-c", "from srl_nav.cli.app import main; main()", "doctor", "--robot"]
    return subprocess.run(
        [*command, "--namespace", graph.namespace, *options], capture_output=True, text=True
    )


class TestDriving:
    def test_it_waits_for_a_goal_and_then_reaches_it(self, driving):
        assert not driving.truth()[:, [SPEED, TURN_RATE]].any()
        outcome, miss = driving.drive_to((0.5, -0.4))
        assert outcome == Episode.ARRIVED
        assert miss < 0.125

    def test_under_a_namespace_the_map_joins_the_robot_s_own_frames(self, driving):
        heard, poses = driving.record(TFMessage, "/tf"), driving.record(Odometry, "learned_pose")
        (link,), prefix = driving.wait(lambda: heard, "a transform")[0].transforms, driving.namespace[1:]
        assert (link.header.frame_id, link.child_frame_id) == ("map", f"{prefix}/odom")
        assert driving.wait(lambda: poses, "a pose")[0].child_frame_id == f"{prefix}/base_footprint"

    def test_in_a_room_of_like_sides_it_remembers_where_it_stood(self, driving):
        time.sleep(1.5)
        driving.interrupt("encoder")
        poses = driving.record(Odometry, "learned_pose")
        driving.start("encoder")
        position = driving.wait(lambda: poses, "a pose with no goal and no turn")[0].pose.pose.position
        assert (position.x, position.y) == pytest.approx(driving.now()[[X, Y]], abs=0.05)

    def test_the_copies_of_the_camera_to_view_and_to_record_are_small(self, driving):
        viewed, recorded = (
            driving.record(Image, "camera/observed"),
            driving.record(CompressedImage, "camera/small/compressed"),
        )
        driving.wait(lambda: viewed and recorded, "frames")
        assert rgb_of(viewed[0]).shape == (24, 32, 3)
        assert rgb_of(recorded[0]).shape == (120, 160, 3)
        assert len(recorded[0].data) < 10_000

    def test_a_second_workstation_is_named_as_such(self, driving):
        driving.set_off(far_corner(driving))
        beats, episodes = driving.publisher(Heartbeat, "heartbeat"), len(driving.episodes)
        rival = Heartbeat(node="encoder", instance=1)
        driving.wait(lambda: beats.publish(rival) or driving.episodes[episodes:], "the drive to end")
        assert "a second encoder is running" in driving.episodes[episodes].reason

    def test_a_frozen_workstation_stops_the_robot_for_good(self, driving):
        driving.set_off(far_corner(driving))
        frozen_at = time.monotonic()
        for number, pause in ((signal.SIGSTOP, 2.5), (signal.SIGCONT, 1.5)):
            for name in WORKSTATION:
                driving.processes[name].send_signal(number)
            time.sleep(pause)
        assert driving.stopped_after(frozen_at) < 2.5
        assert driving.episodes[-1].outcome == Episode.CANCELLED

    def test_a_silent_lidar_stops_the_robot(self, driving):
        driving.set_off(far_corner(driving))
        silent_at = time.monotonic()
        for pause in (2.5, 1.0):
            driving.processes["stock"].send_signal(signal.SIGUSR1)
            time.sleep(pause)
        assert driving.stopped_after(silent_at) < 2.5

    def test_the_emergency_stop_outlasts_the_guard_and_its_release_moves_nothing(self, driving):
        button = driving.publisher(Bool, "emergency_stop")
        driving.set_off(far_corner(driving))
        button.publish(Bool(data=True))
        button.publish(Bool(data=False))
        driving.wait(lambda: driving.beats["guard"].held, "the latch")
        time.sleep(1.0)
        killed_at = time.monotonic()
        driving.kill("guard")
        driving.start_on_robot("guard")
        driving.wait(lambda: driving.state("guard") and driving.beats["guard"].held, "the latch to be read")
        assert driving.call(SetBool, "set_emergency_stop", data=False).success
        time.sleep(1.0)
        assert driving.stopped_after(killed_at) <= 0

    def test_a_joystick_takes_over_but_cannot_drive_into_a_wall(self, driving):
        joystick = driving.publisher(Twist, "cmd_vel_joy")
        driving.set_off(far_corner(driving))
        began = time.monotonic()

        def reverses_to_a_halt():
            joystick.publish(twist(-5.0, 0.0))
            time.sleep(0.03)
            recent = driving.truth(time.monotonic() - 2.0)
            return abs(recent[-1, [X, Y]]).max() > 0.66 and not recent[:, SPEED].any()

        driving.wait(reverses_to_a_halt, "a halt near a wall", seconds=60)
        assert driving.truth(began)[:, SPEED].min() == -0.25
        assert abs(driving.now()[[X, Y]]).max() < 0.76
        assert "joystick" in driving.episodes[-1].reason
        time.sleep(0.5)
        assert stands_still(driving, 1.0)
        assert driving.drive_to((0.0, 0.0))[0] == Episode.ARRIVED

    def test_doctor_passes_a_sound_graph_and_names_what_is_added_to_it(self, driving, trained_run):
        sound = doctor(driving, "--run", trained_run.path)
        assert sound.returncode == 0, sound.stdout + sound.stderr
        node = driving.node
        rival = (
            node.create_publisher(TwistStamped, "goal_pose", 1),
            node.create_publisher(Twist, "cmd_vel", 1),
        )
        reader = node.create_subscription(LaserScan, "scan", lambda scan: None, qos.RELIABLE)
        said = doctor(driving)
        node.destroy_subscription(reader), [node.destroy_publisher(each) for each in rival]
        assert said.returncode == 1
        for fault in (
            "second publisher on cmd_vel",
            "takes only reliable QoS",
            "sends geometry_msgs/msg/TwistStamped",
        ):
            assert fault in said.stdout


def start(graph):
    graph.wait(lambda: graph.call(Trigger, "start").success or time.sleep(0.3), "the start to be taken")


def test_the_thesis_recipe_is_rewarded_by_a_tracker_and_drives_home(robot, tmp_path):
    transitions = robot.record(Transition, "transition", qos.HISTORY)
    quick = "task.max_steps=3;task.speeds=0.15,0.15;task.turn_rates=0.1,-0.1;task.reward_scale=0.5"
    robot.start_workstation(
        mode="train",
        run=tmp_path / "run",
        params="thesis",
        tracker="tracker_pose",
        goal="2,0",
        episodes=2,
        set=quick,
    )
    start(robot)
    robot.wait(lambda: robot.processes["manager"].poll() is not None, "training to end")
    robot.interrupt(*WORKSTATION)
    first, second = ([step.reward for step in transitions if step.episode == number] for number in (0, 1))
    assert first[0] < first[-1] < 0
    assert second[0] == pytest.approx(first[0], abs=0.15)  # so it began from home again
    assert robot.processes["guard"].poll() is None


def test_learning_needs_a_start_and_a_resumed_run_keeps_its_steps_and_its_home(robot, tmp_path):
    transitions = robot.record(Transition, "transition", qos.HISTORY)
    for arguments in ({"mode": "train"}, {"resume": "true"}):
        robot.start_workstation(run=tmp_path / "run", **arguments)
        assert stands_still(robot, 1.0)
        start(robot)
        enough = len(transitions) + 5
        robot.wait(lambda enough=enough: len(transitions) > enough, "steps")
        assert robot.call(Trigger, "cancel").success
        time.sleep(0.5)
        robot.interrupt(*WORKSTATION)
    run = Run.open(tmp_path / "run")
    assert (run.simulator, run.manifest["steps"]) == ("robot", len(transitions))
    assert run.load_arrays("drive")["from_home"].tolist() == [True, False]


def test_the_robot_drives_on_its_own_with_none_of_the_packages_that_it_lacks(trained_run):
    lacking = [
        "tensorflow",
        "keras",
        "gtsam",
        "sklearn",
        "matplotlib",
        "rosbags",
        "jinja2",
        "rich",
        "cryptography",
    ]
    program = f"""
import sys
sys.modules.update(dict.fromkeys({lacking}))
from srl_nav_nodes.bringup import launching, manager, network
from srl_nav_nodes.driving import encoder, policy
from srl_nav_nodes.learning import learner
from srl_nav_nodes.robot import guard, preprocessor
from srl_nav_nodes.supervisor import node
assert launching.plan_robot({{"params": "burger"}}).params.robot.radius == 0.2
assert launching.plan_robot({{"run": sys.argv[1]}}).values["mode"] == "drive"
import srl_nav
srl_nav.load_agent(sys.argv[1]).warm_up()
"""
    assert subprocess.run([sys.executable, "-c", program, trained_run.path], env=os.environ).returncode == 0
