"""Compiles the planner and the controller before the robot moves, since that takes seconds."""

import numpy as np

from srl_nav.mapping.recent_scans import add_scan, no_scans
from srl_nav.params.schema import Params
from srl_nav.planning.costmap import Costmap
from srl_nav.planning.obstacles import Obstacles, Present
from srl_nav.planning.planner import Planner
from srl_nav.policy.follower import Follower
from srl_nav.sensing.observation import PLACEHOLDER
from srl_nav.sensing.rays import rays_of_beams


def warm_up_driving(params: Params, controller: Follower) -> None:
    costmap, home = Costmap.open_ground(np.zeros((1, 2)), 0.2), np.zeros(3)
    around = add_scan(no_scans(), home, rays_of_beams(2 * PLACEHOLDER.scan, params.robot), 0.0)
    obstacles, planner = Obstacles(costmap), Planner(np.array([0.8, 0.0]), 0.0)
    obstacles.see(home, around, 0.0)
    planner.update(costmap, home, obstacles.present, 0.0)
    thing = np.array([[0.4, 0.0]])
    path = planner.update(costmap, home, Present.of(thing).with_low_things(thing, thing, thing), 2.0)
    assert path
    controller.follow(path, home, around, 0.2)
    controller.turn(0.0, 0.2)
