import math

import gymnasium
import numpy as np
import pytest
import shapely
from gymnasium.utils.env_checker import check_env
from PIL import Image
from srl_nav_rigs.worlds import square, world_of

from srl_nav.errors import InputError
from srl_nav.geometry.poses import arc, between, compose
from srl_nav.params.loading import load_params
from srl_nav.sim.env import DiscreteActions, NavigationEnv
from srl_nav.sim.generated import generate_room
from srl_nav.sim.homes import generate_home
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world

EXACT = {"sim.wheel_noise": 0, "sim.range_noise": 0, "sim.pixel_noise": 0, "navigation.low_things": False}
WORLDS = ["small", "large", "l_shape", "obstacle", "realistic", "boxes"]


def robot_in(world, pose=(0, 0, 0), seed=0, **settings):
    robot = Simulator(world, load_params(overrides=settings))
    robot.reset(pose, np.random.default_rng(seed))
    return robot


def outline(world):
    """The surfaces by Shapely's geometry, which shares no code with ours."""
    parts = [shapely.LineString([wall.start, wall.to]) for wall in world.layout.walls]
    for obstacle in world.layout.obstacles:
        shape = shapely.Point(0, 0).buffer(obstacle.cylinder or 0, quad_segs=512)
        if obstacle.box:
            width, depth = obstacle.box
            shape = shapely.box(-width / 2, -depth / 2, width / 2, depth / 2)
        turned = shapely.affinity.rotate(shape, obstacle.yaw, origin=(0, 0), use_radians=True)
        parts.append(shapely.affinity.translate(turned, *obstacle.at).exterior)
    return shapely.GeometryCollection(parts)


@pytest.mark.parametrize("seed", range(100, 104))
def test_ranges_agree_with_independent_geometry(seed):
    world = generate_room(seed)
    env, surfaces = NavigationEnv(world, load_params(overrides=EXACT)), outline(world)
    for episode in range(3):
        obs, info = env.reset(seed=episode)
        x, y, yaw = info["pose"]
        lidar = shapely.Point(x - 0.064 * math.cos(yaw), y - 0.064 * math.sin(yaw))
        for beam, measured in enumerate(obs["scan"]):
            angle = yaw + beam * math.tau / 40
            ray = shapely.LineString([lidar, (lidar.x + 5 * math.cos(angle), lidar.y + 5 * math.sin(angle))])
            hits = [lidar.distance(ray.intersection(part)) for part in surfaces.geoms if ray.intersects(part)]
            assert measured == pytest.approx(min(hits, default=5.0), abs=1e-3)


def test_a_crash_anywhere_along_the_arc_is_found():
    world, rng = generate_room(101), np.random.default_rng(0)
    surfaces, crashes = outline(world), 0
    for _ in range(200):
        pose, _ = world.place(rng, "random", "random")
        speed, turn_rate = load_params().robot.as_guarded(rng.uniform(-0.26, 0.26), rng.uniform(-1.8, 1.8))
        robot = robot_in(world, pose, **EXACT)
        robot.drive(speed, turn_rate, 4.0)
        path = compose(pose, arc(np.linspace(0, 4 * speed, 500), np.linspace(0, 4 * turn_rate, 500)))
        assert robot.crashed == (shapely.LineString(path[:, :2]).distance(surfaces) <= 0.24)
        if robot.crashed:
            assert shapely.Point(robot.pose[:2]).distance(surfaces) == pytest.approx(0.24, abs=1e-3)
        else:
            assert robot.pose == pytest.approx(path[-1])
        crashes += robot.crashed
    assert 20 < crashes < 180


def test_the_camera_is_a_pinhole_at_its_mounting_point():
    post = {"box": [0.2, 0.2], "at": [1.176, 0.3], "height": 0.3, "color": "blue"}
    image = robot_in(world_of(square(2.0, obstacles=[post])), **EXACT, **{"sim.image_scale": 20}).image()
    rows, columns = np.nonzero((image == (0, 0, 255)).all(axis=-1))
    focal = 320 / math.tan(1.056 / 2)
    expected = 240 - focal * (0.3 - 0.103), 240 + focal * 0.103, 320 - focal * 0.4, 320 - focal * 0.2 / 1.2
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == pytest.approx(expected, abs=2)


def test_a_picture_is_upright_and_not_mirrored(tmp_path):
    quarters = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8)
    Image.fromarray(quarters.repeat(50, 0).repeat(50, 1)).save(tmp_path / "quarters.png")
    for ends in ([[1, -1], [1, 1]], [[1, 1], [1, -1]]):
        wall = {"from": ends[0], "to": ends[1], "height": 0.4, "texture": str(tmp_path / "quarters.png")}
        image = robot_in(world_of({"walls": [wall]}), **EXACT).image()
        assert (image[[6, 12]][:, [4, 28]] == quarters).all()


@pytest.mark.parametrize("name", ["small", "boxes"])
def test_the_small_image_is_close_to_a_reduced_full_frame(name):
    world = load_world(name, 0.24)
    small, full = (
        NavigationEnv(world, load_params(overrides={"sim.image_scale": scale})) for scale in (1, 20)
    )
    gaps = [
        small.reset(seed=seed)[0]["image"].astype(float) - full.reset(seed=seed)[0]["image"]
        for seed in range(5)
    ]
    assert np.abs(gaps).mean() < 5


def test_the_noise_is_that_of_the_scoring_rules():
    world = world_of(square(2.0, colours=4 * ["gray"]))
    robot, moves = robot_in(world), []
    assert np.std([robot.scan().ranges for _ in range(200)], axis=0).mean() == pytest.approx(0.01, rel=0.05)
    assert np.std([robot.image() for _ in range(200)], axis=0).mean() / 255 == pytest.approx(0.007, rel=0.05)
    for seed in range(1000):
        robot.reset((0, 0, 0), np.random.default_rng(seed))
        robot.execute(0.25, 0.0)
        moves.append(robot.pose)
    assert robot.odom == pytest.approx((0.15, 0, 0))
    wheel = 0.03 * 0.15
    assert np.std(moves, axis=0)[[0, 2]] == pytest.approx([wheel / 2**0.5, wheel * 2**0.5 / 0.287], rel=0.08)


def test_a_setpoint_action_lasts_until_the_speed_is_reached():
    robot = robot_in(
        world_of(square()), **{"representation.method": "priors", "task.action_mode": "setpoint"}
    )
    assert robot.execute(0.15, 0.0) == pytest.approx(0.4)
    assert robot.velocity[0] == pytest.approx(0.15, abs=0.02)
    assert robot.execute(0.15, 0.0) == pytest.approx(0.1)


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize("name", WORLDS)
def test_every_world_passes_gymnasium_s_checker(name):
    check_env(gymnasium.make("srl_nav/Navigation-v0", world=name).unwrapped)


def test_random_places_follow_the_scoring_rules_and_goals_are_in_the_home_frame():
    world = generate_room(104)
    env, surfaces = NavigationEnv(world), outline(world)
    inside = shapely.Polygon([wall.start for wall in world.layout.walls])
    for seed in range(200):
        obs, info = env.reset(seed=seed)
        start, goal = shapely.Point(info["pose"][:2]), shapely.Point(info["goal"])
        assert min(start.distance(surfaces), goal.distance(surfaces)) >= 0.3499
        assert start.distance(goal) >= 0.5
        assert inside.contains(start)
        assert obs["goal"] == pytest.approx(between(world.home, (*info["goal"], 0))[:2], abs=1e-5)
        assert set(obs) == {"image", "scan", "odom", "goal"}
        assert not obs["odom"].any()


@pytest.mark.parametrize(
    ("action", "goal", "outcome"),
    [(0, (0.5, 0), "success"), (0, (0, 0.5), "crash"), (1, (0, 0.5), "timeout")],
)
def test_how_episodes_end(action, goal, outcome):
    env = DiscreteActions(gymnasium.make("srl_nav/Navigation-v0", params="thesis"))
    _, info = env.reset(seed=0, options={"pose": (0, 0, 0), "goal": goal})
    while "outcome" not in info:
        _, reward, terminated, truncated, info = env.step(action)
    assert (info["outcome"], terminated, truncated) == (outcome, outcome != "timeout", outcome == "timeout")
    assert reward == pytest.approx(
        {"success": 20, "crash": -20, "timeout": 1 - math.exp(0.25)}[outcome], abs=0.02
    )


def test_bad_options_and_actions_are_refused():
    env = NavigationEnv()
    with pytest.raises(InputError, match="from a wall"):
        env.reset(options={"pose": (0.9, 0, 0)})
    env.reset()
    with pytest.raises(InputError, match="not finite"):
        env.step((math.nan, 0))


def test_the_shortest_path_bends_around_an_obstacle():
    world = world_of(square(2.0, obstacles=[{"cylinder": 0.26, "at": [0, 0]}], start=[-1, 0, 0]))
    exact = 2 * math.sqrt(1 - 0.5**2) + 0.5 * math.pi / 3  # two tangents and the arc between them
    assert world.free_space.shortest_path((-1.0, 0.0), (1.0, 0.0)) == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("seed", [100, 101])
def test_a_generated_home_repeats_and_has_rooms_legs_and_white_walls(seed):
    home = generate_home(seed)
    parts = [*home.layout.walls, *(each for each in home.layout.obstacles if each.height > 2.3)]
    assert home.layout == generate_home(seed).layout
    assert np.mean([part.color == "white" for part in parts]) > 0.5
    assert sum(max(each.box or [1]) < 0.05 for each in home.layout.obstacles) >= 4
    assert home.trip_space.reachable.sum() * 0.025**2 > 20


@pytest.mark.parametrize(("gap", "joined"), [(0.6, True), (0.52, False)])
def test_trips_are_joined_by_gaps_of_60_cm(gap, joined):
    walls = [{"from": [1, -2], "to": [1, -gap / 2]}, {"from": [1, gap / 2], "to": [1, 2]}]
    world = world_of(square(2.0, walls=walls))
    assert world.free_space.contains((1.5, 1.0))
    assert world.trip_space.contains((1.5, 1.0)) == joined
