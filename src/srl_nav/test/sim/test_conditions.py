"""Faults, domain randomisation and the vector environment."""

import gymnasium
import numpy as np
import pytest

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params
from srl_nav.params.sim import VARIATIONS
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world

EXACT = {"sim.wheel_noise": 0, "sim.range_noise": 0, "sim.pixel_noise": 0, "navigation.low_things": False}


def robot_with(**settings):
    changes = {f"sim.{key}": value for key, value in settings.items()}
    return Simulator(load_world("small", 0.24), load_params(overrides=EXACT | changes))


def test_light_tint_clutter_and_mounting_change_the_image_as_they_say():
    plain = robot_with().image().astype(int)
    assert robot_with(light=0.5, tint=[1, 1, 0]).image() == pytest.approx(plain * (0.5, 0.5, 0), abs=1)
    changed_rows = np.flatnonzero(
        (robot_with(clutter=1.0, camera_pitch=0.2).image() != robot_with(camera_pitch=0.2).image()).any(
            axis=(1, 2)
        )
    )
    assert 0 < len(changed_rows) < 8
    assert changed_rows[0] == 0
    assert robot_with(camera_pitch=np.arctan(2 / 27.44)).image()[4:] == pytest.approx(plain[2:-2], abs=2)


@pytest.mark.parametrize(
    ("settings", "distance"), [({"command_delay": 0.2}, 0.08), ({"acceleration": 0.5}, 0.08)]
)
def test_delay_and_acceleration_shorten_the_first_step_and_odometry_knows(settings, distance):
    robot = robot_with(**settings)
    robot.execute(0.2, 0.0)
    assert (robot.pose[0], robot.odom[0]) == pytest.approx((distance, distance), abs=0.003)
    robot.execute(0.0, 0.0)
    assert robot.pose[0] == pytest.approx(0.12)


def test_real_lidars_have_their_habits():
    far = Simulator(load_world("l_shape", 0.24), load_params(overrides={"sim.lidar": "lds01"})).scan()
    assert (len(far.ranges), far.ranges.min()) == (360, 0.0)
    assert far.ranges.max() <= 3.5
    robot = robot_with(lidar="lds02")
    scans = [robot.scan() for _ in range(30)]
    assert len({len(scan.ranges) for scan in scans}) > 5
    assert 0.05 < np.mean(~(np.concatenate([scan.ranges for scan in scans]) > 0)) < 0.12


@pytest.mark.parametrize("name", VARIATIONS)
def test_each_variation_acts_in_training_alone(name):
    def drive(randomise, variation):
        env = NavigationEnv(
            "l_shape" if name == "lidar" else "small",
            load_params(overrides={"sim.randomise": variation}),
            randomise=randomise,
        )
        seen = []
        for seed in range(8):
            env.reset(seed=seed)
            seen += env.step((0.1, 0.5))[0].values()
        return np.concatenate([values.ravel() for values in seen])

    assert np.array_equal(drive(False, name), drive(True, "none"))
    assert np.array_equal(drive(True, name), drive(True, name))
    assert not np.array_equal(drive(True, name), drive(False, name))


def test_the_vector_environment_plays_the_same_game():
    params, rng = load_params(overrides=EXACT | {"task.max_steps": 12}), np.random.default_rng(0)
    many = gymnasium.make_vec("srl_nav/Navigation-v0", 40, world="boxes", params=params)
    batch, starts = many.reset(seed=0)
    ones = dict(enumerate(NavigationEnv("boxes", params) for _ in range(40)))
    for index, one in ones.items():
        one.reset(options={key: starts[key][index] for key in ("pose", "goal")})
    outcomes = set()
    while ones:
        actions = rng.uniform((0, -2), (0.3, 2), (40, 2))
        batch, *ends, infos = many.step(actions)
        assert batch in many.observation_space
        for index in list(ones):
            obs, *own_ends, info = ones[index].step(actions[index])
            for key in obs:
                assert batch[key][index].astype(float) == pytest.approx(
                    obs[key], abs=1 if key == "image" else 1e-5
                )
            assert [column[index] for column in ends] == pytest.approx(own_ends)
            assert infos["outcome"][index] == info.get("outcome")
            if "outcome" in info:
                outcomes.add(ones.pop(index) and info["outcome"])
    assert outcomes == {"success", "crash", "timeout"}
    with pytest.raises(InputError, match="sync"):
        gymnasium.make_vec("srl_nav/Navigation-v0", 2, params=load_params("burger"))


def test_a_servo_that_is_asked_for_too_much_keeps_its_last_speed():
    robot = robot_with(wheel_noise=0.0)
    robot.drive(0.25, 0.45, 0.2)
    assert robot.velocity == pytest.approx((0.0927, -0.646), abs=1e-3)


@pytest.mark.parametrize("name", ["default", "burger", "thesis"])
def test_no_action_is_too_fast_for_a_wheel(name):
    for overrides in ({}, {"robot.max_speed": 0.12}, {"robot.wheel_separation": 0.5}):
        params = load_params(name, overrides=overrides)
        assert (
            max(map(params.robot.faster_wheel, params.task.speeds, params.task.turn_rates))
            <= params.robot.max_speed
        )


def test_a_gyro_s_heading_drifts_with_time_and_ignores_the_wheels():
    robot = robot_with(heading="gyro", gyro_drift=0.01, wheel_mismatch=0.1)
    robot.drive(0.1, 0.0, 3.0)
    assert robot.odom[2] == pytest.approx(robot.pose[2] + 0.03)
    assert robot.pose[2] > 0.05
