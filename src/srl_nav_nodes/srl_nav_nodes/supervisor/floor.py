"""Where goals may lie: by the map of the model that drives, and the run's keep-out zones as they are now."""

import numpy as np

from srl_nav.errors import InputError
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.params.schema import Params
from srl_nav.recipes import agent_of
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import annotations_at, model_at


class Floor:
    def __init__(self, run: str, params: Params) -> None:
        self._run, self._params = run, params
        self._use(model_at(run))

    def swap(self, content: bytes) -> None:
        self._use(Model.from_bytes(content, "the announced model"))

    def require_reachable(self, point: np.ndarray) -> None:
        self._agent.annotate(annotations_at(self._run))
        if refusal := self._agent.costmap.refusal(point):
            raise InputError(refusal)

    def _use(self, model: Model) -> None:
        agent = agent_of(model.driving_as(self._params))
        assert isinstance(agent, MapAgent)
        agent.annotate(annotations_at(self._run))
        _ = agent.costmap.floor  # now, so that the first goal is answered at once
        self._agent, self.model_id = agent, model.id
