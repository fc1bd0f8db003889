import json
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from rooms import STORED, resume, score, train, train_briefly

import srl_nav
from srl_nav.errors import FitError, InputError
from srl_nav.params.loading import load_params
from srl_nav.recipes import agent_of
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import load_world
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.training import loop
from srl_nav.training.learners.trainable import TrainableAgent


def test_a_small_task_is_really_learned(tmp_path):
    settings = {"representation.method": "ground_truth", "practice.enabled": False, "training.steps": 4500}
    params = load_params(overrides=settings | {"task.goal": "fixed", "training.check_episodes": 0})
    world = load_world("small", 0.24)
    untrained = score(TrainableAgent.blank(params), world, params, 50)["success"]
    trained = score(srl_nav.load_agent(train(world, params, tmp_path / "run").path), world, params, 50)
    assert untrained < 0.2 < 0.8 < trained["success"]


def test_a_seed_repeats_exactly(tmp_path):
    first, again = (
        train_briefly(tmp_path / "first"),
        train_briefly(tmp_path / "again", **{"training.check_episodes": 2}),
    )
    assert first.load_model().id == again.load_model().id  # so checks do not touch the learner either
    assert first.read_table("episodes") == again.read_table("episodes")
    assert train_briefly(tmp_path / "other", **{"training.seed": 1}).load_model().id != first.load_model().id


@pytest.mark.parametrize(
    ("settings", "encoder_learns"),
    [
        ({"representation.sensors": "camera", "representation.pairing": "action"}, True),
        ({"representation.sensors": "lidar", "task.action_mode": "setpoint", "task.reward": "bearing"}, True),
        ({"representation.stabilise": True, "policy.reencode": True, "policy.n_step": 3}, True),
        ({"representation.method": "end_to_end", "task.goal": "random"}, True),
        (
            {
                "representation.network": "recurrent",
                "representation.stabilise": True,
                "policy.reencode": True,
            },
            True,
        ),
        ({"representation.method": "pca"}, True),
        ({"representation.method": "autoencoder"}, True),
        ({"representation.method": "untrained"}, False),
    ],
)
def test_variants_train_and_a_saved_agent_acts_the_same(tmp_path, settings, encoder_learns):
    live, settings = [], settings | {"policy.average_episodes": 1}
    run = train_briefly(tmp_path / "run", on_step=lambda now: live.append(now.learner.agent), **settings)
    loaded, env = srl_nav.load_agent(run.path), NavigationEnv("small", run.load_params(), start="random")
    for seed in range(10):
        obs, _ = env.reset(seed=seed)
        assert loaded.encode(obs) == pytest.approx(live[0].encode(obs), abs=1e-4)  # NumPy against Keras
        assert np.array_equal(loaded.act(obs), live[0].act(obs))
    initial = TrainableAgent.blank(run.load_params()).to_model().arrays["encoder.out.kernel"]
    assert np.array_equal(initial, run.load_model().arrays["encoder.out.kernel"]) != encoder_learns


def test_the_saved_weights_are_a_running_average_over_episodes(tmp_path):
    biases = {}

    def note(training):
        biases.setdefault(len(training.episodes), training.learner.agent.to_model().arrays["q.out.bias"])

    settings = {"representation.method": "ground_truth", "policy.average_episodes": 2, "training.episodes": 3}
    saved = train_briefly(tmp_path / "run", on_step=note, **settings).load_model().arrays["q.out.bias"]
    assert saved == pytest.approx(biases[1] / 4 + biases[2] / 4 + biases[3] / 2)


def test_the_best_checked_model_is_kept_through_a_dip_and_a_resume(tmp_path, monkeypatch):
    scores, checked = iter([0.2, 0.9, 0.1, 0.3, 0.3]), []

    def check(model):
        checked.append(model.id)
        return {"success": next(scores)}

    def interrupt(training):
        if len(training.episodes) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "checker", lambda *_: check)
    settings = {"representation.method": "ground_truth", "training.check_every": 1, "training.save_every": 0}
    monkeypatch.setattr("srl_nav.training.bookkeeping._MAX_SHARE_SAVING", 1e9)
    with pytest.raises(KeyboardInterrupt):
        train_briefly(tmp_path / "run", on_step=interrupt, **settings)
    run = resume(Run.open(tmp_path / "run"))
    assert len(set(checked)) == 4
    assert run.load_model().id == checked[1]
    assert (run.manifest["kept_check"]["episode"], run.manifest["episodes"]) == (2, 4)


def test_a_run_can_move_and_holds_its_world(tmp_path, cli):
    run = train_briefly(tmp_path / "run", world="boxes")
    before = cli("eval", run.path, "--episodes", 3, "--json")
    moved = shutil.move(run.path, tmp_path / "ailleurs é")
    assert cli("eval", moved, "--episodes", 3, "--json", "--picture", tmp_path / "paths.png") == before
    assert set(json.loads(before)) == {"episodes", "success", "crash", "timeout", "spl"}
    assert np.array_equal(
        load_world(moved / "world.yaml", 0.24).scene.texels, load_world("boxes", 0.24).scene.texels
    )
    assert not any(str(tmp_path).encode() in file.read_bytes() for file in moved.rglob("*.*"))


def test_a_run_is_never_overwritten(tmp_path, cli):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        cli("train", "--out", tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


def test_an_interrupted_run_is_saved(tmp_path):
    def interrupt(training):
        if training.learner.steps == 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_briefly(tmp_path / "run", on_step=interrupt)
    run = Run.open(tmp_path / "run")
    assert (run.manifest["status"], run.manifest["steps"], run.has_model) == ("interrupted", 30, True)


def test_damaged_foreign_and_newer_files_are_refused(default_run, tmp_path):
    model = default_run.load_model()
    for content in (model.to_bytes()[:-100], b"", pickle.dumps(print)):
        with pytest.raises(InputError, match="damaged, or not a model"):
            Model.from_bytes(content, "model.npz")
    with pytest.raises(FitError, match="not finite"):
        Model(model.params, {"q.hidden0.kernel": np.array([np.nan])}).save(tmp_path / "model.npz")
    with pytest.raises(InputError, match="do not fit"):
        agent_of(Model(model.params, {**model.arrays, "q.hidden0.kernel": np.zeros(3)}))
    (tmp_path / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="99 is newer"):
        srl_nav.load_agent(tmp_path)


def test_pictures_are_drawn(default_run, tmp_path, cli):
    cli("world", "show", "realistic", "--out", tmp_path / "plan.png")
    cli(
        "eval",
        default_run.path,
        "--episodes",
        5,
        "--picture",
        tmp_path / "paths.png",
        "--animation",
        tmp_path / "tour.gif",
    )
    for name in ("plan.png", "paths.png"):
        assert np.array(Image.open(tmp_path / name)).std() > 10
    assert Image.open(tmp_path / "tour.gif").n_frames > 12


def test_driving_needs_no_tensorflow_and_the_library_leaves_the_environment_alone(default_run):
    program = f"""
import os, sys
before = dict(os.environ)
import srl_nav
srl_nav.load_navigator({str(default_run.path)!r})
srl_nav.load_agent({str(STORED / "thesis_v1")!r}).warm_up()
assert "tensorflow" not in sys.modules
import srl_nav.networks
assert not [name for name in os.environ.keys() - before.keys() if "THREADS" in name or "KERAS" in name]
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TF_", "KERAS"))}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
