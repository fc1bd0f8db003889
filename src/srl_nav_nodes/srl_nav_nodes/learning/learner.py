"""The source of every model: it trains them or, while the robot drives, swaps them in."""

from pathlib import Path
from typing import TYPE_CHECKING

from rclpy.callback_groups import ReentrantCallbackGroup
from srl_nav_interfaces.msg import Model as ModelMsg
from srl_nav_interfaces.srv import LoadModel, SaveModel

from srl_nav.errors import InputError, SrlNavError
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import model_at
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import Job, SrlNode, run_node
from srl_nav_nodes.common.messages import model_message
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.learning.swapper import Swapper

if TYPE_CHECKING:
    from srl_nav_nodes.learning.trainer import Trainer


class Learner(Job):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        self._model: Model | None = None
        self._models = node.publisher(ModelMsg, "model", qos.LATCHED)
        self._role: Trainer | Swapper
        if settings.training:
            from srl_nav_nodes.learning import trainer  # here, as driving does without its 100 MB

            self._role = trainer.Trainer(node, settings, self._announce)
        else:
            if not settings.run:
                raise InputError("run: driving needs a run folder")
            self._model = model_at(settings.run)
            self._role = Swapper(node, settings.observation_topic, self._newest, self._announce)
            node.subscribe(ModelMsg, "model", self._on_model, qos.LATCHED, always=True)
        # In its own group, so that the node goes on spinning while a swap is awaited.
        node.serve(LoadModel, "load_encoder", self._serve_load, callback_group=ReentrantCallbackGroup())
        node.serve(SaveModel, "save_model", self._serve_save)

    def start(self) -> None:
        if not isinstance(self._role, Swapper):
            self._role.start()

    def stop(self) -> None:
        self._role.stop()

    def close(self) -> None:
        self._role.close()

    def _newest(self) -> Model:
        if self._model is None:
            raise InputError("there is no model yet")
        return self._model

    def _announce(self, model: Model) -> None:
        self._models.publish(model_message(model))
        self._model = model

    def _on_model(self, message: ModelMsg) -> None:
        """After a restart, the supervisor tells of a model that was swapped in before."""
        if message.id != self._newest().id:
            self._model = Model.from_bytes(message.content.tobytes(), "the announced model")

    async def _serve_load(
        self, request: LoadModel.Request, response: LoadModel.Response
    ) -> LoadModel.Response:
        try:
            if not (isinstance(self._role, Swapper) and self.node.active):
                raise InputError("models are swapped in drive mode, with the learner active")
            await self._role.swap(request, response)
            response.success = True
            self.node.get_logger().info(f"model {response.model_id} drives from step {response.step}")
        except SrlNavError as error:
            response.message = str(error)
            self.node.get_logger().warning(f"swap refused: {error}")
        return response

    def _serve_save(self, request: SaveModel.Request, response: SaveModel.Response) -> SaveModel.Response:
        try:
            folder = Path(self.settings.run).resolve()
            path = (folder / request.path).resolve()
            if folder not in path.parents:
                raise InputError(f"{request.path}: models are saved only inside the run's folder, {folder}")
            if path.exists():
                raise InputError(f"{path}: already exists")
            self._newest().save(path)
            response.success, response.model_id = True, self._newest().id
        except (SrlNavError, OSError) as error:
            response.message = str(error)
        return response


def main() -> int:
    return run_node("learner", Learner)
