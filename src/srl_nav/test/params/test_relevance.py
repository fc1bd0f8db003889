import shutil

import gymnasium
import pytest
from rooms import STORED

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, params_to_yaml, to_flat
from srl_nav.params.relevance import Use, require_file_read, unread_because
from srl_nav.params.schema import Params
from srl_nav.training.request import Request

THESIS = ("--params", "thesis")


@pytest.mark.parametrize(
    ("setting", "command"),
    [
        ("policy.learning_rate=0.1", ("train",)),
        ("policy.gamma=0.97", ("train",)),
        ("representation.network=lidar_mlp", ("train",)),
        ("task.reward=bearing", ("train",)),
        ("practice.updates=5", ("train",)),
        ("guard.margin=0.1", ("train",)),
        ("representation.extra_priors=inverse", ("train", "--params", "classical")),
        ("representation.extra_priors=inverse", ("train", "--params", "burger")),
        ("sim.randomise=light", ("train", "--sim", "gazebo")),
        ("sim.gyro_drift=0.01", ("train",)),
        ("navigation.patience=5", ("train", *THESIS)),
        ("representation.causality_weight=1", ("train", *THESIS, "--set", "representation.priors=vae")),
        ("representation.priors=vae", ("train", *THESIS, "--set", "representation.method=pca")),
        ("policy.epsilon=0.1", ("collect", *THESIS)),
        ("training.steps=5", ("fit-encoder", "bag")),
        ("policy.gamma=0.5", ("train-policy",)),
        ("policy.epsilon=0.5", ("compare", "vae")),
        ("representation.pairing=action", ("compare", "vae")),
    ],
)
def test_a_setting_that_nothing_reads_is_refused_by_name(tmp_path, cli, setting, command):
    with pytest.raises(InputError, match=f"{setting.partition('=')[0]}: it is not read by"):
        cli(*command, "--set", setting, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_every_key_is_read_by_something():
    recipes = [
        load_params(name, None, more)
        for name, more in (
            ("default", {"sim.heading": "gyro", "representation.extra_priors": "inverse"}),
            ("thesis", {}),
        )
    ]
    for key in to_flat(Params()):
        readers = [(params, use, sim) for params in recipes for use in Use for sim in ("builtin", "none")]
        assert not all(unread_because(key, *reader) for reader in readers), key


def test_a_file_is_judged_by_its_recipe_and_a_run_s_own_is_taken_whole(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("/**:\n  ros__parameters:\n    guard: {margin: 0.1}\n    policy: {gamma: 0.5}\n")
    with pytest.raises(InputError, match=r"mine\.yaml: policy\.gamma: it is not read by the default recipe"):
        Request("small", str(file)).new_run(tmp_path / "run", None)
    Request("small", str(file), {"representation.method": "priors"}).new_run(tmp_path / "run", None)

    file.write_text(
        params_to_yaml(params := load_params("thesis", "small", {"representation.method": "pca"}))
    )
    require_file_read(file, params)
    run = shutil.copytree(STORED / "default_v1", tmp_path / "old")
    assert (
        Request("small", str(run / "params.yaml")).new_run(tmp_path / "run", None).params.practice.updates
        == 1500
    )


def test_gymnasium_takes_a_dict():
    env = gymnasium.make("srl_nav/Navigation-v0", params={"task": {"max_steps": 1}, "sim.light": 0.0})
    assert env.reset(seed=0)[0]["image"].max() < 20
    assert env.step((0, 0))[3]
    for params, cause in (({"sim.ligth": 1}, "did you mean light"), ({"policy.gamma": 0.5}, "not read by")):
        with pytest.raises(InputError, match=cause):
            gymnasium.make("srl_nav/Navigation-v0", params=params)
