"""Where the robot could stand but has not yet had a close look."""

import cv2
import numpy as np

from srl_nav.planning.costmap import Costmap

_SMALLEST = 12  # cells; less is a sliver between beams


def frontiers(costmap: Costmap, inspected: np.ndarray, sight: float) -> np.ndarray:
    """A mask of cells. Further than `sight` from any surface, a scan would not tell the pose."""
    fits = (costmap.clearance > costmap.radius) & (costmap.clearance < sight)
    _, patches, sizes, _ = cv2.connectedComponentsWithStats((fits & ~inspected).astype(np.uint8))
    unseen = (sizes[:, cv2.CC_STAT_AREA] >= _SMALLEST)[patches] & (patches > 0)
    return fits & inspected & (cv2.dilate(unseen.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0)


def best_frontier(
    costmap: Costmap, edge: np.ndarray, total: np.ndarray, pose: np.ndarray
) -> np.ndarray | None:
    """The nearest that a search has reached. One behind the robot counts as further, against dithering."""
    cells = np.argwhere(edge & np.isfinite(total))
    if not len(cells):
        return None
    points = costmap.grid.centre(cells)
    bearings = np.arctan2(points[:, 1] - pose[1], points[:, 0] - pose[0]) - pose[2]
    return points[np.argmin(total[tuple(cells.T)] * costmap.grid.cell - 0.5 * np.cos(bearings))]
