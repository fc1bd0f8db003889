"""Compiles the planner and the controller before the robot moves, since that takes seconds."""

import numpy as np

from srl_nav.params.schema import Params
from srl_nav.planning.costmap import Costmap
from srl_nav.planning.obstacles import Obstacles
from srl_nav.planning.planner import Planner
from srl_nav.policy.follower import Follower
from srl_nav.sensing.observation import PLACEHOLDER
from srl_nav.sensing.rays import rays_of_beams


def warm_up_driving(params: Params, controller: Follower) -> None:
    costmap, obstacles, home = Costmap.open_ground(np.zeros((1, 2)), 0.2), Obstacles(), np.zeros(3)
    obstacles.see(home, rays_of_beams(2 * PLACEHOLDER.scan, params.robot), costmap)
    path = Planner(np.array([0.8, 0.0]), 0.0).update(costmap, home, obstacles.unmapped, 0.0)
    assert path
    controller.follow(path.guidance(home, obstacles.nearby, controller.radius), PLACEHOLDER.scan, 0.2)
