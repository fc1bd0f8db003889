"""One graph drives to goals in real time for the whole module, while its nodes are killed in turn."""

import math
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from ament_index_python.packages import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Pose, PoseStamped, PoseWithCovarianceStamped, Twist
from nav_msgs.msg import Odometry
from srl_nav_interfaces.msg import Episode, GroundTruth
from srl_nav_interfaces.srv import SaveModel, SetGoal
from srl_nav_rigs.graph import NODES, Graph
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from srl_nav.geometry.poses import compose
from srl_nav.sensing.ros_fields import planar_pose, stamp_of
from srl_nav.sensing.transforms import Transforms
from srl_nav.storage.model import Model
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.messages import header, pose_message


@pytest.fixture(scope="module")
def live(trained_run, tmp_path_factory):
    with Graph(tmp_path_factory.mktemp("live")) as graph:
        graph.commands = graph.record(Twist, "cmd_vel")
        graph.episodes, graph.truths = (
            graph.record(Episode, "episode"),
            graph.record(GroundTruth, "ground_truth"),
        )
        graph.launch(mode="drive", run=trained_run.path)
        graph.wait_active()
        yield graph


def is_moving(graph):
    return graph.commands and graph.commands[-1] != Twist()


def drive_across(graph, to_the_end=False):
    """Send the robot to the far corner, and return the goal once it is moving, or has arrived."""
    graph.wait(lambda: graph.truths, "a true pose")
    x, y, _ = planar_pose(graph.truths[-1].pose)
    goal = Point(x=-math.copysign(0.55, x), y=-math.copysign(0.55, y))

    def ends():
        return [e for e in graph.episodes[first:] if e.outcome != e.REFUSED and "new goal" not in e.reason]

    first = len(graph.episodes)
    graph.wait(lambda: graph.call(SetGoal, "set_goal", goal=goal).accepted, "the goal to be taken")
    graph.wait(lambda: ends() or (is_moving(graph) and not to_the_end), "the drive")
    assert [e.outcome for e in ends()] == to_the_end * [Episode.ARRIVED], [e.reason for e in ends()]
    return goal


def stops_short_of(graph, goal):
    """How soon it stops is for the benchmarks."""
    graph.wait(lambda: not is_moving(graph), "a stop", seconds=4)
    time.sleep(1.0)
    position = planar_pose(graph.truths[-1].pose)[:2]
    return not is_moving(graph) and math.dist(position, (goal.x, goal.y)) > 0.125


def test_in_a_room_of_like_sides_a_hint_places_a_robot_that_stands(live):
    poses = live.record(Odometry, "learned_pose")
    hints = live.publisher(PoseWithCovarianceStamped, "initialpose")
    assert not poses
    hint = PoseWithCovarianceStamped(header=header(0, "map"))
    hint.pose.pose = pose_message((0.2, -0.1, 0.15))
    hints.publish(hint)
    assert planar_pose(live.wait(lambda: poses, "a pose")[0].pose.pose) == pytest.approx((0, 0, 0), abs=0.03)


def test_the_robot_waits_for_a_goal_then_arrives_and_says_so(live):
    poses = live.record(Odometry, "learned_pose")
    time.sleep(1.0)
    assert all(command == Twist() for command in live.commands)
    live.publisher(PoseStamped, "goal_pose").publish(
        PoseStamped(header=header(0, "map"), pose=pose_message((-0.5, 0.4, 0)))
    )
    live.wait(lambda: live.episodes, "the drive to end")
    assert live.episodes[0].outcome == Episode.ARRIVED
    time.sleep(1.0)
    assert not is_moving(live)
    assert math.dist(planar_pose(live.truths[-1].pose)[:2], (-0.5, 0.4)) < 0.125
    truth_at = {stamp_of(truth): planar_pose(truth.pose) for truth in live.truths}
    pairs = [
        (planar_pose(pose.pose.pose), truth_at[stamp_of(pose)])
        for pose in poses
        if stamp_of(pose) in truth_at
    ]
    assert max(math.dist(learned[:2], true[:2]) for learned, true in pairs) < 0.05
    assert poses[0].header.frame_id == "map"
    assert all(0 < pose.pose.covariance[0] < 0.05**2 for pose in poses)
    assert len({pose.pose.covariance[0] for pose in poses}) > 1


@pytest.mark.parametrize(
    ("x", "y", "reason"),
    [(0.95, 0.0, "from a wall"), (3.0, 0.0, "outside the known room"), (math.nan, 0.0, "not a finite point")],
)
def test_a_goal_that_cannot_be_reached_is_refused_with_the_reason(live, x, y, reason):
    answer = live.call(SetGoal, "set_goal", goal=Point(x=x, y=y))
    assert not answer.accepted
    assert reason in answer.message


def test_the_learned_pose_is_on_tf(live):
    heard, fixed = live.record(TFMessage, "tf"), live.record(TFMessage, "tf_static", qos.STATIC)
    live.wait(lambda: len(heard) > 10, "transforms")
    links = {(t.header.frame_id, t.child_frame_id): t.transform for each in heard for t in each.transforms}
    to_odom, to_base = (
        planar_pose(
            Pose(position=Point(x=link.translation.x, y=link.translation.y), orientation=link.rotation)
        )
        for link in (links["map", "odom"], links["odom", "base_footprint"])
    )
    stamps = {t.child_frame_id: stamp_of(t) for each in heard for t in each.transforms}
    assert stamps["odom"] > stamps["base_footprint"]
    tree = Transforms()
    for each in live.wait(lambda: fixed, "the fixed frames")[0].transforms:
        tree.add(each)
    assert tree.mounting("base_scan", "base_link")[:3, 3] == pytest.approx((-0.064, 0, 0.122))
    camera = tree.mounting("camera_rgb_optical_frame", "base_footprint")
    assert camera[:3, 1:] == pytest.approx(np.array([(0, 1, 0.076), (0, 0, 0), (-1, 0, 0.103)]))
    assert compose(to_odom, to_base)[:2] == pytest.approx(planar_pose(live.truths[-1].pose)[:2], abs=0.05)


def test_a_drive_can_be_cancelled(live):
    drive_across(live)
    assert live.call(Trigger, "cancel").success
    live.wait(
        lambda: live.episodes[-1].outcome == Episode.CANCELLED and not is_moving(live), "a stop", seconds=5
    )


def test_the_model_is_saved_only_to_a_new_file_in_the_run(live, trained_run, tmp_path):
    for path, cause in (
        (str(tmp_path / "copy.npz"), "only inside the run's folder"),
        ("../copy.npz", "only inside the run's folder"),
        ("", "only inside the run's folder"),
        ("model.npz", "already exists"),
        ("model.npz/copy.npz", "Not a directory"),
        ("nowhere/copy.npz", "No such file"),
        (300 * "x", "too long"),
    ):
        assert cause in live.call(SaveModel, "save_model", path=path).message
    assert live.call(SaveModel, "save_model", path="copy.npz").success
    assert Model.load(trained_run.path / "copy.npz").id == trained_run.load_model().id


@pytest.mark.parametrize("victim", [name for name in NODES if name != "learner"])
def test_a_killed_node_stops_the_robot_is_named_and_rejoins(live, victim):
    diagnostics = live.record(DiagnosticArray, "diagnostics")
    goal = drive_across(live)
    live.kill(victim)
    assert stops_short_of(live, goal)
    witness = "supervisor" if victim == "manager" else "manager"
    live.wait(
        lambda: f"{victim} has sent no heartbeat" in live.log(witness), "the node to be named", seconds=10
    )
    if victim != "manager":
        flagged = lambda: any(victim in s.name and s.level == s.ERROR for d in diagnostics for s in d.status)  # noqa: E731
        live.wait(flagged, "a diagnostic", seconds=10)

    if victim != "supervisor":
        assert not live.call(SetGoal, "set_goal", goal=goal).accepted  # the node's return would cancel it
    live.start(victim)
    live.wait_active()
    drive_across(live, to_the_end=True)


def test_no_goal_is_taken_while_commands_cannot_reach_the_guard(live):
    assert live.interrupt("policy") == {"policy": 0}
    program = Path(get_package_prefix("srl_nav_nodes"), "lib", "srl_nav_nodes", "policy")
    live.spawn(
        "policy", [program], "--params-file", live.folder / "policy.yaml", "-r", "cmd_vel_raw:=nowhere"
    )
    live.wait_active()
    live.wait(lambda: "do not reach" in live.call(SetGoal, "set_goal", goal=Point()).message, "a refusal", 20)
    live.interrupt("policy")
    live.start("policy")
    live.wait_active()


def test_the_robot_drives_on_when_the_learner_is_killed(live):
    drive_across(live)
    ended = len(live.episodes)
    live.kill("learner")
    live.wait(lambda: any(e.outcome == Episode.ARRIVED for e in live.episodes[ended:]), "arrival", seconds=60)
    live.wait(lambda: "learner has sent no heartbeat" in live.log("manager"), "the learner to be named")
    live.start("learner")
    live.wait_active()


def test_a_frozen_guard_stops_the_robot(live):
    goal = drive_across(live)
    live.processes["guard"].send_signal(signal.SIGSTOP)
    try:
        assert stops_short_of(live, goal)
    finally:
        live.processes["guard"].send_signal(signal.SIGCONT)


def test_every_node_can_be_cycled_again_and_again(live):
    live.call(Trigger, "cancel")
    for name in NODES:
        assert live.change(name, *2 * ("deactivate", "cleanup", "configure", "activate")), live.log(name)
    time.sleep(1.0)
    drive_across(live)


def test_ctrl_c_stops_the_robot_and_every_process(live):
    drive_across(live)
    assert live.interrupt() == dict.fromkeys(NODES, 0)
    assert not is_moving(live)
    assert all("Traceback" not in live.log(name) for name in NODES)
