"""The only place where parts are wired together. A recipe is chosen once, from the parameters."""

from importlib import import_module
from typing import TYPE_CHECKING

from srl_nav.params.schema import Params

if TYPE_CHECKING:
    from srl_nav.navigation.agent import Agent
    from srl_nav.storage.model import Model
    from srl_nav.training.recipe import Recipe


def recipe_for(params: Params) -> "Recipe":
    """Only that recipe's parts are imported, as the thesis's need TensorFlow even to drive."""
    return getattr(import_module(f"{__name__}.{params.recipe}"), params.recipe.title())(params)


def agent_of(model: "Model", spare: "Agent | None" = None) -> "Agent":
    return recipe_for(model.params).agent(model, spare)
