"""Where goals may lie: by the map of the model that drives, and the run's keep-out zones as they are now."""

import numpy as np

from srl_nav.errors import InputError
from srl_nav.mapping.map import Map
from srl_nav.params.schema import Params
from srl_nav.planning.costmap import Costmap
from srl_nav.planning.keep_out import KeepOut
from srl_nav.policy.window import Build
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import annotations_at, model_at


class Floor:
    def __init__(self, run: str, params: Params) -> None:
        self._run, self._params = run, params
        self._use(model_at(run))

    def swap(self, content: bytes) -> None:
        self._use(Model.from_bytes(content, "the announced model"))

    def require_reachable(self, point: np.ndarray) -> None:
        if annotations_at(self._run).keep_out != self._zones:
            self._lay_zones()
        if refusal := self._costmap.refusal(point):
            raise InputError(refusal)

    def _use(self, model: Model) -> None:
        self._radius = Build.of(model.driving_as(self._params).params).radius
        with model.being_read():
            self._map = Map.from_arrays(model.arrays, model.params.robot.lidar)
        self._lay_zones()
        self.model_id = model.id

    def _lay_zones(self) -> None:
        self._zones = annotations_at(self._run).keep_out
        self._costmap = Costmap.of_map(self._map, self._radius, KeepOut(self._zones))
        _ = self._costmap.floor  # now, so that the first goal is answered at once
