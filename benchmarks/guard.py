"""10,000 steps of random and full-speed commands through the guard. Usage: python benchmarks/guard.py"""

import sys
from pathlib import Path

from results import keep

sys.path.insert(0, str(Path(__file__).parents[1] / "src" / "srl_nav" / "test"))

from guarded import drive_wildly

from srl_nav.params.loading import load_params
from srl_nav.sim.generated import generate_room
from srl_nav.sim.world import load_world

if __name__ == "__main__":
    for world, lidar in ((load_world("obstacle", 0.24), "lds01"), (generate_room(0), "lds02")):
        robot, least = drive_wildly(world, load_params(overrides={"sim.lidar": lidar}), 10_000, seed=1)
        facts = {
            "crashed": robot.crashed,
            "metres": round(robot.travelled),
            "least_clearance": round(least, 3),
        }
        keep("guard", world=world.path.stem, lidar=lidar, **facts)
