import json
import subprocess
import sys

import numpy as np
import pytest
from rooms import TINY, as_options, resume, score, train
from srl_nav_rigs.worlds import square, world_of

import srl_nav
from srl_nav.errors import FitError, InputError
from srl_nav.params.loading import load_params, override
from srl_nav.recipes import recipe_for
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav.storage.run_folder import Run
from srl_nav.training import loop
from srl_nav.yaml_file import to_yaml

SMALL = load_world("small", 0.24)
HASTY = {"navigation.search_time": 12}


def test_the_camera_tells_apart_what_classical_cannot(default_run, tmp_path, cli):
    assert default_run.read_table("episodes")[-1]["outcome"] == "mapped"
    assert json.loads(cli("eval", default_run.path, "--episodes", 40, "--json"))["success"] >= 0.95
    cli(
        "train",
        "--params",
        "classical",
        "--out",
        tmp_path / "run",
        "--set",
        "training.check_episodes=0",
        *as_options(HASTY),
    )
    assert all(name.startswith("map.") for name in Run.open(tmp_path / "run").load_model().arrays)
    assert json.loads(cli("eval", tmp_path / "run", "--episodes", 3, "--json"))["gave_up"] == 1
    assert (
        json.loads(cli("eval", tmp_path / "run", "--episodes", 10, "--start", "fixed", "--json"))["success"]
        == 1
    )


def test_the_manual_s_gymnasium_loop(default_run):
    agent, env, outcomes = srl_nav.load_agent(default_run.path), NavigationEnv("small"), []
    for seed in range(20):
        obs, info = env.reset(seed=seed)
        agent.reset()
        while "outcome" not in info:
            obs, _, _, _, info = env.step(agent.act(obs))
        outcomes.append(info["outcome"])
    assert outcomes.count("success") >= 19
    assert agent.encode(obs).shape == (4,)


@pytest.mark.parametrize("fault", ["dark", "frozen"])
def test_a_useless_camera_never_makes_it_sure_and_it_says_why(default_run, monkeypatch, fault):
    model = default_run.load_model()
    params = override(model.params, HASTY | {"sim.light": int(fault == "frozen")})
    if fault == "frozen":
        view, rng = Simulator(SMALL, params).image() // 2, np.random.default_rng(0)
        monkeypatch.setattr(
            Simulator, "_render", lambda *_: view + rng.integers(3, size=view.shape, dtype=np.uint8)
        )
    recipe = recipe_for(params)
    for trial in recipe.trials(recipe.agent(type(model)(params, model.arrays)), SMALL, 4):
        assert (trial.outcome, any(trial.sure)) == ("gave_up", False)
        assert ("the camera shows nothing" in trial.reason) == (fault == "dark")


def test_one_wall_painted_like_its_neighbour_is_outvoted(default_run):
    agent = srl_nav.load_agent(default_run.path)
    result = score(agent, world_of(square(colours=("green", "green", "yellow", "purple"))), agent.params, 20)
    assert result["false_arrival"] == 0
    assert result["success"] > 0.8


def test_furniture_moved_to_its_mirror_place_does_not_turn_the_room_round(tmp_path):
    before, after = (
        world_of(square(1.5, obstacles=[{"box": [0.4, 0.4], "at": [0.8 * side, -0.6 * side]}]))
        for side in (1, -1)
    )
    params = load_params(overrides=TINY | HASTY)
    agent = srl_nav.load_agent(train(before, params, tmp_path / "run").path)
    assert score(agent, after, params, 6)["gave_up"] == 1


def test_a_room_of_identical_sides_trains_and_is_driven_from_a_known_start(tmp_path):
    white, params = (
        world_of(square(colours=4 * ["white"])),
        load_params(overrides=TINY | HASTY),
    )
    agent = srl_nav.load_agent(train(white, params, tmp_path / "run").path)
    assert score(agent, white, override(params, {"task.start": "fixed"}), 10)["success"] == 1
    assert score(agent, white, params, 4)["gave_up"] == 1


def test_a_garbage_true_pose_trains_the_same_agent(tmp_path, monkeypatch):
    params, garbage = load_params(overrides=TINY), np.random.default_rng(0)
    honest = train(SMALL, params, tmp_path / "honest")

    class LyingEnv(NavigationEnv):
        def step(self, action):
            obs, _, terminated, truncated, info = super().step(action)
            assert self.observation.true_pose is None
            obs["true_pose"] = info["pose"] = garbage.normal(size=3)
            return obs, garbage.normal(), terminated, truncated, info

    monkeypatch.setattr(loop, "NavigationEnv", LyingEnv)
    assert train(SMALL, params, tmp_path / "fooled").load_model().id == honest.load_model().id


def test_the_ground_truth_baseline_drives_but_is_no_navigator(tmp_path):
    params = load_params(overrides=TINY | {"representation.method": "ground_truth"})
    run = train(SMALL, params, tmp_path / "run")
    assert score(srl_nav.load_agent(run.path), SMALL, params, 10)["success"] == 1
    with pytest.raises(InputError, match="default or classical"):
        srl_nav.load_navigator(run.path)


def test_a_drive_on_which_the_lidar_saw_nothing_is_refused(tmp_path):
    field = world_of({"walls": [{"from": [4.9, -0.5], "to": [4.9, 0.5]}]})
    with pytest.raises(FitError, match="close the room"):
        train(field, load_params("classical"), tmp_path / "run")
    assert (tmp_path / "run" / "drive.npz").exists()


def test_a_crash_while_exploring_is_reported_and_not_repeated_for_ever(tmp_path, cli):
    low = {"box": [0.2, 1.0], "at": [1.2, 0.0], "height": 0.08}
    walls = [[-0.6, -0.6], [6, -0.6], [6, 0.6], [-0.6, 0.6]]
    layout = {"walls": [{"from": walls[i - 1], "to": walls[i]} for i in range(4)], "obstacles": [low]}
    (tmp_path / "hall.yaml").write_text(to_yaml(layout))
    said = cli(
        "train",
        "--params",
        "classical",
        "--world",
        tmp_path / "hall.yaml",
        "--out",
        tmp_path / "run",
        "--set",
        "training.check_episodes=0",
    )
    assert "It crashed while exploring" in said
    assert 1 < len(Run.open(tmp_path / "run").read_table("episodes")) < 6


def test_exploring_that_gives_up_fails_and_keeps_its_drive(tmp_path, monkeypatch):
    monkeypatch.setattr("srl_nav.navigation.explorer._MAX_CRASHES", 1)
    low = {"box": [0.2, 7.0], "at": [2.5, 0.0], "height": 0.08}
    world = world_of(square(4.0, obstacles=[low], start=[-3, -2, 0]))
    with pytest.raises(FitError, match="exploring gave up"):
        train(world, load_params("classical", overrides={"training.check_episodes": 0}), tmp_path / "run")
    run = Run.open(tmp_path / "run")
    assert (run.manifest["status"], run.has_model) == ("failed", False)
    assert len(run.load_arrays("drive")["scan"]) > run.manifest["steps"]
    assert run.read_table("episodes")[-1]["outcome"] == "gave_up"
    with pytest.raises(FitError, match="exploring gave up"):
        resume(run)


def test_driving_needs_no_tensorflow(default_run):
    script = "import srl_nav, sys; srl_nav.load_navigator(sys.argv[1]); sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, default_run.path], timeout=300).returncode == 0
