"""Bundle adjustment: moves all keyframes at once, until each short piece of wall is as thin as it can be.

The pose graph keeps only a summary of each match. Over 20 m that leaves a bend of several centimetres.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from srl_nav.geometry.poses import from_frame
from srl_nav.sensing.rays import echoes

_PIECE = 0.5  # m
_NOISE = 0.012  # m, and as much again for each metre: an LDS-01's
_FEWEST_ECHOES = 20
_ROUNDS = 3
_MAX_ECHOES = 400_000
_EDGE_SIGMAS = np.array([0.02, 0.02, 0.02])  # loose: they only hold what the walls leave free
_FIXED = 1e6


def refined(poses: np.ndarray, scans: Sequence[np.ndarray], edges: np.ndarray) -> np.ndarray:
    """The first pose stays. `edges` holds pairs of keyframes, whose motion is kept where the walls allow."""
    seen = [echoes(rays)[key % 2 :: 2 if key else 1] for key, rays in enumerate(scans)]
    stride = 1 + sum(map(len, seen)) // _MAX_ECHOES
    seen = [points[key % stride :: stride if key else 1] for key, points in enumerate(seen)]
    owners, points = np.repeat(np.arange(len(seen)), [len(each) for each in seen]), np.concatenate(seen)
    for number in range(_ROUNDS):
        walls, errors = _wall_equations(poses, owners, points, number / _ROUNDS)
        links = _edge_equations(poses, edges, walls.shape[1])
        system = walls.T @ walls + links.T @ links + 1e-3 * sparse.identity(walls.shape[1])
        solver = splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options={"SymmetricMode": True})
        poses = poses - solver.solve(walls.T @ errors)[: poses.size].reshape(-1, 3)
    return poses.round(6)


def _wall_equations(
    poses: np.ndarray, owners: np.ndarray, points: np.ndarray, shift: float
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Each echo's distance from its piece's line, and how that changes with its pose and with the line."""
    placed, sigma = from_frame(poses[owners], points), _NOISE * (1 + np.hypot(*points.T))
    arms, cells = placed - poses[owners, :2], np.floor(placed / _PIECE + shift) @ (1e6, 1.0)
    normals = _lines(np.unique(cells, return_inverse=True)[1], placed, sigma)[1]
    sides = (normals * arms).sum(axis=1) > 0  # a thin wall's two faces are two pieces
    pieces = np.unique(2 * cells + sides, return_inverse=True)[1]
    offsets, normals = _lines(pieces, placed, sigma)
    errors, along = (
        (offsets * normals).sum(axis=1) / sigma,
        offsets[:, 1] * normals[:, 0] - offsets[:, 0] * normals[:, 1],
    )
    counts = np.bincount(pieces)
    thin, long = np.bincount(pieces, errors**2) < counts, np.bincount(pieces, along**2) > 0.05**2 * counts
    kept = (thin & long & (counts >= _FEWEST_ECHOES))[pieces]
    turning = arms[:, 0] * normals[:, 1] - arms[:, 1] * normals[:, 0]
    robust = 1 / np.sqrt(1 + (errors / 2) ** 2)
    slopes = np.column_stack([normals, turning, np.ones(len(along)), along]) * (robust / sigma)[:, None]
    columns = np.column_stack(
        [3 * owners[:, None] + np.arange(3), poses.size + 2 * pieces[:, None] + np.arange(2)]
    )
    shape = int(kept.sum()), poses.size + 2 * len(counts)
    matrix = sparse.csr_matrix(
        (slopes[kept].ravel(), columns[kept].ravel(), 5 * np.arange(shape[0] + 1)), shape
    )
    return matrix, (robust * errors)[kept]


def _lines(pieces: np.ndarray, points: np.ndarray, sigma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, its offset from the middle of its piece, and that piece's normal."""

    def mean(values: np.ndarray) -> np.ndarray:
        return (np.bincount(pieces, values / sigma**2) / np.bincount(pieces, 1 / sigma**2))[pieces]

    x, y = points[:, 0] - mean(points[:, 0]), points[:, 1] - mean(points[:, 1])
    angle = np.arctan2(2 * mean(x * y), mean(x * x - y * y)) / 2
    return np.column_stack([x, y]), np.column_stack([-np.sin(angle), np.cos(angle)])


def _edge_equations(poses: np.ndarray, edges: np.ndarray, unknowns: int) -> sparse.csr_matrix:
    first, second = np.reshape(edges, (-1, 2)).astype(int).T
    (dx, dy, _), rows = (poses[second] - poses[first]).T, 3 * np.arange(len(first)) + 3
    entries = [(np.arange(3), np.arange(3), np.full(3, _FIXED))]
    for axis, weight in enumerate(1 / _EDGE_SIGMAS):
        entries += [
            (rows + axis, 3 * keys + axis, np.full(len(keys), sign * weight))
            for keys, sign in ((second, 1), (first, -1))
        ]
    entries += [(rows, 3 * first + 2, dy / _EDGE_SIGMAS[0]), (rows + 1, 3 * first + 2, -dx / _EDGE_SIGMAS[1])]
    at_rows, at_columns, values = map(np.concatenate, zip(*entries, strict=True))
    return sparse.csr_matrix((values, (at_rows, at_columns)), (3 * len(first) + 3, unknowns))
