import numpy as np
import pytest

from srl_nav.geometry.poses import (
    arc,
    between,
    compose,
    from_frame,
    pose_to_state,
    state_to_pose,
    to_frame,
    wrap,
)


def as_matrix(pose):
    x, y, yaw = pose
    return np.array([[np.cos(yaw), -np.sin(yaw), x], [np.sin(yaw), np.cos(yaw), y], [0, 0, 1]])


def test_poses_compose_like_matrices_and_between_undoes_it():
    for first, second in np.random.default_rng(0).uniform(-3, 3, (100, 2, 3)):
        assert as_matrix(compose(first, second)) == pytest.approx(as_matrix(first) @ as_matrix(second))
        assert between(first, compose(first, second)) == pytest.approx(second)
        assert to_frame(first, from_frame(first, second[:2])) == pytest.approx(second[:2])
        assert state_to_pose(pose_to_state(first)) == pytest.approx(first, abs=1e-6)


def test_an_arc_is_the_limit_of_small_steps():
    for distance, turn in np.random.default_rng(1).uniform(-2, 2, (20, 2)):
        headings = (np.arange(10_000) + 0.5) / 10_000 * turn
        summed = distance * np.mean(np.cos(headings)), distance * np.mean(np.sin(headings)), turn
        assert arc(distance, turn) == pytest.approx(summed, abs=1e-6)
    assert arc(1.0, 0.0) == pytest.approx((1, 0, 0))
    assert wrap(3 * np.pi / 2) == pytest.approx(-np.pi / 2)
