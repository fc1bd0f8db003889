import array
import math
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage, Image, LaserScan
from srl_nav_interfaces.msg import Heartbeat, Observation
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params
from srl_nav.sensing.ros_fields import observation_of
from srl_nav.sensing.scan import RawScan
from srl_nav_nodes.bringup.launching import plan_remote, plan_robot, plan_simulation
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.messages import command_in, floats, header, pose_message, scan_message, twist


def round_room(radius):
    """No two are equal, or the guard would take the lidar for frozen."""
    return RawScan(np.full(360, radius * (1 + time.monotonic() % 1e-3)), 0.0, math.tau / 360)


def set_parameter(graph, node, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return graph.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


def test_a_bad_parameter_is_logged_and_can_be_mended(graph):
    graph.start("guard", **{"policy.epsilon": 7.0, "task.step_interval": 1})
    assert not graph.change("guard", "configure")
    assert "policy.epsilon: Input should be less than or equal to 1" in graph.log("guard")
    assert not set_parameter(graph, "guard", "policy.epsilon", "often").successful
    assert set_parameter(graph, "guard", "policy.epsilon", 0.1).successful
    assert graph.change("guard", "configure", "activate")
    assert "clean the node up" in set_parameter(graph, "guard", "policy.epsilon", 0.2).reason
    assert set_parameter(graph, "guard", "policy.epsilon", 0.1).successful  # as `ros2 param load` would
    assert graph.call(GetParameters, "guard/get_parameters", names=["run"]).values[0].string_value
    (described,) = graph.call(
        DescribeParameters, "guard/describe_parameters", names=["policy.epsilon"]
    ).descriptors
    assert described.description
    assert described.floating_point_range[0].to_value == 1.0


@pytest.mark.parametrize(
    ("node", "values", "cause"),
    [
        ("guard", {"policy.epsilom": 0.1}, "did you mean epsilon"),
        ("encoder", {"run": "nowhere"}, "nowhere: No such file"),
        ("simulator", {"world": "atlantis"}, "atlantis: no such file"),
    ],
)
def test_a_node_that_cannot_configure_says_why_and_stays_up(graph, node, values, cause):
    graph.start(node, **values)
    assert not graph.change(node, "configure")
    assert cause in graph.log(node)
    graph.beats.clear()
    graph.wait(lambda: graph.state(node) == State.PRIMARY_STATE_UNCONFIGURED, "a heartbeat")


def test_an_invalid_transition_is_refused(graph):
    graph.start("preprocessor")
    for wanted in (
        Transition(id=Transition.TRANSITION_ACTIVATE),
        Transition(id=200),
        Transition(label="fly"),
    ):
        assert not graph.call(ChangeState, "preprocessor/change_state", transition=wanted).success
    assert "refused the transition fly: unconfigured offers configure" in graph.log("preprocessor")
    assert graph.change("preprocessor", "configure", "activate", "shutdown")


def test_a_node_keeps_its_pace_and_obeys_ctrl_c_while_the_ros_clock_stands_still(graph):
    graph.start("guard", autostart=True, use_sim_time=True)
    graph.wait_active("guard")
    graph.wait(lambda: graph.beats["guard"].fault == "the lidar is silent", "the guard's own check")
    assert graph.interrupt() == {"guard": 0}


def test_a_node_leaves_dds_before_its_process_exits(graph):
    script = (
        "import time; from srl_nav_nodes.robot.preprocessor import main; main(); "
        "print('ended', flush=True); time.sleep(60)"
    )
    graph.spawn("preprocessor", [sys.executable, "-c", script], "-p", "autostart:=true")
    graph.wait_active("preprocessor")
    graph.wait(lambda: "preprocessor" in graph.node.get_node_names(), "the node to be listed")
    graph.processes["preprocessor"].send_signal(signal.SIGINT)
    graph.wait(lambda: "ended" in graph.log("preprocessor"), "the node to end")
    graph.wait(lambda: "preprocessor" not in graph.node.get_node_names(), "the node to leave", seconds=10)
    graph.kill("preprocessor")


@pytest.mark.parametrize("kind", [Twist, TwistStamped])
def test_the_guard_alone_clamps_expires_and_rejects(graph, kind):
    graph.start("guard", ["env", f"ROS_DISTRO={'humble' if kind is Twist else 'jazzy'}"], autostart=True)
    motors = graph.record(kind, "cmd_vel")
    commands, scans = (
        graph.publisher(TwistStamped, "cmd_vel_raw"),
        graph.publisher(LaserScan, "scan", qos.BEST_EFFORT),
    )

    def send(speed, age=0.0, ranges=2.0):
        motors.clear()
        for tick in range(6):
            stamp = time.time_ns() - 30 * 10**9  # the guard reads no clock but the scans'
            scans.publish(scan_message(stamp, round_room(ranges)))
            time.sleep(0.1)
            if tick == 0:
                commands.publish(TwistStamped(header=header(stamp - int(age * 1e9)), twist=twist(speed, 0.0)))
        return [command_in(getattr(command, "twist", command)) for command in motors]

    passed = graph.wait(
        lambda: pytest.approx((0.2574, 0.0)) in (heard := send(3.0)) and heard,
        "a clamped command",
        seconds=10,
    )
    assert passed[-1] == (0.0, 0.0)
    refused = send(0.1, age=5.0) + send(0.1, age=-5.0) + send(math.nan) + send(0.1, ranges=0.0)
    assert set(refused) <= {(0.0, 0.0)}


@pytest.fixture
def joystick(graph):
    """Drives a lone guard. Each call pushes the stick once, and says whether the motors are running."""
    graph.start("guard", autostart=True)
    graph.motors = graph.record(Twist, "cmd_vel")
    stick, scans = graph.publisher(Twist, "cmd_vel_joy"), graph.publisher(LaserScan, "scan")

    def drive():
        scans.publish(scan_message(time.time_ns(), round_room(2.0)))
        stick.publish(twist(0.1, 0.0))
        return bool(graph.motors) and graph.motors[-1] != Twist()

    graph.wait(drive, "the robot to move")
    return drive


def test_motors_that_miss_the_first_stops_after_the_guard_s_death_get_a_later_one(graph, joystick):
    graph.kill("guard")
    time.sleep(1.0)
    graph.motors.clear()
    graph.wait(lambda: Twist() in graph.motors, "a late stop", seconds=10)


def test_the_robot_stands_from_the_watchdog_s_death_until_a_new_one_reaches_the_motors(graph, joystick):
    subprocess.run(["pkill", "-KILL", "-P", str(graph.processes["guard"].pid)], check=True)
    cause = "the watchdog cannot reach the motors"  # it is logged just after the stop is sent
    graph.wait(lambda: not joystick() and cause in graph.log("guard"), "a stop for that cause", seconds=10)
    graph.wait(joystick, "the robot to move again")
    graph.kill("guard")
    graph.wait(lambda: graph.motors[-1] == Twist(), "the new watchdog's stop", seconds=10)


def test_a_best_effort_button_latches_the_emergency_stop(graph, joystick):
    graph.publisher(Bool, "emergency_stop", qos.BEST_EFFORT).publish(Bool(data=True))
    graph.wait(lambda: not joystick() and "latched" in graph.log("guard"), "a stop", seconds=10)


def test_a_guard_that_hears_a_simulation_beside_a_robot_allows_no_motion(graph, joystick):
    simulator = rclpy.create_node("simulator", namespace=graph.namespace, context=graph.node.context)
    simulator.create_publisher(LaserScan, "scan", 1)
    graph.wait(lambda: not joystick() and "a simulation shares" in graph.log("guard"), "a stop", seconds=10)
    simulator.destroy_node()
    graph.wait(joystick, "the robot to move again")


def test_the_robot_s_build_follows_turtlebot3_model(monkeypatch):
    monkeypatch.setenv("TURTLEBOT3_MODEL", "burger")
    burger = load_params("burger")
    assert plan_robot({}).params.representation.sensors == ["lidar"]
    assert plan_robot({}).params.robot == plan_robot({"params": "thesis"}).params.robot == burger.robot
    assert plan_remote({"mode": "train"}).params.robot == burger.robot
    monkeypatch.setenv("TURTLEBOT3_MODEL", "burguer")
    with pytest.raises(InputError, match="TURTLEBOT3_MODEL"):
        plan_robot({})


def test_a_latch_that_cannot_be_kept_is_a_fault(graph, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    home = tmp_path / "home"
    home.touch()
    graph.start("guard", prefix=["env", f"ROS_HOME={home}"])
    assert not graph.change("guard", "configure")
    home.unlink()
    assert graph.change("guard", "configure", "activate")
    home.rmdir()
    assert not graph.call(SetBool, "set_emergency_stop", data=True).success
    home.mkdir()
    graph.wait(lambda: any(home.iterdir()), "the latch to be written after all", seconds=10)


@pytest.mark.parametrize("form", ["rgb8", "bgr8", "png", "v4l2", "absent"])
def test_the_preprocessor_takes_a_real_robot_s_topics(graph, form):
    graph.start("preprocessor")
    observations = graph.record(Observation, "observation")
    assert graph.change("preprocessor", "configure", "activate")
    bgr = np.full((96, 128, 3), (10, 20, 200), np.uint8)
    if form == "png":
        images = graph.publisher(CompressedImage, "camera/image_raw/compressed", qos.BEST_EFFORT)
        image = CompressedImage(format="png", data=array.array("B", cv2.imencode(".png", bgr)[1].tobytes()))
    else:
        images = graph.publisher(
            Image, "image_raw" if form == "v4l2" else "camera/image_raw", qos.BEST_EFFORT
        )
        data = array.array("B", (bgr if form == "bgr8" else bgr[..., ::-1]).tobytes())
        image = Image(
            height=96, width=128, step=384, encoding="bgr8" if form == "bgr8" else "rgb8", data=data
        )
    scans, odometry = graph.publisher(LaserScan, "scan", qos.BEST_EFFORT), graph.publisher(Odometry, "odom")
    ranges = np.where(np.abs(np.arange(247) - 123.5) < 3, 0.5, np.nan)  # from -pi, so these point ahead

    def publish_a_round():
        image.header, odom = header(time.time_ns()), Odometry()
        odom.header, odom.pose.pose = image.header, pose_message((1.0, 2.0, 0.5))
        if form != "absent":
            images.publish(image)
        odometry.publish(odom)
        scans.publish(
            LaserScan(
                header=image.header,
                angle_min=-math.pi,
                angle_increment=math.tau / 247,
                range_max=100.0,
                ranges=floats(ranges),
            )
        )
        return observations

    seen = observation_of(graph.wait(publish_a_round, "an observation")[0])
    assert (seen.image == (0 if form == "absent" else (200, 20, 10))).all()
    graph.wait(
        lambda: form != "absent" or "no frames on" in graph.log("preprocessor"), "the camera to be missed"
    )
    assert seen.scan.tolist() == [0.5] + 39 * [5.0]
    assert seen.odom == pytest.approx((1.0, 2.0, 0.5))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"mode": "fly"}, "expected train or drive"),
        ({"mode": "drive"}, "needs a run folder"),
        ({"set": "policy.gama=0.5"}, "did you mean gamma"),
        ({"steps": "many"}, "training.steps"),
        ({"run": "/"}, "already exists"),
        ({"record": "/"}, "already exists"),
    ],
)
def test_bad_launch_arguments_are_refused_before_anything_starts(arguments, cause):
    with pytest.raises(InputError, match=cause):
        plan_simulation(arguments)


def test_the_manager_ends_though_a_node_cannot_be_asked_to(graph):
    beats = graph.node.create_publisher(Heartbeat, "heartbeat", qos.RELIABLE)
    graph.start("manager")

    def has_ended():
        beats.publish(Heartbeat(node="learner", instance=1, finished=True))
        return graph.processes["manager"].poll() is not None

    graph.wait(has_ended, "the manager to end", seconds=60)
    assert graph.exit_status("manager", 1) == 0
    assert "learner does not answer" in graph.log("manager")
