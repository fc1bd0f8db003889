import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from rooms import TINY, train, train_briefly

import srl_nav
from srl_nav.errors import InputError
from srl_nav.params.loading import load_params
from srl_nav.sensing.observation import PLACEHOLDER, Observation
from srl_nav.sim.world import load_world

EXAMPLE = Path(__file__).parents[4] / "examples" / "my_plugins"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([*install, folder / "site", shutil.copytree(EXAMPLE, folder / "source")], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        yield __import__("my_plugins")


@pytest.fixture
def inverse_models(example, monkeypatch):
    """Each one that is run, with the weights that it first had."""
    first, loss = {}, example.TwoStepInverse.loss

    def noting(self, batch):
        result = loss(self, batch)
        if self not in first:
            first[self] = self.get_weights()
        return result

    monkeypatch.setattr(example.TwoStepInverse, "loss", noting)
    return first


def assert_trained(inverse_models):
    ((prior, before),) = inverse_models.items()
    assert len(before) == 4
    assert all(np.abs(new - old).max() > 1e-4 for new, old in zip(prior.get_weights(), before, strict=True))


def test_the_example_package_plugs_in_a_prior_an_encoder_and_a_reward(tmp_path, example):
    settings = {"representation.extra_priors": "spread", "representation.network": "lidar_mlp"}
    run = train_briefly(tmp_path / "run", **settings, **{"task.reward": "manhattan", "task.max_steps": 1})

    assert float(run.read_table("fits")[0]["extra_spread"]) > 0
    assert float(run.read_table("episodes")[0]["return"]) == pytest.approx(-0.5 * 1.4, abs=0.05)
    assert srl_nav.load_network(run.path).get_weights()[0].shape == (40, 64)


def test_a_prior_s_own_weights_are_trained_with_a_recurrent_plug_in(tmp_path, inverse_models):
    settings = {"representation.priors": "two_step_inverse*2", "representation.network": "lidar_gru"}
    run = train_briefly(tmp_path / "run", **settings)
    assert_trained(inverse_models)
    assert list(run.read_table("fits")[0]) == ["episode", "step", "two_step_inverse"]
    agent = srl_nav.load_agent(run.path)
    tracker = agent.new_tracker()
    first, between_steps, second = (
        tracker.update(PLACEHOLDER._replace(stamp=t)).state for t in (0, 0.2, 0.6)
    )
    assert np.array_equal(first, agent.encoder.states(Observation.stack([PLACEHOLDER]))[0])
    assert np.array_equal(between_steps, second)
    assert not np.allclose(first, second)


def test_priors_train_the_default_recipe_s_encoder(tmp_path, inverse_models):
    def fit(weight):
        extra = {
            "representation.extra_priors": "two_step_inverse,spread,reward",
            "representation.extra_weight": weight,
        }
        return train(load_world("small", 0.24), load_params(overrides=TINY | extra), tmp_path / str(weight))

    weighted = fit(0.1)
    assert_trained(inverse_models)
    assert float(weighted.read_table("fits")[0]["extra_spread"]) < float(
        fit(0.0).read_table("fits")[0]["extra_spread"]
    )


@pytest.mark.parametrize("key", ["representation.network", "representation.extra_priors", "task.reward"])
def test_a_name_that_no_package_registered_is_never_imported(tmp_path, key):
    with pytest.raises(InputError, match="no package installs it"):
        train_briefly(tmp_path / "run", **{key: "this:s"})
    assert "this" not in sys.modules
    assert not (tmp_path / "run").exists()
