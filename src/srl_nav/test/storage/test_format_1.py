"""`stored/` was written by release 0.1.0, and is never written again."""

import json
import shutil

import gymnasium
import numpy as np
import pytest
from rooms import STORED, score

import srl_nav
from srl_nav.bags.drives import read_drive
from srl_nav.bags.topics import TopicChoice
from srl_nav.cli.bag_input import open_bags
from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, read_values, to_flat
from srl_nav.policy.q_follower import QFollower
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import load_world
from srl_nav.storage.migrations import SHIPPED_POLICY, stored_params
from srl_nav.storage.run_folder import Run, model_at


@pytest.fixture
def copy(tmp_path):
    return lambda name: Run.open(shutil.copytree(STORED / name, tmp_path / name))


def test_a_default_run_drives_and_reports(copy, cli):
    run = copy("default_v1")
    assert json.loads(cli("eval", run.path, "--episodes", 20, "--json"))["success"] >= 0.9
    assert "It has learned the task" in cli("report", run.path)


def test_a_default_run_gets_the_shipped_network_and_its_file_keeps_its_own():
    file = STORED / "default_v1" / "model.npz"
    before, navigator = file.read_bytes(), srl_nav.load_navigator(file.parent)
    assert isinstance(navigator.controller, QFollower)
    assert np.array_equal(model_at(file).policy["q.out.kernel"], np.load(SHIPPED_POLICY)["q.out.kernel"])
    assert file.read_bytes() == before


def test_a_thesis_run_gives_the_state_that_it_gave():
    agent = srl_nav.load_agent(STORED / "thesis_v1")
    obs, _ = NavigationEnv("small", agent.params).reset(seed=0)
    assert agent.encode(obs) == pytest.approx([-1.70263, 2.32493, -2.37481, -0.3135, -0.17406], abs=1e-4)


def test_an_unfinished_thesis_run_resumes(copy, cli):
    run = copy("thesis_v1")
    kept = run.read_table("episodes")
    cli("train", "--out", run.path, "--resume")
    assert run.read_table("episodes")[: len(kept)] == kept
    assert Run.open(run.path).manifest["episodes"] == 4 > len(kept)


def test_an_unfinished_default_run_keeps_its_drive(copy, cli):
    run = copy("default_unfinished_v1")
    kept = np.load(run.path / "checkpoint.npz")["learner/drive/scan"]
    assert "after 160 robot steps" in cli("train", "--params", "default", "--out", run.path, "--resume")
    assert np.array_equal(run.load_arrays("drive")["scan"][: len(kept)], kept)
    assert run.has_model


def test_a_bag_of_transitions_is_read_whole(tmp_path, cli):
    said = cli(
        "fit-encoder",
        STORED / "transitions_v1",
        "--like",
        STORED / "thesis_v1",
        "--out",
        tmp_path / "new.npz",
    )
    assert "120 steps on /transition; 0 inexact" in said


def test_a_stored_value_never_comes_from_today_s_defaults():
    values = to_flat(load_params())
    del values["robot.radius"]
    with pytest.raises(InputError, match=r"robot\.radius: missing"):
        stored_params(values, 2, "model.npz")


def test_a_default_run_takes_a_swap_and_keeps_its_q_network(tmp_path, cli):
    cli("collect", "--world", STORED / "default_v1" / "world.yaml", "--steps", 100, "--out", tmp_path / "bag")
    cli("fit-encoder", tmp_path / "bag", "--like", STORED / "default_v1", "--out", tmp_path / "new.npz")
    old = model_at(STORED / "default_v1")
    with open_bags([tmp_path / "bag"]) as bags:
        recent = read_drive(bags, old.params, TopicChoice()).observations
    swapped, _ = recipe_for(old.params).vet(old, model_at(tmp_path / "new.npz"), recent)
    assert np.array_equal(swapped.arrays["q.out.kernel"], old.arrays["q.out.kernel"])
    assert score(agent_of(swapped), load_world("small", 0.24), old.params, 10)["success"] == 1


def test_a_run_s_parameters_still_serve_the_vector_environment():
    envs = gymnasium.make_vec("srl_nav/Navigation-v0", 2, params=STORED / "default_v1" / "params.yaml")
    assert envs.reset(seed=0)[0]["scan"].shape == (2, 40)


def test_a_small_file_that_declares_a_huge_grid_is_refused(tmp_path):
    arrays = dict(np.load(STORED / "default_v1" / "model.npz")) | {
        "room.sums": np.ones((50_000, 20, 7), np.int8)
    }
    np.savez_compressed(tmp_path / "huge.npz", **arrays)
    with pytest.raises(InputError, match="cells a side, the limit"):
        model_at(tmp_path / "huge.npz")


def test_stored_actions_are_slowed_to_the_wheel_limit():
    stored = read_values(STORED / "default_v1" / "params.yaml")
    task = stored_params(stored, 1, "run").task
    assert (stored["task.speeds"][1], task.speeds[1], task.turn_rates[1]) == (0.25, 0.204, 0.368)
    burger = stored_params(stored | {"robot.wheel_separation": 0.16, "robot.max_speed": 0.22}, 1, "run")
    assert max(map(burger.robot.faster_wheel, burger.task.speeds, burger.task.turn_rates)) <= 0.209
