from types import SimpleNamespace

import numpy as np
import pytest
from rooms import train
from srl_nav_rigs.drives import REAL, robot_at, room, true_map
from srl_nav_rigs.worlds import world_of

from srl_nav.floor.calibration import calibrate
from srl_nav.floor.inputs import CHANNELS, COLUMNS, ROWS
from srl_nav.floor.network import FloorNetwork
from srl_nav.floor.watch import NO_CAMERA
from srl_nav.params.loading import load_params
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.sim.world import load_world
from srl_nav.training import floor

PARAMS = load_params(overrides=REAL)
MARK = {"box": [0.4, 0.4], "at": [-1.6, 1.6], "color": "blue"}  # so that the room is not symmetric
SHOE_BOX = {"box": [0.2, 0.3], "at": [0.7, 0.0], "height": 0.08, "color": "orange"}


@pytest.fixture(scope="module")
def agent():
    return agent_of(recipe_for(PARAMS).model_on(true_map(room(MARK))))


def changed(**keys):
    return world_of(room(MARK).layout.model_dump(by_alias=True) | keys)


def drive(navigator, robot, goal, seconds=60, image_of=lambda image: image):
    """Through the public interface. Returns the reasons that it gave."""
    navigator.set_pose(*robot.pose)
    navigator.go_to(*goal)
    reasons, until = set(), robot.time + seconds
    while not (robot.crashed or navigator.status.is_final or robot.time > until):
        scan = SimpleNamespace(**robot.scan()._asdict())
        robot.drive(*navigator.update(robot.time, scan, robot.odom, image_of(robot.image())), 0.11)
        reasons.add(navigator.reason)
    return reasons


def test_it_drives_round_a_box_that_the_lidar_alone_hits_and_remembers_it(agent):
    world, navigator = room(MARK, SHOE_BOX), agent.new_pilot()
    drive(
        agent.new_pilot(),
        blind := robot_at(world, (-0.5, 0, 0), params=PARAMS),
        (1.5, 0),
        image_of=lambda image: None,
    )
    assert blind.crashed
    drive(navigator, robot := robot_at(world, (-0.5, 0, 0), params=PARAMS), (1.5, 0))
    assert (navigator.status, robot.crashed) == ("arrived", False)
    assert len(navigator.obstacles) > 5
    assert np.median(np.abs(navigator.obstacles - SHOE_BOX["at"]).max(axis=1)) < 0.2


def test_a_thing_that_is_seen_to_be_gone_is_forgotten(agent):
    navigator, robot = agent.new_pilot(), robot_at(room(MARK, SHOE_BOX), (-0.5, 0, 0), params=PARAMS)
    drive(navigator, robot, (0.1, 0))
    assert len(navigator.floor.things) > 5
    robot._world = room(MARK)
    robot._shapes = robot._world.scene.shapes
    navigator.go_to(0.2, 0)
    for _ in range(170):  # less than the patience, with which it would wait for the thing
        robot.drive(*navigator.observe(robot.observe()).command, 0.11)
    assert not len(navigator.floor.things)


@pytest.mark.parametrize("light", [0.3, 1.5])
def test_a_rug_and_a_patch_of_sun_are_driven_over(agent, light):
    rug = {"size": [0.6, 3.9], "at": [0.3, 0], "color": "#802020"}
    world = changed(
        rugs=[rug], patches=[{"size": [0.4, 3.9], "at": [1.0, 0], "light": 1.8}], floor_texture="boards"
    )
    navigator = agent.new_pilot()
    robot = robot_at(world, (-0.8, 0, 0), params=load_params(overrides=REAL | {"sim.light": light}))
    drive(navigator, robot, (1.5, 0))
    assert navigator.status == "arrived"
    assert robot.travelled < 2.8  # straight is 2.3, and both span the room


@pytest.mark.parametrize("fault", ["dark", "frozen", "missing"])
def test_with_no_camera_it_drives_by_lidar_and_says_so(agent, fault):
    navigator, robot = agent.new_pilot(), robot_at(room(MARK), (-0.5, 0, 0), params=PARAMS)
    image = {"dark": np.zeros((96, 128, 3), np.uint8), "frozen": robot.image(), "missing": None}[fault]
    assert NO_CAMERA in drive(navigator, robot, (1.5, 0), image_of=lambda _: image)
    assert navigator.status == "arrived"


def test_what_a_frozen_camera_shows_under_fresh_noise_is_taken_back(agent):
    navigator, rng = agent.new_pilot(), np.random.default_rng(0)
    image = robot_at(room(MARK, SHOE_BOX), (0.1, 0, 0), params=PARAMS).image().clip(3, 250)
    robot = robot_at(room(MARK), (-0.5, 0, 0), params=PARAMS)
    reasons = drive(
        navigator,
        robot,
        (1.5, 0),
        image_of=lambda _: image + rng.integers(4, size=image.shape, dtype=np.uint8),
    )
    assert NO_CAMERA in reasons
    assert (navigator.status, len(navigator.floor.things)) == ("arrived", 0)


@pytest.mark.parametrize(("pitch", "height"), [(0.06, 0.103), (-0.08, 0.12)])
def test_the_camera_s_mounting_is_found_from_a_drive(pitch, height):
    true = load_params(overrides={"sim.camera_pitch": pitch, "robot.camera_z": height})
    world, rng = load_world("home", 0.24), np.random.default_rng(0)
    seen = [
        robot_at(world, world.place(rng, "random", "random")[0], seed, true).observe() for seed in range(150)
    ]
    assert calibrate(seen, PARAMS.robot) == pytest.approx((pitch, height), abs=0.008)


def test_exploring_avoids_low_things(tmp_path):
    things = [SHOE_BOX, SHOE_BOX | {"at": [-0.3, -0.9], "color": "teal"}, SHOE_BOX | {"at": [0, 0.9]}]

    def crashes(watches):
        settings = {"training.steps": 200, "training.check_episodes": 0, "motion.batches": 1}
        params = load_params(overrides=REAL | settings | {"navigation.low_things": watches})
        run = train(room(MARK, *things), params, tmp_path / str(watches))
        return sum(row["outcome"] == "crash" for row in run.read_table("episodes"))

    assert crashes(True) == 0 < crashes(False)


def test_the_network_in_numpy_is_the_one_that_was_trained():
    arrays, rng = floor.train_floor(2, 0, lambda loss, share: None), np.random.default_rng(0)
    arrays["floor.out.kernel"] += rng.normal(0, 0.1, (16, 1)).astype(np.float32)
    network, inputs = (
        floor._build(rng),
        rng.normal(size=(CHANNELS, ROWS // 2, COLUMNS // 2)).astype(np.float32),
    )
    network.set_weights(list(arrays.values()))
    odds = np.exp(network(inputs.transpose(1, 2, 0)[None]).numpy()[0, ..., 0])
    assert FloorNetwork(arrays).chances(inputs) == pytest.approx(odds / (1 + odds.sum(axis=0)), rel=1e-3)


def test_rugs_and_sun_are_seen_but_never_touched_and_a_run_keeps_them(tmp_path):
    rug = {"size": [1, 1], "at": [0.8, 0], "color": "red", "texture": "stripes"}
    world = changed(rugs=[rug], sun={"azimuth": 0, "elevation": 0.6}, floor_texture="tiles")
    world.save(tmp_path)
    bare, furnished, saved = (
        robot_at(each, (0, 0, 0), params=PARAMS)
        for each in (room(MARK), world, load_world(tmp_path / "world.yaml", 0.24))
    )
    assert np.array_equal(*(each.scan().ranges for each in (bare, furnished)), equal_nan=True)
    saved.scan()
    image = furnished.image()
    assert np.array_equal(image, saved.image())
    assert np.abs(image[60:].astype(int) - bare.image()[60:]).mean() > 20
    furnished.drive(0.25, 0, 5)
    assert not furnished.crashed
    assert furnished.pose[0] > 1
