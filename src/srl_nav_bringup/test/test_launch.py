"""Runs `ros2 launch` as a user would. It needs a ROS install, such as the Humble image."""

import math
import os
import shutil
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

from srl_nav.cli.pair import pair
from srl_nav.sensing.image import OBSERVED_CAMERA
from srl_nav.storage.annotations import edit
from srl_nav.storage.run_folder import Run

needs_ros = pytest.mark.skipif(not find_spec("ros2launch"), reason="ros2 launch comes with a ROS install")
STORED_RUN = Path(__file__).parents[2] / "srl_nav" / "test" / "stored" / "default_v1"
NAMESPACE = f"launch_test_{os.getpid()}"
LOOPBACK = {
    "ROS_LOCALHOST_ONLY": "1",
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_DOMAIN_ID": str(20 + os.getpid() % 80),
}


def launch(file="sim", **arguments):
    command = ["ros2", "launch", "srl_nav_bringup", f"{file}.launch.py", f"namespace:={NAMESPACE}"]
    command += [f"{key}:={value}" for key, value in arguments.items()]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, env=os.environ | LOOPBACK, start_new_session=True, **output)


def finish(process):
    try:
        return process.communicate(timeout=400)[0]
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def leftovers():
    time.sleep(1)
    return subprocess.run(["pgrep", "-af", NAMESPACE], capture_output=True, text=True).stdout


@needs_ros
def test_it_trains_ends_by_itself_and_then_drives(tmp_path):
    run = tmp_path / "my run: 1"
    training = launch(run=run, steps=600, set="motion.batches=600")
    assert "training is done" in finish(training)
    assert training.returncode == 0
    assert Run.open(run).manifest["status"] == "complete"
    assert "episode 5: " in finish(launch(mode="drive", run=run, episodes=5))
    assert not leftovers()


@needs_ros
def test_ctrl_c_saves_the_run_and_leaves_no_process(tmp_path):
    training = launch(run=tmp_path / "run", params="thesis")
    assert any("step " in line for line in training.stdout)
    os.killpg(training.pid, signal.SIGINT)
    assert "Traceback" not in finish(training)
    run = Run.open(tmp_path / "run")
    assert (run.manifest["status"], run.has_model) == ("interrupted", True)
    assert not leftovers()


@needs_ros
def test_bad_input_fails_with_its_cause_and_starts_nothing():
    failing = launch(set="policy.gama=1")
    output = finish(failing)
    assert failing.returncode != 0
    assert "did you mean gamma?" in output
    assert "process started" not in output


@needs_ros
@pytest.mark.skipif(not find_spec("ros2bag"), reason="ros2 bag comes with a ROS install")
def test_it_records_a_bag_that_can_be_read(tmp_path):
    from srl_nav.bags.drives import read_drive
    from srl_nav.bags.topics import TopicChoice
    from srl_nav.cli.bag_input import open_bags
    from srl_nav.params.schema import Params

    finish(launch(run=tmp_path / "run", record=tmp_path / "bag", params="thesis", episodes=10))
    with open_bags([tmp_path / "bag"]) as bags:
        assert len(read_drive(bags, Params(), TopicChoice()).stretch) > 50


@needs_ros
@pytest.mark.skipif(not find_spec("ros_gz_interfaces"), reason="ros_gz_bridge comes with a ROS install")
def test_gazebo_is_stepped_and_teleported_through_the_bridge():
    driving = launch(simulator="gazebo", mode="drive", run=STORED_RUN, episodes=3)
    assert "so far 3 success" in finish(driving)
    assert driving.returncode == 0
    assert not leftovers()
    assert subprocess.run(["pgrep", "-f", r"srl_nav_.*/world\.sdf"]).returncode == 1


@needs_ros
def test_the_robot_and_the_workstation_find_each_other_and_the_guard_is_restarted(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.delenv("ROS_SECURITY_KEYSTORE", raising=False)
    assert "srl-nav pair" in finish(launch("robot", bringup="false"))
    pair()
    robot, workstation = launch("robot", bringup="false"), launch("remote", run=STORED_RUN)
    try:
        assert any("all nodes are active" in line for line in workstation.stdout)
        subprocess.run(["pkill", "-KILL", "-f", f"srl_nav_nodes/guard .*{NAMESPACE}"], check=True)
        assert any("has died" in line for line in robot.stdout)
        assert any("the lidar is silent" in line for line in robot.stdout)
    finally:
        for process in (robot, workstation):
            os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in finish(robot) + finish(workstation)
    assert not leftovers()


@needs_ros
def test_the_robot_drives_to_a_place_with_no_workstation(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.setenv("ROS_SECURITY_ENABLE", "false")
    run, truth = shutil.copytree(STORED_RUN, tmp_path / "run"), tmp_path / "truth"
    edit(run / "places.yaml", "places", "corner", [0.5, -0.4])
    robot = [sys.executable, "-m", "srl_nav_rigs.stock_robot", run / "world.yaml", "lds02", "default", truth]
    stock = subprocess.Popen([*robot, "--ros-args", "-r", f"__ns:=/{NAMESPACE}"], env=os.environ | LOOPBACK)
    alone = launch("robot", bringup="false", secure="false", run=run)
    try:
        assert any("all nodes are active" in line for line in alone.stdout)
        wait = "--no-daemon", "--once", "--filter", "m.model_id and not m.probe"
        ros2("topic", "echo", *wait, f"/{NAMESPACE}/step", "srl_nav_interfaces/msg/Step")
        go = ["srl-nav", "go", run, "corner", "--namespace", NAMESPACE]
        subprocess.run(go, env=os.environ | LOOPBACK, check=True, timeout=120)
    finally:
        os.killpg(alone.pid, signal.SIGINT)
        stock.kill()
    assert "Traceback" not in finish(alone)
    assert math.dist([*map(float, truth.read_text().splitlines()[-2].split()[1:3])], (0.5, -0.4)) < 0.125
    assert not leftovers()


def ros2(*arguments):
    result = subprocess.run(
        ["ros2", *map(str, arguments)], env=os.environ | LOOPBACK, capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


@needs_ros
@pytest.mark.skipif(not find_spec("ros2bag"), reason="ros2 bag comes with a ROS install")
def test_the_manual_s_replay_gives_every_state_and_the_other_ros_tools_work(tmp_path):
    bag, states = tmp_path / "drive", tmp_path / "states"
    subprocess.run(["srl-nav", "collect", "--steps", "10", "--out", bag], check=True)
    (bag / "metadata.yaml").unlink()
    ros2("bag", "reindex", bag, "-s", "sqlite3")
    options = ["--ros-args", "-p", "autostart:=true"]
    commands = (
        ["run", "srl_nav_nodes", "preprocessor", *options],
        ["run", "srl_nav_nodes", "encoder", *options, "-p", f"run:={STORED_RUN}"],
        ["topic", "echo", "--no-daemon", "--field", "model_id", "/state", "srl_nav_interfaces/msg/State"],
    )
    with states.open("w") as output:
        environment = os.environ | LOOPBACK | {"PYTHONUNBUFFERED": "1"}
        processes = [
            subprocess.Popen(["ros2", *each], env=environment, stdout=output, start_new_session=True)
            for each in commands
        ]
    try:
        ros2(
            "topic",
            "echo",
            "--no-daemon",
            "--once",
            "--filter",
            "m.node == 'encoder' and m.state == 3",
            "/heartbeat",
            "srl_nav_interfaces/msg/Heartbeat",
        )
        ros2("bag", "play", bag, "--delay", 3)
        patient = "--no-daemon", "--spin-time", 4
        (tmp_path / "dump.yaml").write_text(
            ros2("param", "dump", *patient, "/preprocessor").partition("\n\n")[0]
        )
        loaded = ros2("param", "load", *patient, "/preprocessor", tmp_path / "dump.yaml")
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGINT)
    assert states.read_text().count("---") == 31
    assert "run successful" in loaded
    assert "failed" not in loaded


def test_rviz_shows_topics_that_the_nodes_publish():
    from srl_nav.yaml_file import read_mapping

    view = read_mapping(Path(__file__).parents[1] / "rviz" / "srl_nav.rviz")["Visualization Manager"]
    topics = {part["Topic"]["Value"] for part in view["Displays"] + view["Tools"] if "Topic" in part}
    nodes = "".join(file.read_text() for file in Path(find_spec("srl_nav_nodes").origin).parent.rglob("*.py"))
    assert topics >= {"scan", "camera/observed", "path", "goal", "goal_pose"}
    assert all(f'"{topic}"' in nodes for topic in topics - {OBSERVED_CAMERA})
    assert not any("image_raw" in topic for topic in topics)  # it would pull every frame over Wi-Fi
