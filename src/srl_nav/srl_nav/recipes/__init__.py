"""The only place where parts are wired together. A recipe is chosen once, from the parameters."""

from importlib import import_module
from typing import TYPE_CHECKING

from srl_nav.params.schema import Params
from srl_nav.storage.annotations import NO_ANNOTATIONS, Annotations

if TYPE_CHECKING:
    from srl_nav.navigation.agent import Agent
    from srl_nav.storage.model import Model
    from srl_nav.training.recipe import Recipe


def recipe_for(params: Params, annotations: Annotations = NO_ANNOTATIONS) -> "Recipe":
    """Only that recipe's parts are imported."""
    return getattr(import_module(f"{__name__}.{params.recipe}"), params.recipe.title())(params, annotations)


def agent_of(model: "Model", spare: "Agent | None" = None) -> "Agent":
    return recipe_for(model.params).agent(model, spare)
