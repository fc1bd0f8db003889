import numpy as np
import pytest
from rooms import TINY, square, world_of

import srl_nav
from srl_nav.analysis.metrics import position_errors, random_views
from srl_nav.errors import FitError, InputError
from srl_nav.evaluation.trial import summarise
from srl_nav.evaluation.trials import run_trials
from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import between
from srl_nav.mapping.map import Room
from srl_nav.mapping.slam import sharpen
from srl_nav.params.loading import load_params, override
from srl_nav.planning.exploration import CoverageExplorer
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.generated import generate_room
from srl_nav.sim.world import load_world
from srl_nav.task.actions import action_commands
from srl_nav.training import loop, motion_fitting

SMALL = load_world("small", 0.24)


def explore(world, steps, seed=0, pose=None, **settings):
    """Observations and true poses in the home frame. It fails on a crash."""
    params = load_params(overrides=settings)
    env, explorer = (
        NavigationEnv(world, params, roam=True),
        CoverageExplorer(params, np.random.default_rng(seed)),
    )
    obs, info = env.reset(seed=seed, options={"pose": pose or world.home})
    seen, poses = [], []
    for _ in range(steps):
        seen.append(Observation.from_dict(obs))
        poses.append(between(world.home, info["pose"]))
        obs, _, crashed, _, info = env.step(
            action_commands(params.task)[explorer.explore(obs["scan"], obs["odom"], False)]
        )
        assert not crashed
    return seen, np.array(poses)


@pytest.mark.parametrize("seed", [100, 104])
def test_exploring_covers_a_furnished_room_and_its_scans_give_the_room(seed):
    world = generate_room(seed)
    seen, poses = explore(world, 1200, **{"sim.wheel_mismatch": 0.03, "sim.odometry_scale": 1.05})
    views, anywhere = random_views(world, load_params(), 200)
    assert np.mean(np.linalg.norm(anywhere[:, None, :2] - poses[:, :2], axis=-1).min(axis=1) < 0.4) > 0.95

    track = sharpen(Drive(Observation.stack(seen), np.zeros(len(seen), int)), {0: np.zeros(3)}, -0.064)
    assert position_errors(np.array([each.odom for each in seen]), poses).max() > 1.0
    assert position_errors(track.poses, poses).max() < 0.04
    expected = np.array([[1.015, 0.03 * 0.287 / 4], [0.03 / 0.287, 1.015]]) / 1.05
    assert track.calibration == pytest.approx(expected, abs=0.012)
    assert np.median(np.abs(Room(track.survey, 0.24).scans_at(anywhere) - views.scan)) < 0.02


def test_exploring_clears_thin_legs_and_the_free_end_of_a_wall():
    legs = [{"cylinder": 0.02, "at": [x, y]} for x in (-1.2, -0.5) for y in (0.5, 1.2)]
    _, poses = explore(world_of(square(2.0, walls=[{"from": [0.6, 0], "to": [2, 0]}], obstacles=legs)), 1500)
    assert np.ptp(poses[:, :2], axis=0).min() > 3


@pytest.mark.parametrize("odometry_is_cut", [True, False], ids=["a second stretch", "picked up and moved"])
def test_stretches_with_an_unknown_start_are_joined(odometry_is_cut):
    world = load_world("obstacle", 0.24)
    (first, first_poses), (second, second_poses) = (
        explore(world, 500),
        explore(world, 150, 1, (-1.2, 1.0, 2.0)),
    )
    if not odometry_is_cut:
        offset = between(first[-1].odom, np.zeros(3))
        second = [each._replace(odom=between(offset, each.odom).astype(np.float32)) for each in second]
    stretch = np.repeat([0, int(odometry_is_cut)], [500, 150])
    track = sharpen(Drive(Observation.stack(first + second), stretch), {0: np.zeros(3)}, -0.064)
    assert len(track.rows) > 640
    assert position_errors(track.poses, np.concatenate([first_poses, second_poses])[track.rows]).max() < 0.05
    assert track.stretch[0] != track.stretch[-1]


def test_the_default_recipe_learns_its_pose_and_any_goal(default_run):
    agent = srl_nav.load_agent(default_run.path)
    score = summarise(run_trials(agent, SMALL, agent.params, 100))
    assert score["success"] >= 0.95
    assert score["crash"] <= 0.01
    views, poses = random_views(SMALL, agent.params, 200)
    assert np.median(position_errors(agent.encoder.outputs(views), poses)) < 0.05
    assert np.median(position_errors(agent.encoder.states(views), poses)) < 0.02


def test_a_garbage_true_pose_trains_the_same_agent(tmp_path, monkeypatch):
    params = load_params(overrides=TINY)
    honest = loop.train(SMALL, params, tmp_path / "honest")
    garbage = np.random.default_rng(0)

    class LyingEnv(NavigationEnv):
        def step(self, action):
            obs, _, terminated, truncated, info = super().step(action)
            obs["true_pose"] = info["pose"] = garbage.normal(size=3)
            return obs, garbage.normal(), terminated, truncated, info

        def reset(self, **options):
            obs, info = super().reset(**options)
            obs["true_pose"] = info["pose"] = garbage.normal(size=3)
            return obs, info

    monkeypatch.setattr(loop, "NavigationEnv", LyingEnv)
    assert loop.train(SMALL, params, tmp_path / "fooled").load_model().id == honest.load_model().id


def test_a_room_of_identical_sides_is_refused_with_a_remedy(tmp_path):
    white = world_of(square(colours=4 * ["white"]))
    with pytest.raises(FitError, match=r"cannot be told apart.*poster"):
        loop.train(white, load_params(overrides=TINY | {"training.steps": 800}), tmp_path / "run")
    with pytest.raises(InputError, match="holds no model: parts of this room"):
        srl_nav.load_agent(tmp_path / "run")
    assert (tmp_path / "run" / "drive.npz").exists()


def test_a_drive_on_which_the_lidar_saw_nothing_is_refused(tmp_path):
    field = world_of({"walls": [{"from": [4.9, -0.5], "to": [4.9, 0.5]}]})
    with pytest.raises(FitError, match="close the room"):
        loop.train(field, load_params(overrides=TINY), tmp_path / "run")


def test_a_collapsed_fit_is_started_again(tmp_path, monkeypatch):
    real_train, attempts = motion_fitting.MotionFitter._train, []

    def collapse_once(fitter, *arguments):
        attempts.append(real_train(fitter, *arguments))
        if len(attempts) == 1:
            fitter._encoder.network.set_weights(
                [0 * weights for weights in fitter._encoder.network.get_weights()]
            )
        return attempts[-1]

    monkeypatch.setattr(motion_fitting.MotionFitter, "_train", collapse_once)
    (fit,) = loop.train(SMALL, load_params(overrides=TINY), tmp_path / "run").read_table("fits")
    assert fit["attempts"] == "2"
    assert float(fit["placed"]) > 0.5


def test_a_refit_keeps_the_frame(tmp_path):
    params, states = (
        override(load_params(overrides=TINY), {"training.steps": 400, "motion.refit_every": 200}),
        [],
    )
    views, _ = random_views(SMALL, params, 50)

    def note(training):
        if training.learner.steps == 200:
            states.append(training.learner.agent.encoder.states(views))

    run = loop.train(SMALL, params, tmp_path / "run", note)
    assert len(run.read_table("fits")) == 2
    assert np.median(position_errors(srl_nav.load_agent(run.path).encoder.states(views), states[0])) < 0.01


def test_odometry_carries_the_pose_through_a_moment_of_blindness_but_no_longer(default_run):
    agent, env = srl_nav.load_agent(default_run.path), NavigationEnv("small")
    obs, info = env.reset(seed=0, options={"pose": (-0.6, -0.6, 0.8), "goal": (0.6, 0.6)})
    agent.reset()
    for _ in range(4):
        action, pose = agent.act(obs), info["pose"]
        assert not agent.estimate.trouble
        assert np.linalg.norm(agent.estimate.state[:2] - pose[:2]) < 0.05
        obs, _, _, _, info = env.step(action)
        obs |= {"image": 0 * obs["image"], "scan": np.full(40, 5.0, np.float32)}
    assert not agent.act(obs).any()
    assert agent.estimate.trouble == "the lidar shows nothing"


def test_in_another_room_the_agent_says_so_and_does_not_drive(default_run):
    agent, env = srl_nav.load_agent(default_run.path), NavigationEnv("l_shape")
    for seed in range(20):
        agent.reset()
        assert agent.act(env.reset(seed=seed)[0])[0] == 0
        assert "matches no one place" in agent.estimate.trouble
