import numpy as np
import pytest
from rooms import TINY, as_options

import srl_nav
from srl_nav.dense import layers_of
from srl_nav.errors import InputError
from srl_nav.params.loading import load_params
from srl_nav.policy.q_follower import allowed_q_values
from srl_nav.policy.window import ACCELERATION, ACTIONS, TURN_ACCELERATION, Build, window
from srl_nav.sim.practice.drivers import ARRIVED, CRASHED, Drivers
from srl_nav.storage.migrations import SHIPPED_POLICY, shipped_policy
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run

robots = pytest.mark.parametrize("robot", ["default", "burger"])


@robots
def test_every_command_is_within_the_wheels_and_the_accelerations(robot):
    params, rng, last = load_params(robot), np.random.default_rng(0), (0.0, 0.0)
    for _ in range(500):
        period = rng.uniform(0.1, 0.6)
        commands, _ = window(Build.of(params), last, rng.normal(size=2), np.zeros((0, 2)), period)
        assert max(map(params.robot.faster_wheel, *commands.T)) <= params.robot.max_speed
        assert (np.abs(commands - last) <= period * np.array([ACCELERATION, TURN_ACCELERATION]) + 1e-9).all()
        last = tuple(rng.choice(commands))


def test_before_a_wall_it_may_only_stand_and_with_one_behind_it_may_leave():
    build, wall = Build.of(load_params()), np.column_stack([np.full(41, 0.262), np.linspace(-0.5, 0.5, 41)])
    ahead = np.array([0.5, 0.0])
    assert np.array_equal(window(build, (0.0, 0.0), ahead, wall, 0.2)[1], ACTIONS[:, 0] == 0)
    assert window(build, (0.0, 0.0), ahead, -0.9 * wall, 0.2)[1].all()


@robots
def test_the_shipped_network_is_small_and_crashes_far_less_than_heedless_driving(robot):
    assert SHIPPED_POLICY.stat().st_size < 2e6
    layers = layers_of(shipped_policy(), "q")

    def outcomes(choose):
        counts = np.zeros(4)
        for seed in range(2):
            drivers = Drivers(load_params(robot), 32, np.random.default_rng(seed))
            for _ in range(700):
                counts += np.bincount(drivers.step(choose(drivers.features))[2], minlength=4)
        return counts

    learned = outcomes(lambda features: allowed_q_values(layers, features).argmax(axis=1))
    heedless = outcomes(lambda features: features[:, -len(ACTIONS) :].argmax(axis=1))
    assert learned[ARRIVED] > 0.8 * heedless[ARRIVED] > 50
    assert learned[CRASHED] < 0.4 * heedless[CRASHED]


def test_a_network_of_one_s_own_is_trained_and_stays_with_the_run(tmp_path, cli):
    file, first, second = tmp_path / "own.npz", tmp_path / "first", tmp_path / "second"
    cli("train-policy", "--out", file, "--set", "practice.updates=128", "--set", "practice.hidden=[16]")
    own = Model.load(file).policy
    assert own["q.out.kernel"].shape == (16, len(ACTIONS))
    assert own["q.out.kernel"].any()
    with pytest.raises(InputError, match="exists"):
        cli("train-policy", "--out", file)
    cli("train", "--out", first, *as_options(TINY | {"practice.policy": file}))
    file.unlink()
    cli("train", "--from", first, "--out", second)
    assert np.array_equal(Run.open(second).load_model().policy["q.out.kernel"], own["q.out.kernel"])
    assert srl_nav.load_navigator(second).status == "idle"


def test_a_file_with_no_such_network_is_refused_before_the_drive(tmp_path, cli):
    Model(load_params(), {"q.out.kernel": np.zeros((2, 2), np.float32)}).save(tmp_path / "other.npz")
    with pytest.raises(InputError, match="holds no network"):
        cli("train", "--out", tmp_path / "run", "--set", f"practice.policy={tmp_path / 'other.npz'}")
    assert not (tmp_path / "run").exists()
