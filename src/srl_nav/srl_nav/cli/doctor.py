"""`srl-nav doctor`."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from srl_nav.cli.options import NamespaceOption
from srl_nav.cli.ros import NO_WORKSPACE, has_workspace, run_in_workspace
from srl_nav.errors import SimulatorError

# In a process of its own, since a TensorFlow that does not suit the machine crashes on import.
_IMPORTS = """
import srl_nav.recipes.default, srl_nav.training.loop, srl_nav.bags.bag
from srl_nav.networks import tf
print(f"TensorFlow {tf.__version__} sees {len(tf.config.list_physical_devices('GPU'))} GPUs")
"""


def doctor(
    run: Annotated[Path | None, typer.Option(help="A run to compare the robot's sensors with.")] = None,
    namespace: NamespaceOption = "",
    robot: Annotated[bool, typer.Option("--robot", help="On the robot, which needs no TensorFlow.")] = False,
) -> None:
    """Check this install and any running graph, and say how to mend each fault."""
    from srl_nav.storage.run_folder import Run

    if run:
        Run.open(run).load_model()
    findings = list(_install(robot))
    print(*findings, sep="\n", flush=True)
    status = (
        run_in_workspace("doctor", namespace, str(run.resolve()) if run else "") if has_workspace() else 0
    )
    raise typer.Exit(int(bool(status) or any(line.startswith("FAULT") for line in findings)))


def _install(robot: bool) -> Iterator[str]:
    import numpy as np

    from srl_nav.sim.gazebo.install import find_gazebo, require_program

    if os.environ.get("ROS_DISTRO") == "humble" and int(np.__version__.split(".")[0]) > 1:
        yield f"FAULT Humble's cv_bridge needs NumPy 1.x, not {np.__version__}. Run `pip install 'numpy<2'`"
    if not has_workspace():
        yield f"note  The ROS nodes are not available, so no graph is checked. To get them, {NO_WORKSPACE}"
    if robot:
        return
    tried = subprocess.run([sys.executable, "-c", _IMPORTS], capture_output=True, text=True)
    if tried.returncode:
        cause = tried.stderr.strip().rpartition("\n")[2] or f"signal {-tried.returncode}"
        yield f"FAULT The learning library does not load: {cause}. Remove .venv and run `make setup`"
    else:
        yield f"ok    {tried.stdout.strip()}"
    try:
        prefix = find_gazebo()
        require_program("Xvfb", "xvfb")
        yield f"ok    Gazebo Fortress is in {prefix}"
    except SimulatorError as error:
        yield f"note  {error}. Only --sim gazebo needs it"
