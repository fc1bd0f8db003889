import pytest
from rooms import QUICK, train
from typer.testing import CliRunner

from srl_nav.cli.app import app
from srl_nav.params.loading import load_params
from srl_nav.process import configure_process
from srl_nav.sim.world import load_world

configure_process()


@pytest.fixture(scope="session")
def default_run(tmp_path_factory):
    params = load_params("default", overrides=QUICK)
    return train(load_world("small", params.robot.radius), params, tmp_path_factory.mktemp("runs") / "small")


@pytest.fixture
def cli():
    """Runs a command in this process and returns its output. Its errors are raised."""

    def run(*arguments):
        result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
