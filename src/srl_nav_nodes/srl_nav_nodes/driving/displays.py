"""What RViz shows of the policy's mind: the map, the plan, live obstacles and keep-out zones."""

import array

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import MapMetaData, OccupancyGrid, Path
from sensor_msgs.msg import PointCloud2, PointField

from srl_nav.mapping.map_server import occupancy_values
from srl_nav.navigation.navigator import Navigator
from srl_nav.planning.costmap import NO_POINTS, Costmap
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import HOME_FRAME, header, pose_message

_FIELDS = [
    PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
    for index, name in enumerate("xyz")
]


class Displays:
    """Nothing is built for a topic that nobody reads."""

    def __init__(self, node: SrlNode) -> None:
        self._maps = node.publisher(OccupancyGrid, "map", qos.LATCHED)
        self._zones = node.publisher(PointCloud2, "keep_out", qos.LATCHED)
        self._plans = node.publisher(Path, "plan", qos.NEWEST)
        self._obstacles = node.publisher(PointCloud2, "obstacles", qos.NEWEST)
        self._shown: Costmap | None = None
        self._readers = 0

    def show_map(self, costmap: Costmap) -> None:
        readers, self._readers = (
            self._readers,
            self._maps.get_subscription_count() + self._zones.get_subscription_count(),
        )
        if self._readers > readers or (
            self._readers and costmap is not self._shown
        ):  # a reader may be volatile
            values, corner = occupancy_values(costmap.grid, costmap.surface, costmap.known)
            info = MapMetaData(resolution=costmap.grid.cell, origin=pose_message((*corner, 0.0)))
            info.height, info.width = values.shape
            data, self._shown = array.array("b", values.tobytes()), costmap
            self._maps.publish(OccupancyGrid(header=header(0, HOME_FRAME), info=info, data=data))
            self._zones.publish(_cloud(costmap.zones.edge))

    def show_drive(self, navigator: Navigator | None) -> None:
        if self._plans.get_subscription_count():
            points = navigator.path.points if navigator and navigator.path else NO_POINTS
            points, frame = points[::-1][:: 1 + len(points) // 60][::-1], header(0, HOME_FRAME)
            poses = [PoseStamped(header=frame, pose=pose_message((*point, 0.0))) for point in points]
            self._plans.publish(Path(header=frame, poses=poses))
        if self._obstacles.get_subscription_count():
            self.show_obstacles(navigator.obstacles if navigator else NO_POINTS)

    def show_obstacles(self, points: np.ndarray) -> None:
        self._obstacles.publish(_cloud(points))


def _cloud(points: np.ndarray) -> PointCloud2:
    cloud = PointCloud2(
        header=header(0, HOME_FRAME), height=1, width=len(points), fields=_FIELDS, is_dense=True
    )
    cloud.point_step, cloud.row_step = 12, 12 * len(points)
    cloud.data = array.array("B", np.pad(points, [(0, 0), (0, 1)]).astype("<f4").tobytes())
    return cloud
