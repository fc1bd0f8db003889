"""The learner node in drive mode: it vets a new model off the driving path, then announces it."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future as Work
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from rclpy.task import Future
from srl_nav_interfaces.msg import Observation as ObservationMsg
from srl_nav_interfaces.msg import Step
from srl_nav_interfaces.srv import LoadModel

from srl_nav.errors import InputError, SrlNavError
from srl_nav.recipes import recipe_for
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.ros_fields import observation_of
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import model_at
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode

_RECENT = 200
_TAKEOVER_LIMIT = 60.0  # s


class Swapper:
    def __init__(
        self, node: SrlNode, topic: str, current: Callable[[], Model], announce: Callable[[Model], None]
    ) -> None:
        self._node, self._current, self._announce = node, current, announce
        self._recent: deque[Observation] = deque(maxlen=_RECENT)
        self._earlier: list[Model] = []
        self._first_steps: dict[str, int] = {}
        self._worker = ThreadPoolExecutor(1)
        self._waiting: tuple[Callable[[], bool], Future] | None = None
        node.subscribe(ObservationMsg, topic, self._on_observation, qos.BEST_EFFORT)
        node.subscribe(Step, "step", self._on_step, qos.RELIABLE)
        node.every(0.25, self._poll)

    def stop(self) -> None:
        if self._waiting:
            self._waiting[1].set_result(None)

    def close(self) -> None:
        self._worker.shutdown()

    async def swap(self, request: LoadModel.Request, response: LoadModel.Response) -> None:
        """Fills in the response once the model drives, or raises the reason why it will not."""
        if self._waiting:
            raise InputError("another swap is under way")
        before = self._current()
        if request.undo and not self._earlier:
            raise InputError("there is no swap to undo")
        model, found = (
            (self._earlier[-1], "undone") if request.undo else await self._vet(before, request.path)
        )
        self._announce(model)
        deadline = time.monotonic() + _TAKEOVER_LIMIT
        await self._until(lambda: model.id in self._first_steps or time.monotonic() > deadline)
        if model.id not in self._first_steps:
            self._announce(before)
            raise SrlNavError("the encoder, policy and supervisor did not take it over; are they active?")
        self._earlier = self._earlier[:-1] if request.undo else [*self._earlier[-9:], before]
        response.message, response.model_id, response.step = found, model.id, self._first_steps[model.id]

    async def _vet(self, current: Model, path: str) -> tuple[Model, str]:
        if not self._recent:
            raise InputError("no observation has come in to check it on")
        recent = list(self._recent)
        work: Work = self._worker.submit(
            lambda: recipe_for(current.params).vet(current, model_at(path), recent)
        )
        await self._until(work.done)
        if not self._node.active:
            raise SrlNavError("the learner was deactivated")
        return work.result()

    async def _until(self, condition: Callable[[], bool]) -> None:
        self._waiting = condition, Future()
        await self._waiting[1]
        self._waiting = None

    def _poll(self) -> None:
        if self._waiting and not self._waiting[1].done() and self._waiting[0]():
            self._waiting[1].set_result(None)

    def _on_observation(self, message: ObservationMsg) -> None:
        # A robot that stands still would fill the list with one view.
        if not self._recent or np.abs(message.odom - self._recent[-1].odom).max() > 0.05:
            self._recent.append(observation_of(message))

    def _on_step(self, step: Step) -> None:
        if step.model_id not in self._first_steps:
            self._first_steps = {step.model_id: step.step}
