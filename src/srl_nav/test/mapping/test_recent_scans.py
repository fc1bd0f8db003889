import numpy as np
import pytest
from srl_nav_rigs.drives import BIN, PARAMS, robot_at, room

from srl_nav.geometry.poses import from_frame
from srl_nav.mapping.recent_scans import SECTORS, add_scan, no_scans, sector_of
from srl_nav.params.loading import override
from srl_nav.sim.collision import clearances
from srl_nav.sim.people import legs_of

TABLE = [{"cylinder": 0.015, "at": [x, y]} for x in (-1.5, -1.0) for y in (1.0, 1.5)]


def test_a_sector_is_that_of_the_true_angle():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 2000)
    sectors = np.array([sector_of(3 * np.cos(angle), 3 * np.sin(angle)) for angle in angles])
    assert np.abs(sectors + 0.5 - angles * SECTORS / (2 * np.pi)).max() < 0.6


@pytest.mark.parametrize("lidar", ["lds01", "lds02", "lds03"])
def test_walkers_are_marked_and_furniture_is_not(lidar):
    params = override(PARAMS, {"sim.lidar": lidar})
    robot, recent = robot_at(room(BIN, *TABLE, people=2), (0, -0.3, 0), 0, params), no_scans()
    marked, gaps = [], []
    for _ in range(150):
        robot.drive(0.04, 0.4, params.sim.scan_period)
        seen = robot.observe()
        moving = add_scan(recent, seen.odom.astype(float), seen.rays, robot.time).moving
        marked.append(len(moving) > 0)
        gaps += clearances(legs_of(robot.people), from_frame(robot.pose, moving)).tolist()
    assert np.mean(marked) > 0.6
    assert np.mean(np.array(gaps) < 0.3) > 0.98
