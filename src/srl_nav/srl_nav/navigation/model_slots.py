"""Loads and warms up new models beside the one that is driving."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from srl_nav.errors import SrlNavError
from srl_nav.navigation.agent import Agent
from srl_nav.storage.model import Model

_KEPT = 3


class ModelSlots:
    def __init__(
        self,
        build: Callable[[Model, Agent | None], Agent],
        on_change: Callable[[list[str]], None],
        on_fault: Callable[[str], None],
    ) -> None:
        """`build` makes a warmed-up agent of a model, and may refill a spare one.

        `on_change` is told the ids that are ready, oldest first. Both are called on the loading thread."""
        self._build, self._on_change, self._on_fault = build, on_change, on_fault
        self._agents: dict[str, Agent] = {}
        self._in_use = ""
        self._lock = threading.Lock()
        self._loader = ThreadPoolExecutor(1)
        self._offers = 0

    def use(self, model_id: str) -> Agent | None:
        """The agent of this id, if it is ready. It is left alone until another is asked for."""
        with self._lock:
            self._in_use = model_id
            return self._agents.get(model_id)

    def offer(self, content: bytes) -> None:
        """Load a model's bytes in the background, unless newer ones come first."""
        self._offers += 1
        self._loader.submit(self._load_offer, content, self._offers)

    def load(self, model: Model) -> None:
        with self._lock:
            agent, spare = self._agents.get(model.id), None
            if agent is None and len(self._agents) >= _KEPT:
                spare = self._agents.pop(next(other for other in self._agents if other != self._in_use))
        if agent is None:
            agent = self._build(model, spare)
        with self._lock:
            self._agents.pop(model.id, None)
            self._agents[model.id] = agent
            ready = list(self._agents)
        self._on_change(ready)

    def close(self) -> None:
        self._loader.shutdown(cancel_futures=True)

    def _load_offer(self, content: bytes, number: int) -> None:
        try:
            if number == self._offers:
                self.load(Model.from_bytes(content, "the announced model"))
        except SrlNavError as error:
            self._on_fault(str(error))
