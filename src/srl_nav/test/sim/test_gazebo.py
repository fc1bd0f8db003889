"""Against a real Gazebo Fortress, from `make gazebo`."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from rooms import BRIEF, resume, train
from srl_nav_rigs.worlds import square, world_of

from srl_nav.errors import SimulatorError
from srl_nav.geometry.poses import between
from srl_nav.params.loading import load_params
from srl_nav.sensing.scan import reduce_scan
from srl_nav.sim.gazebo import process
from srl_nav.sim.gazebo.install import find_gazebo
from srl_nav.sim.gazebo.sdf import write_sdf
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav.storage.run_folder import Run
from srl_nav.task.actions import action_commands
from srl_nav.yaml_file import parse_yaml

EXACT = load_params(
    overrides={
        "sim.wheel_noise": 0,
        "sim.range_noise": 0,
        "sim.pixel_noise": 0,
        "navigation.low_things": False,
    }
)
BRIDGE = Path(__file__).parents[3] / "srl_nav_bringup" / "config" / "bridge.yaml"


@pytest.fixture
def installed():
    try:
        return find_gazebo()
    except SimulatorError as error:
        if os.environ.get("SRL_NAV_TEST_ALL"):
            raise
        pytest.skip(str(error))


def helpers(parent):
    """The process ids of Gazebo and its display."""
    found = subprocess.run(["pgrep", "-P", str(parent), "stepper|Xvfb"], capture_output=True, text=True)
    return [int(pid) for pid in found.stdout.split()]


@pytest.mark.parametrize("name", ["boxes", "furnished"])
def test_the_two_simulators_agree(installed, name):
    furniture = [
        {"cylinder": 0.2, "at": [0.8, 0.7], "color": "navy"},
        {"box": [0.3, 0.6], "at": [-0.8, 0], "yaw": 0.4},
    ]
    world = load_world(name, 0.24) if name == "boxes" else world_of(square(1.5, obstacles=furniture))
    rng, builtin = np.random.default_rng(0), Simulator(world, EXACT)
    with closing(process.start_gazebo(world, EXACT)) as gazebo:
        for _ in range(8):
            pose, _ = world.place(rng, "random", "random")
            gazebo.reset(pose, rng), builtin.reset(pose, rng)
            assert np.percentile(np.abs(reduce_scan(gazebo.scan()) - reduce_scan(builtin.scan())), 90) < 0.01
            assert np.corrcoef(gazebo.image().ravel(), builtin.image().ravel())[0, 1] > 0.7
            command = rng.choice(action_commands(EXACT.task)).tolist()
            gazebo.execute(*command), builtin.execute(*command)
            assert gazebo.crashed == builtin.crashed
            if not builtin.crashed:
                assert between(gazebo.pose, builtin.pose) == pytest.approx((0, 0, 0), abs=0.02)
                assert gazebo.odom == pytest.approx(builtin.odom, abs=0.02)
    assert not helpers(os.getpid())


def test_a_rug_lies_flat_and_a_low_sun_casts_shadows(installed):
    rug, post = (
        {"size": [1, 0.6], "at": [0.6, 0.3], "color": "#c02020"},
        {"box": [0.2, 0.2], "at": [0.55, -0.5]},
    )
    sun = {"azimuth": -1.57, "elevation": 0.25, "shade": 0.3}
    walls = [{"from": [3, -3], "to": [3, 3]}]
    world = world_of({"walls": walls, "obstacles": [post], "rugs": [rug], "sun": sun, "floor": "#c0c0c0"})
    with closing(process.start_gazebo(world, EXACT)) as gazebo:
        gazebo.reset((0, 0, 0), np.random.default_rng(0))
        image = gazebo.image().astype(int)
        assert image[21, 8, 0] > 2 * image[21, 8, 1]
        assert image[18, 22].sum() < 0.75 * image[22, 22].sum()
        for _ in range(6):
            gazebo.execute(0.2, 0.0)
        assert gazebo.pose[0] > 0.65
        assert not gazebo.crashed


def test_the_lidar_sees_a_wall_that_is_close_in_any_direction(installed):
    world, rng = load_world("obstacle", 0.24), np.random.default_rng(0)
    builtin = Simulator(world, EXACT)
    with closing(process.start_gazebo(world, EXACT)) as gazebo:
        for yaw in np.radians(range(0, 360, 60)):
            pose = np.array([-1.755, 0.0, yaw])
            gazebo.reset(pose, rng), builtin.reset(pose, rng)
            expected = reduce_scan(builtin.scan())
            close = expected < 0.4
            assert reduce_scan(gazebo.scan())[close] == pytest.approx(expected[close], abs=0.01)


def test_an_agent_from_the_built_in_simulator_drives_in_gazebo(installed, default_run, cli):
    assert (
        json.loads(cli("eval", default_run.path, "--sim", "gazebo", "--episodes", 10, "--json"))["success"]
        >= 0.9
    )


@pytest.mark.parametrize(("fault", "words"), [(signal.SIGKILL, "crashed"), (signal.SIGSTOP, "hung")])
def test_a_broken_gazebo_leaves_a_run_that_resumes_and_no_process(
    installed, tmp_path, monkeypatch, fault, words
):
    def break_it(training):
        if training.learner.steps == 20 and words == "hung":
            monkeypatch.setattr(process, "STEP_LIMIT", 3.0)
        if training.learner.steps == 21:
            subprocess.run(["pkill", f"-{fault:d}", "-P", str(os.getpid()), "stepper"], check=True)

    params = load_params("thesis", "small", BRIEF | {"representation.method": "ground_truth"})
    with pytest.raises(SimulatorError, match=f"Gazebo has {words}.*--resume"):
        train(load_world("small", 0.24), params, tmp_path / "run", break_it, sim="gazebo")
    monkeypatch.undo()
    assert not helpers(os.getpid())
    assert Run.open(tmp_path / "run").manifest["steps"] == 21
    assert resume(Run.open(tmp_path / "run")).manifest["episodes"] == 4


def test_gazebo_ends_with_a_process_that_is_killed(installed):
    script = (
        "import gymnasium, srl_nav; env = gymnasium.make('srl_nav/Navigation-v0', sim='gazebo'); env.reset()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", f"{script}; print(flush=True); input()"], stdin=-1, stdout=-1
    ) as user:
        user.stdout.readline()
        started = helpers(user.pid)
        user.kill()
    time.sleep(1.0)
    states = subprocess.run(
        ["ps", "-o", "stat=", "-p", ",".join(map(str, started))], capture_output=True, text=True
    )
    assert len(started) == 2
    assert all(state.startswith("Z") for state in states.stdout.split())


def test_the_bridge_names_topics_and_types_that_gazebo_offers(installed):
    with closing(process.GazeboProcess(load_world("small", 0.24), EXACT)) as gazebo:
        gazebo.advance(0.0, 0.0, 60), gazebo.frame()

        def ask(*words):
            command = [installed / "bin" / "ign", *words]
            return subprocess.Popen(command, env=gazebo.environment, stdout=-1, text=True)

        topics = {
            entry["gz_topic_name"]: entry["gz_type_name"] for entry in parse_yaml(BRIDGE.read_text(), BRIDGE)
        }
        services = {
            "/world/room/control": "ignition.msgs.WorldControl",
            "/world/room/set_pose": "ignition.msgs.Pose",
        }
        answers = {name: ask("topic", "-i", "-t", name) for name in topics}
        answers |= {name: ask("service", "-i", "-s", name) for name in services}
        for name, kind in (topics | services).items():
            assert kind in re.findall(r"ignition\.msgs\.\w+", answers[name].communicate(timeout=60)[0]), name


def test_a_missing_gazebo_is_named_before_anything_is_written(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("SRL_NAV_GAZEBO", str(tmp_path))
    with pytest.raises(SimulatorError, match="make gazebo"):
        cli("train", "--sim", "gazebo", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_paths_stay_text_in_the_sdf_and_installed_meshes_are_used(tmp_path, monkeypatch):
    prefix = tmp_path / "a <b> & c"
    meshes = prefix / "share/turtlebot3_gazebo/models/turtlebot3_common/meshes"
    (meshes / "bases").mkdir(parents=True)
    (meshes / "bases/waffle_pi_base.stl").touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix))
    named = [
        uri.text
        for uri in ElementTree.parse(write_sdf(load_world("obstacle", 0.24), EXACT, prefix)).iter("uri")
    ]
    assert {str(prefix / "surface_4.obj"), str(meshes / "bases/waffle_pi_base.stl")} <= set(named)
