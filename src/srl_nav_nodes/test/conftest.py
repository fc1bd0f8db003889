import fcntl
import os

import pytest
import srl_nav_rigs.loopback  # noqa: F401

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as on Humble; it is read when a message is imported

from srl_nav_rigs.graph import Graph

from srl_nav.params.loading import load_params
from srl_nav.process import configure_process
from srl_nav.recipes import recipe_for
from srl_nav.sim.world import load_world
from srl_nav.storage.run_folder import Run
from srl_nav.training.loop import train

configure_process()

QUICK = {
    "training.check_episodes": 0,
    "motion.batches": 400,
}


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory):
    """A default agent for `small`, from the CLI's own loop. Workers that run side by side share it."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    with (shared / "small.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "small").exists():
            params = load_params("default", overrides=QUICK)
            train(load_world("small", params.robot.radius), recipe_for(params), shared / "small")
    return Run.open(shared / "small")


@pytest.fixture
def graph(tmp_path):
    with Graph(tmp_path) as running:
        yield running
