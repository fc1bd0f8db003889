import subprocess
import sys
import time
from itertools import pairwise

import numpy as np
import pytest
from geometry_msgs.msg import Point
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.rosbag2 import Reader, Writer
from sensor_msgs.msg import Image, LaserScan
from srl_nav_interfaces.msg import Action, Episode, State, Transition
from srl_nav_interfaces.srv import SetGoal

import srl_nav
from srl_nav.bags.drives import read_drive
from srl_nav.bags.topics import TopicChoice
from srl_nav.bags.types import ros2_types
from srl_nav.cli.bag_input import open_bags
from srl_nav.params.loading import load_params
from srl_nav.recipes import recipe_for
from srl_nav.sensing.ros_fields import observation_of, stamp_of
from srl_nav.storage.model import Model
from srl_nav_nodes.common import qos

SENSORS = {"/scan": LaserScan, "/odom": Odometry, "/camera/image_raw": Image}
SRL_NAV = [sys.executable, "-c", "from srl_nav.cli.app import main; main()"]


def succeed(*arguments):
    result = subprocess.run([*SRL_NAV, *map(str, arguments)], capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stderr
    return result.stdout


def type_name(kind):
    return f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}"


def write_bag(path, heard):
    """Store messages as rclpy serialises them, which is what `ros2 bag record` does."""
    with Writer(path, version=8) as bag:
        for topic, messages in heard.items():
            connection = bag.add_connection(topic, type_name(type(messages[0])), typestore=ros2_types())
            for received, message in enumerate(list(messages)):
                bag.write(connection, received, serialize_message(message))


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    bag = tmp_path_factory.mktemp("bags") / "drive"
    succeed("collect", "--world", "small", "--steps", 40, "--out", bag)
    return bag


def test_drive_record_fit_and_swap_without_missing_a_step(graph, trained_run, tmp_path):
    heard = {topic: graph.record(kind, topic[1:]) for topic, kind in SENSORS.items()}
    actions, episodes = graph.record(Action, "action"), graph.record(Episode, "episode")
    graph.launch(mode="drive", run=trained_run.path, clock="lockstep")
    graph.wait_active()
    rng = np.random.default_rng(0)

    def drive_while(condition, pause=0.0):
        while condition():
            x, y = rng.uniform(-0.6, 0.6, 2)
            ended = len(episodes)
            assert graph.call(SetGoal, "set_goal", goal=Point(x=x, y=y)).accepted
            graph.wait(lambda ended=ended: len(episodes) > ended, "a drive to end")
            time.sleep(pause)

    def drive_during(*arguments, pause=0.0):
        process = subprocess.Popen(
            [*SRL_NAV, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        drive_while(lambda: process.poll() is None, pause)
        return process.returncode, process.communicate()[0]

    drive_while(lambda: len(actions) < 400)
    write_bag(tmp_path / "bag", heard)
    status, said = drive_during(
        "fit-encoder", tmp_path / "bag", "--like", trained_run.path, "--out", tmp_path / "new.npz", pause=3.0
    )  # with no pause, lockstep would leave the fit little of the processor
    assert status == 0, said
    (tmp_path / "corrupt.npz").write_bytes((tmp_path / "new.npz").read_bytes()[:5000])
    where = "--namespace", graph.namespace
    status, said = drive_during("swap", tmp_path / "corrupt.npz", *where, pause=1.0)
    assert status == 1
    assert "the old model drives on" in said
    assert "damaged" in said
    status, swapped = drive_during("swap", tmp_path / "new.npz", *where)
    assert status == 0, swapped
    assert drive_during("swap", "--undo", *where)[0] == 0
    so_far = len(actions)
    drive_while(lambda: len(actions) < so_far + 20)

    by_step = list({action.step: action for action in actions}.values())
    assert [action.step for action in by_step] == list(range(len(by_step)))
    assert {stamp_of(later) - stamp_of(earlier) for earlier, later in pairwise(by_step)} == {200_000_000}
    assert all(action.model_id == action.state_model_id for action in actions)
    swap, undo = (later for earlier, later in pairwise(by_step) if earlier.model_id != later.model_id)
    assert f"Model {swap.model_id} drives from step {swap.step}:" in swapped
    assert undo.model_id == by_step[0].model_id == trained_run.load_model().id
    assert np.mean([episode.outcome == Episode.ARRIVED for episode in episodes]) > 0.95


def test_replay_gives_the_states_of_encode(graph, trained_run, collected, tmp_path):
    states = graph.record(State, "state")
    for name in ("preprocessor", "encoder"):
        graph.start(name, run=str(trained_run.path))
    succeed("encode", trained_run.path, collected, "--out", tmp_path / "states.csv")
    expected = np.loadtxt(tmp_path / "states.csv", delimiter=",", skiprows=1)
    assert graph.change("preprocessor", "configure", "activate")
    assert graph.change("encoder", "configure", "activate")
    publishers = {topic: graph.publisher(kind, topic[1:]) for topic, kind in SENSORS.items()}
    with Reader(collected) as bag:
        assert {connection.topic for connection in bag.connections} == set(SENSORS)  # and so no command
        assert [file.name for file in collected.glob("*.db3")] == [
            "drive_0.db3"
        ]  # as `ros2 bag reindex` needs
        for connection, _, data in bag.messages():
            publishers[connection.topic].publish(deserialize_message(bytes(data), SENSORS[connection.topic]))
            time.sleep(0.02)
    graph.wait(lambda: len(states) == len(expected), "every state", seconds=10)
    assert [[stamp_of(state) / 1e9, *state.values, not state.trouble] for state in states] == pytest.approx(
        expected, abs=1e-6
    )


def test_recorded_transitions_serve_the_thesis_s_priors(graph, tmp_path):
    transitions = graph.record(Transition, "transition", qos.HISTORY)
    quick = "representation.update_every=10;representation.batches=30;representation.updates=1"
    graph.launch(run=tmp_path / "run", params="thesis", episodes=12, set=quick)
    graph.wait(lambda: graph.processes["manager"].poll() is not None, "training to end", seconds=300)
    bag, model = tmp_path / "bag", tmp_path / "encoder.npz"
    write_bag(bag, {"/transition": transitions})
    said = succeed("fit-encoder", bag, "--like", tmp_path / "run", "--out", model)
    assert f"{len(transitions):,} steps on /transition; 0 inexact" in said
    assert "Held-out losses" in said
    old = Model.load(tmp_path / "run" / "model.npz")
    recent = [observation_of(step.observation) for step in transitions]
    assert recipe_for(old.params).vet(old, Model.load(model), recent)[0].has_policy
    assert "Held-out TD error" in succeed(
        "fit-policy", bag, "--encoder", model, "--out", tmp_path / "offline"
    )
    assert srl_nav.load_agent(tmp_path / "offline").has_policy


def test_rosbag2_reads_our_bags_and_we_read_its(collected, tmp_path):
    rosbag2 = pytest.importorskip("rosbag2_py", reason="rosbag2_py comes with a ROS install")
    formats = rosbag2.ConverterOptions("cdr", "cdr")
    reader, writer = rosbag2.SequentialReader(), rosbag2.SequentialWriter()
    reader.open(rosbag2.StorageOptions(uri=str(collected), storage_id="sqlite3"), formats)
    writer.open(rosbag2.StorageOptions(uri=str(tmp_path / "copy"), storage_id="sqlite3"), formats)
    for topic in reader.get_all_topics_and_types():
        assert topic.type == type_name(SENSORS[topic.name])
        writer.create_topic(topic)
    while reader.has_next():
        topic, data, received = reader.read_next()
        writer.write(topic, serialize_message(deserialize_message(data, SENSORS[topic])), received)
    del writer  # Humble's writer closes only so
    with open_bags([collected, tmp_path / "copy"]) as bags:
        ours, theirs = (read_drive([bag], load_params(), TopicChoice()).arrays() for bag in bags)
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)
