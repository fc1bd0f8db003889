import shutil
import subprocess

import numpy as np
import pytest
from rooms import BRIEF, COMMAND, TINY, as_options, resume, train, train_briefly
from srl_nav_rigs.worlds import square
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from srl_nav.errors import FitError, InputError
from srl_nav.params.loading import load_params
from srl_nav.sim.world import load_world
from srl_nav.storage.run_folder import Run
from srl_nav.yaml_file import to_yaml

OFTEN = {
    "training.save_every": 0,
    "representation.stabilise": True,
    "policy.buffer": 20,
    "representation.buffer": 20,
}


class Killed(BaseException):
    """Nothing catches it, so the run is left as a kill would leave it."""


def kill_at(step):
    def on_step(training):
        if training.learner.steps == step:
            training.save() if training.learner.saves_mid_episode else None
            raise Killed

    return on_step


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train_briefly(tmp_path_factory.mktemp("runs") / "unbroken", **OFTEN)


@pytest.fixture(scope="module")
def killed_once(tmp_path_factory):
    """With two checkpoints: the second follows the first encoder update."""
    out = tmp_path_factory.mktemp("runs") / "killed"
    with pytest.raises(Killed):
        train_briefly(out, on_step=kill_at(40), **OFTEN)
    return out


@pytest.fixture
def killed(killed_once, tmp_path):
    return Run.open(shutil.copytree(killed_once, tmp_path / "run"))


def test_a_killed_run_ends_as_an_unbroken_one(unbroken, killed, cli):
    cli("train", "--out", killed.path, "--resume")
    assert killed.load_model().id == unbroken.load_model().id
    assert [killed.read_table(name) for name in ("episodes", "fits")] == [
        unbroken.read_table(name) for name in ("episodes", "fits")
    ]
    assert not list(killed.path.glob("checkpoint*"))
    assert "Saved" in cli("train", "--out", killed.path, "--resume")


def test_a_drive_killed_between_two_fits_ends_as_an_unbroken_one(tmp_path):
    settings = TINY | {
        "training.steps": 140,
        "motion.refit_every": 100,
        "sim.randomise": "light,background,wheels,delay",
    }
    world, params = load_world("small", 0.24), load_params(overrides=settings)
    with pytest.raises(Killed):
        train(world, params, tmp_path / "killed", kill_at(120))
    resumed, whole = resume(Run.open(tmp_path / "killed")), train(world, params, tmp_path / "whole")
    assert resumed.load_model().id == whole.load_model().id


def test_a_damaged_checkpoint_is_named_and_the_one_before_serves(unbroken, killed):
    newest, said = killed.path / "checkpoint.npz", []
    content = bytearray(newest.read_bytes())
    content[len(content) // 2] ^= 1
    newest.write_bytes(content)
    assert resume(killed, say=said.append).load_model().id == unbroken.load_model().id
    assert "checkpoint.npz is damaged" in said[0]


def test_with_no_whole_checkpoint_nothing_is_overwritten(killed):
    before = killed.load_model().id
    for file in killed.path.glob("checkpoint*"):
        file.write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        resume(killed)
    assert killed.load_model().id == before


def test_a_full_disk_is_named_and_the_run_goes_on_later(unbroken, killed):
    command = ["prlimit", "--fsize=500000", *COMMAND, "train", "--out", killed.path, "--resume"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert said.endswith("checkpoint.npz: cannot be written: File too large\n")
    assert "Traceback" not in said
    assert not list(killed.path.glob(".*"))
    assert resume(killed).load_model().id == unbroken.load_model().id


def test_a_loss_that_is_not_finite_keeps_the_last_model(killed):
    def spoil(training):
        training.learner.dqn.optimiser.learning_rate.assign(np.inf)

    before = killed.load_model().id
    with pytest.raises(FitError, match="not finite"):
        resume(killed, spoil)
    assert killed.load_model().id == before


def test_a_run_has_one_trainer_and_keeps_its_parameters(killed, cli):
    with killed.locked(), pytest.raises(InputError, match="another process"):
        cli("train", "--out", killed.path, "--resume")
    with pytest.raises(InputError, match=r"began with training\.seed=0, not 5"):
        cli("train", "--out", killed.path, "--resume", "--seed", 5)
    with pytest.raises(InputError, match="not a run folder"):
        cli("train", "--out", killed.path / "mistyped", "--resume")


def test_curves_reach_tensorboard(unbroken):
    events = EventAccumulator(str(unbroken.path / "tensorboard")).Reload()
    assert [event.step for event in events.Tensors("episode/return")] == [12, 24, 36, 48]
    assert len(events.Tensors("fit/causality")) == 2


@pytest.mark.parametrize("frozen", [True, False])
def test_transfer_to_another_world_starts_from_the_run(unbroken, tmp_path, cli, frozen):
    freeze = ["--freeze-encoder"] * frozen
    cli("train", "--from", unbroken.path, "--world", "large", "--out", tmp_path / "run", *freeze)
    old, new = unbroken.load_model(), Run.open(tmp_path / "run").load_model()
    assert np.array_equal(old.arrays["encoder.out.kernel"], new.arrays["encoder.out.kernel"]) == frozen
    assert 0 < np.abs(old.arrays["q.hidden1.kernel"] - new.arrays["q.hidden1.kernel"]).max() < 0.1
    assert new.params.task.reward_scale == 0


def test_a_frozen_pose_encoder_serves_its_own_room_alone(default_run, tmp_path, cli):
    options = ["--from", default_run.path, "--freeze-encoder", "--steps", 100]
    cli("train", *options, "--out", tmp_path / "same")
    assert (
        Run.open(tmp_path / "same").load_model().encoder_only().id
        == default_run.load_model().encoder_only().id
    )
    (tmp_path / "other.yaml").write_text(to_yaml(square(1.6)))
    with pytest.raises(InputError, match="another room"):
        cli("train", *options, "--world", tmp_path / "other.yaml", "--out", tmp_path / "other")
    with pytest.raises(InputError, match="needs --from"):
        cli("train", "--freeze-encoder", "--out", tmp_path / "never")
    with pytest.raises(InputError, match="method=motion"):
        cli(
            "train",
            "--from",
            default_run.path,
            "--params",
            "thesis",
            *as_options(BRIEF),
            "--out",
            tmp_path / "never",
        )
