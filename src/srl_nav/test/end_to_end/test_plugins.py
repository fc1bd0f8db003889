import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rooms import train_briefly

import srl_nav
from srl_nav.errors import InputError

EXAMPLE = Path(__file__).parents[4] / "examples" / "my_plugins"


def test_the_example_package_plugs_in_a_prior_an_encoder_and_a_reward(tmp_path, monkeypatch):
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([*install, tmp_path / "site", shutil.copytree(EXAMPLE, tmp_path / "source")], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    settings = {"representation.extra_priors": "spread", "representation.network": "lidar_mlp"}
    run = train_briefly(tmp_path / "run", **settings, **{"task.reward": "manhattan", "task.max_steps": 1})
    assert float(run.read_table("fits")[0]["extra_spread"]) > 0
    assert float(run.read_table("episodes")[0]["return"]) == pytest.approx(-0.5 * 1.4, abs=0.05)
    assert srl_nav.load_agent(run.path).encoder.network.get_weights()[0].shape == (40, 64)


@pytest.mark.parametrize("key", ["representation.network", "representation.extra_priors", "task.reward"])
def test_a_name_that_no_package_registered_is_never_imported(tmp_path, key):
    with pytest.raises(InputError, match="no package installs it"):
        train_briefly(tmp_path / "run", **{key: "this:s"})
    assert "this" not in sys.modules
    assert not (tmp_path / "run").exists()
