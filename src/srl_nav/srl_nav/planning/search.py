"""Compiled searches on a grid of costs a metre. A cell of infinite cost cannot be entered."""

import heapq
import math

import numpy as np
from numba import njit

# With knight's moves, a path on the grid is at most 3% longer than a straight line.
_MOVES = np.array([(i, j) for i in range(-2, 3) for j in range(-2, 3) if math.gcd(i, j) == 1])
_LENGTHS = np.hypot(*_MOVES.T)
NOWHERE = (-1, -1)


@njit(cache=True)
def search(cost: np.ndarray, start: tuple[int, int], goal: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """A*, or Dijkstra to `NOWHERE`. Each cell's cost in cells, and the flat index of the one before it."""
    width, height = cost.shape
    total, before = np.full((width, height), np.inf, np.float32), np.full((width, height), -1, np.int32)
    done = np.zeros((width, height), np.bool_)
    total[start] = 0.0
    queue = [(0.0, start[0] * height + start[1])]
    while queue:
        node = heapq.heappop(queue)[1]
        i, j = divmod(node, height)
        if (i, j) == goal:
            break
        if done[i, j]:
            continue
        done[i, j] = True
        for move in range(len(_MOVES)):
            a, b = i + _MOVES[move, 0], j + _MOVES[move, 1]
            if 0 <= a < width and 0 <= b < height and not done[a, b]:
                way = total[i, j] + _LENGTHS[move] * cost[a, b]
                if way < total[a, b] - 1e-3:
                    total[a, b], before[a, b] = way, node
                    left = math.sqrt((goal[0] - a) ** 2 + (goal[1] - b) ** 2) if goal[0] >= 0 else 0.0
                    heapq.heappush(queue, (way + left, a * height + b))
    return total, before


@njit(cache=True)
def trace(before: np.ndarray, end: tuple[int, int]) -> np.ndarray:
    """The cells from a search's start to `end`."""
    cells: list = [end]
    while before[cells[-1]] >= 0:
        cells.append(divmod(np.int64(before[cells[-1]]), before.shape[1]))
    return np.array(cells)[::-1]
