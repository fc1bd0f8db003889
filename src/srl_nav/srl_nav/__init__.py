"""A TurtleBot3 learns to navigate from its camera and lidar."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import gymnasium

from srl_nav.version import __version__ as __version__

if TYPE_CHECKING:
    import keras

    from srl_nav.navigation.agent import Agent
    from srl_nav.navigation.navigator import Navigator


gymnasium.register(
    "srl_nav/Navigation-v0",
    "srl_nav.sim.env:NavigationEnv",
    vector_entry_point="srl_nav.sim.vector_env:NavigationVectorEnv",
)
for _name in ("SimpleNavigation", "ExtendedNavigation", "SlotCars"):
    gymnasium.register(f"srl_nav/{_name}-v0", f"srl_nav.experiments.toy.envs:{_name}")


def load_agent(run: str | os.PathLike[str]) -> Agent:
    """Return the trained agent of a run folder."""
    # Imported here so that `import srl_nav` stays quick.
    from srl_nav.recipes import recipe_for
    from srl_nav.storage.run_folder import Run

    stored = Run.open(run)
    model = stored.load_model()
    return recipe_for(model.params, stored.load_annotations()).agent(model)


def load_navigator(run: str | os.PathLike[str] | None = None) -> Navigator:
    """Return a navigator on a run's map. With no run it has the lidar alone, and starts at (0, 0, 0)."""
    from srl_nav.recipes.navigators import navigator_of

    return navigator_of(None if run is None else load_agent(run))


def load_network(run: str | os.PathLike[str], part: str = "encoder") -> keras.Model:
    """Return the `encoder` or the `policy` of a run folder or a model file, as a Keras model."""
    from srl_nav.recipes.networks import keras_network
    from srl_nav.storage.run_folder import model_at

    return keras_network(model_at(os.fspath(run)), part)
