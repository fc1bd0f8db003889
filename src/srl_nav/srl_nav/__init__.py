"""A TurtleBot3 learns to navigate from its camera and lidar."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from srl_nav.registration import register_with_gymnasium

if TYPE_CHECKING:
    from srl_nav.navigation.agent import Agent

__version__ = "0.1.0"

register_with_gymnasium()


def load_agent(run: str | os.PathLike[str]) -> Agent:
    """Return the trained agent of a run folder."""
    # Imported here so that `import srl_nav` does not start TensorFlow.
    from srl_nav.navigation.agent import Agent
    from srl_nav.storage.run_folder import Run

    return Agent.from_model(Run.open(run).load_model())
