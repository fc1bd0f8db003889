import math

import numpy as np
import pytest
from srl_nav_rigs.drives import PARAMS, robot_at, room

from srl_nav.geometry.poses import from_frame
from srl_nav.sensing.rays import MAX_RAYS, echoes, whole_scan
from srl_nav.sensing.scan import RawScan


def rays(ranges, **fields):
    return whole_scan(
        RawScan(np.array(ranges), 0.0, math.tau / len(ranges), 12.0)._replace(**fields), PARAMS.robot
    )


def test_each_direction_is_a_hit_clear_or_unknown():
    ranges = np.full(360, 9.0)
    ranges[10:13], ranges[20], ranges[100:160], ranges[200], ranges[300] = np.nan, np.inf, 0.0, -np.inf, 12.0
    found = rays(ranges)
    assert (len(echoes(found)), len(found)) == (360 - 66, 360 - 4)
    assert found[0] == pytest.approx((9 - 0.064, 0, 1))
    assert np.hypot(*found[found[:, 2] == 0, :2].T).max() < 2.1


def test_a_dense_scan_is_thinned_but_keeps_a_leg_that_one_beam_saw():
    ranges = np.full(3000, 4.0)
    ranges[1234] = 1.0
    assert len(rays(ranges)) == MAX_RAYS
    assert np.hypot(*echoes(rays(ranges)).T).min() < 1.1


@pytest.mark.parametrize("command", [(0.0, 1.5), (0.15, -0.7)])
def test_a_sweep_is_straightened(command):
    def off_the_walls(found):
        return np.percentile(np.abs(np.abs(from_frame(robot.pose, echoes(found))).max(axis=1) - 2), 90)

    robot = robot_at(room(), (0.3, -0.2, 0.4))
    robot.drive(*command, 0.6)
    assert (
        off_the_walls(robot.observe().rays)
        < 0.04
        < 0.05
        < off_the_walls(whole_scan(robot.sensed[1], PARAMS.robot))
    )
