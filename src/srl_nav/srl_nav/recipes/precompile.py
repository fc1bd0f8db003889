"""Fills Numba's cache, which spares the first command most of a minute. `make` runs both parts at once.

Usage: python -m srl_nav.recipes.precompile driving|training
"""

import sys

import numpy as np

from srl_nav.mapping.map import Map
from srl_nav.params.schema import Params
from srl_nav.recipes.default import Default
from srl_nav.sensing.observation import PLACEHOLDER
from srl_nav.sensing.rays import rays_of_beams


def driving() -> None:
    """All that a robot on its own runs."""
    recipe = Default(Params())
    place = Map(
        recipe.params.robot.lidar, np.zeros((1, 3)), [rays_of_beams(PLACEHOLDER.scan, recipe.params.robot)]
    )
    recipe.agent(recipe.model_on(place)).warm_up()


def training() -> None:
    """The simulator and the mapping. A robot lacks their packages."""
    from srl_nav.evaluation.rollout import Trip
    from srl_nav.mapping.loop_closure import warm_up_loop_closure
    from srl_nav.mapping.slam import Slam
    from srl_nav.params.loading import override
    from srl_nav.sim.people import legs_of
    from srl_nav.sim.simulator import Simulator
    from srl_nav.sim.world import World, load_world

    room = load_world("obstacle", Params().robot.radius)
    world = World(room.layout.model_copy(update={"people": 1}), room.path, Params().robot.radius)
    for lidar in ("ideal", "lds02"):
        robot = Simulator(world, params := override(Params(), {"sim.lidar": lidar}))
        Trip(robot, world, params, (1.6, -1.3))
    slam = Slam(params.robot.lidar)
    for _ in range(5):
        robot.execute(0.0, 1.0)
        slam.add(robot.observe())
    slam.finish()
    legs_of(robot.people)
    warm_up_loop_closure(params.robot.lidar)


if __name__ == "__main__":
    {"driving": driving, "training": training}[sys.argv[1]]()
