import os

import pytest

# Before rclpy is imported: stay on loopback, in a domain of our own, with Humble's strict field checks.
os.environ |= {"ROS_DOMAIN_ID": str(20 + os.getpid() % 80), "ROS_PYTHON_CHECK_FIELDS": "1"}
os.environ.pop("TURTLEBOT3_MODEL", None)
# These settings force shared memory on the nodes, so a network that has only loopback does without them.
if not os.environ.get("SRL_NAV_TEST_ISOLATED"):
    os.environ |= {"ROS_LOCALHOST_ONLY": "1", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}

from graph import Graph

from srl_nav.params.loading import load_params
from srl_nav.sim.world import load_world

QUICK = {
    "training.check_episodes": 0,
    "motion.batches": 400,
}


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory):
    """A default agent for `small`, from the CLI's own loop."""
    from srl_nav.recipes import recipe_for
    from srl_nav.training.loop import train

    params = load_params("default", overrides=QUICK)
    return train(
        load_world("small", params.robot.radius),
        recipe_for(params),
        tmp_path_factory.mktemp("runs") / "small",
    )


@pytest.fixture
def graph(tmp_path):
    with Graph(tmp_path) as running:
        yield running
