"""What the encoder and the policy share: holding models, ready for the step that names one."""

from srl_nav_interfaces.msg import Model as ModelMsg

from srl_nav.errors import InputError
from srl_nav.navigation.agent import Agent
from srl_nav.navigation.model_slots import ModelSlots
from srl_nav.recipes import agent_of
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import model_at
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import Job, SrlNode
from srl_nav_nodes.common.parameters import Settings


class ModelJob(Job):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        self.slots = ModelSlots(self._build, self._on_ready, node.report)
        if not settings.training:
            if not settings.run:
                raise InputError("run: driving needs a run folder")
            self.slots.load(model_at(settings.run))
        node.subscribe(
            ModelMsg,
            "model",
            lambda model: self.slots.offer(model.content.tobytes()),
            qos.LATCHED,
            always=True,
        )

    def close(self) -> None:
        self.slots.close()

    def _warm_up(self, agent: Agent) -> None:
        """This node's half of it."""
        raise NotImplementedError

    def _build(self, model: Model, spare: Agent | None) -> Agent:
        self._warm_up(agent := agent_of(model.driving_as(self.params), spare))
        return agent

    def _on_ready(self, ids: list[str]) -> None:
        self.node.status.models = ids
        self.node.beat()
