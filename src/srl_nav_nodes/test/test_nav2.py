"""One graph on a user's own map, driven as Nav2's clients drive it."""

import math
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import OccupancyGrid, Path
from PIL import Image
from rclpy.action import ActionClient
from sensor_msgs.msg import PointCloud2
from srl_nav_interfaces.action import FollowWaypoints, NavigateThroughPoses, NavigateToPose
from srl_nav_interfaces.msg import GroundTruth
from srl_nav_rigs.graph import Graph
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from srl_nav.errors import InputError
from srl_nav.geometry.poses import between, compose
from srl_nav.sensing.ros_fields import planar_pose
from srl_nav.storage.annotations import edit
from srl_nav_nodes.bringup.launching import plan_remote
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.frames import link
from srl_nav_nodes.common.messages import header, pose_message

NAMES = {
    NavigateToPose: "navigate_to_pose",
    NavigateThroughPoses: "navigate_through_poses",
    FollowWaypoints: "follow_waypoints",
}
COMMAND = [sys.executable, "-c", "from srl_nav.cli.app import main; main()"]


def write_map(folder, cupboard=12):
    """The floor spans x from 5 to 8 and y from 2 to 4, less a cupboard in a corner."""
    grey = np.pad(np.full((40, 60), 254, np.uint8), 2)
    grey[:cupboard, :16] = 0
    Image.fromarray(grey).save(folder / "own.pgm")
    (folder / "own.yaml").write_text("image: own.pgm\nresolution: 0.05\norigin: [4.9, 1.9, 0]\n")
    return folder / "own.yaml"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Graph(folder := tmp_path_factory.mktemp("nav2")) as graph:
        graph.truths, graph.run = graph.record(GroundTruth, "ground_truth"), folder / "run"
        graph.actions = {
            kind: ActionClient(graph.node, kind, f"srl_nav/{name}") for kind, name in NAMES.items()
        }
        graph.launch(map=write_map(folder), run=graph.run)
        graph.wait(
            lambda: graph.call(GetState, "bt_navigator/get_state").current_state.label == "active", "Nav2"
        )
        graph.wait(lambda: all(client.server_is_ready() for client in graph.actions.values()), "the actions")
        yield graph


def at(*pose, frame="map"):
    return PoseStamped(header=header(0, frame), pose=pose_message(pose))


def send(graph, kind, **fields):
    feedback = []
    sent = graph.while_spinning(
        graph.actions[kind].send_goal_async,
        kind.Goal(**fields),
        lambda message: feedback.append(message.feedback),
    )
    graph.wait(sent.done, "an answer")
    handle = sent.result()
    assert handle.accepted
    handle.feedback, handle.ended = feedback, graph.while_spinning(handle.get_result_async)
    return handle


def result_of(graph, handle):
    graph.wait(handle.ended.done, "a result")
    return handle.ended.result().status, handle.ended.result().result


def truth(graph):
    return planar_pose(graph.truths[-1].pose)


def comes_to_rest(graph):
    time.sleep(1.0)
    before = truth(graph)
    time.sleep(0.6)
    return truth(graph) == before


def test_rviz_gets_the_map_in_its_own_frame(live):
    maps = live.record(OccupancyGrid, "map", qos.LATCHED)
    grid = live.wait(lambda: maps, "the map")[0]
    values, (left, low, _) = np.reshape(grid.data, (grid.info.height, -1)), planar_pose(grid.info.origin)
    floor = (np.argwhere(values == 0)[:, ::-1] + 0.5) * grid.info.resolution + (left, low)
    assert [*floor.min(axis=0), *floor.max(axis=0)] == pytest.approx([5, 2, 8, 4], abs=0.08)
    assert values[round((3.8 - low) / 0.05), round((5.3 - left) / 0.05)] == -1
    assert live.call(Trigger, "lifecycle_manager_navigation/is_active").success


def test_a_pose_is_reached_with_its_heading_whatever_the_hints(live):
    hints, plans = (
        live.publisher(PoseWithCovarianceStamped, "initialpose"),
        live.record(Path, "plan", qos.NEWEST),
    )
    poses = live.record(PoseWithCovarianceStamped, "amcl_pose", qos.LATCHED)
    handle = send(live, NavigateToPose, pose=at(7.5, 2.5, 2.0))
    for wrong in [(0, 0, 0), (6.5, 3.0, math.pi), (0, 0, 0)]:
        hint = PoseWithCovarianceStamped(header=header(0, "map"))
        hint.pose.pose, heard = pose_message(wrong), len(poses)
        hints.publish(hint)
        live.wait(lambda heard=heard: len(poses) > heard, "amcl_pose")
    assert result_of(live, handle)[0] == GoalStatus.STATUS_SUCCEEDED
    assert np.abs(between(truth(live), (7.5, 2.5, 2.0))).max() < 0.1
    assert (
        max(each.distance_remaining for each in handle.feedback)
        > 0.5
        > handle.feedback[-1].distance_remaining
    )
    assert planar_pose(next(plan for plan in plans if plan.poses).poses[-1].pose)[:2] == pytest.approx(
        (7.5, 2.5)
    )
    assert 0 < poses[-1].pose.covariance[0] < 0.05**2


def test_through_poses_are_passed(live):
    first = len(live.truths)
    handle = send(live, NavigateThroughPoses, poses=[at(7.5, 3.6, 0), at(6.3, 2.5, 3.0)])
    assert result_of(live, handle)[0] == GoalStatus.STATUS_SUCCEEDED
    assert 0.2 < min(math.dist(planar_pose(each.pose)[:2], (7.5, 3.6)) for each in live.truths[first:]) < 0.72
    assert {each.number_of_poses_remaining for each in handle.feedback} == {2, 1}


def test_a_bad_waypoint_is_skipped_and_goals_may_be_in_any_frame(live):
    live.publisher(TFMessage, "tf_static", qos.STATIC).publish(
        TFMessage(transforms=[link(0, "map", "desk", (6, 3, math.pi))])
    )
    time.sleep(1.0)
    handle = send(live, FollowWaypoints, poses=[at(5.3, 3.8, 0), at(0, 0.3, 0, frame="desk")])
    status, result = result_of(live, handle)
    assert (status, list(result.missed_waypoints)) == (GoalStatus.STATUS_SUCCEEDED, [0])
    assert np.abs(between(truth(live), (6, 2.7, math.pi))).max() < 0.1
    ahead = compose(truth(live), (0.3, 0, 0))
    assert (
        result_of(live, send(live, NavigateToPose, pose=at(0.3, 0, 0, frame="base_link")))[0]
        == GoalStatus.STATUS_SUCCEEDED
    )
    assert np.abs(between(truth(live), ahead)).max() < 0.1


def test_a_new_goal_aborts_the_old_and_a_cancel_stops_the_robot(live):
    old = send(live, FollowWaypoints, poses=[at(7.5, 2.5, 0)])
    new = send(live, NavigateToPose, pose=at(7.5, 3.5, 0))
    assert result_of(live, old)[0] == GoalStatus.STATUS_ABORTED
    live.wait(lambda: len(new.feedback) > 5, "the drive")
    live.while_spinning(new.cancel_goal_async)
    assert result_of(live, new)[0] == GoalStatus.STATUS_CANCELED
    assert comes_to_rest(live)


@pytest.mark.parametrize(
    ("pose", "cause"),
    [
        (at(20, 0, 0), "outside"),
        (at(1, 1, 0, frame="moon"), "tf has no way"),
        (at(6, 3, math.nan), "not finite"),
    ],
)
def test_a_goal_that_cannot_be_served_is_aborted_with_the_reason(live, pose, cause):
    status, result = result_of(live, send(live, NavigateToPose, pose=pose))
    assert (status, cause in result.reason) == (GoalStatus.STATUS_ABORTED, True)


def test_a_zone_counts_from_the_moment_that_it_is_saved(live):
    zones = live.record(PointCloud2, "keep_out", qos.LATCHED)
    handle = send(live, NavigateToPose, pose=at(7.6, 3.6, 0))
    edit(live.run / "places.yaml", "keep_out", "stairs", [[7.4, 3.4], [8, 3.4], [8, 4], [7.4, 4]])
    assert "keep-out zone stairs" in result_of(live, handle)[1].reason
    live.wait(lambda: zones and zones[-1].width, "the zone in RViz")


def test_the_command_patrols_named_places_until_ctrl_c(live):
    for name, pose in {"a": [6.2, 2.7], "b": [6.6, 2.7]}.items():
        edit(live.run / "places.yaml", "places", name, pose)
    edit(live.run / "places.yaml", "patrols", "night", ["a", "b"])
    command = [*COMMAND, "go", live.run, "night", "--laps", "0", "--namespace", live.namespace]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as patrol:
        try:
            assert patrol.stdout.readline() == "Lap 1: reached a, b\n"
            time.sleep(1.0)
        finally:
            patrol.send_signal(signal.SIGINT)
    assert comes_to_rest(live)
    assert math.dist(truth(live)[:2], (6.2, 2.7)) > 0.1


def test_an_unchanged_basic_navigator_script(live):
    pytest.importorskip("nav2_simple_commander", reason="needs Nav2's own packages, as in the Humble image")
    script = [sys.executable, __file__.replace("test_nav2", "basic_navigator"), live.namespace]
    said = subprocess.run(script, stdout=subprocess.PIPE, text=True, timeout=300, check=True).stdout
    assert said.split() == ["SUCCEEDED", "SUCCEEDED", "SUCCEEDED", "CANCELED"]
    assert comes_to_rest(live)


def test_a_client_hears_of_ctrl_c(live):
    handle = send(live, NavigateToPose, pose=at(7.5, 2.4, 0))
    live.wait(lambda: handle.feedback, "the drive")
    assert live.interrupt("supervisor") == {"supervisor": 0}
    assert result_of(live, handle)[0] == GoalStatus.STATUS_ABORTED


def test_the_run_of_a_map_is_found_again_and_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = {"map": str(write_map(tmp_path))}
    assert {plan_remote(arguments).values["run"] for _ in "ab"} == {str(tmp_path / "runs" / "own")}
    write_map(tmp_path, cupboard=20)
    with pytest.raises(InputError, match="another map"):
        plan_remote(arguments)
