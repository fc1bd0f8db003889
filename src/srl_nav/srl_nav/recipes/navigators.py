"""A navigator for a program of the user's own."""

from functools import partial

from srl_nav.errors import InputError
from srl_nav.localization.unmapped import ScanOdometry
from srl_nav.navigation.agent import Agent
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.navigation.navigator import Navigator
from srl_nav.navigation.warm_up import warm_up_driving
from srl_nav.params.schema import Params
from srl_nav.recipes import recipe_for
from srl_nav.recipes.classical import Classical
from srl_nav.storage.model import Model


def unmapped_navigator(params: Params) -> Navigator:
    recipe = recipe_for(params)
    assert isinstance(recipe, Classical)
    new_controller = recipe.controller(Model(params, recipe.driving_network(None)))
    assert new_controller
    warm_up_driving(params, new_controller())
    (new_watch := recipe.floor_watch({}))().warm_up()
    return Navigator(params, partial(ScanOdometry, params.robot), new_controller(), None, new_watch=new_watch)


def navigator_of(agent: Agent | None) -> Navigator:
    if agent is None:
        return unmapped_navigator(Params())
    if not isinstance(agent, MapAgent) or agent.params.sees_true_pose:
        method = agent.params.representation.method
        raise InputError(f"a navigator needs a run of default or classical; this one's method is {method}")
    agent.warm_up()
    return agent.new_pilot()
