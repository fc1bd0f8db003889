"""The learner node in train mode: all fitting and saving happens on one thread beside the executor."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from srl_nav_interfaces.msg import Progress
from srl_nav_interfaces.msg import Transition as TransitionMsg

from srl_nav.errors import InputError, SrlNavError
from srl_nav.experience.transition import Transition
from srl_nav.recipes import recipe_for
from srl_nav.sim.world import load_world
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.training.bookkeeping import Training
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.parameters import Settings

_LOG_INTERVAL = 10.0  # s


class _Stopped(Exception):
    """Abandons a fit."""


class Trainer:
    def __init__(self, node: SrlNode, settings: Settings, announce: Callable[[Model], None]) -> None:
        if not settings.run:
            raise InputError("run: training needs the name of a new run folder")
        self._node, self._announce = node, announce
        self._stopping, self._closed = threading.Event(), False
        self._inbox: queue.SimpleQueue[TransitionMsg] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        self._model_id, self._logged_at = "", 0.0
        self._lock = ExitStack()
        run = _open_run(Path(settings.run), settings)
        self._lock.enter_context(run.locked())
        recipe, check = recipe_for(settings.params, run.load_annotations()), None
        if settings.simulator == "builtin" and not recipe.params.makes_map:
            from srl_nav.training.loop import checker  # here, as a robot lacks what Gazebo needs

            world = load_world(run.world_file, recipe.params.robot.radius)
            check = checker(recipe, world, "builtin", self._on_fit)
        self._training = Training(recipe.learner(self._on_fit), run, check)
        self._training.begin(lambda line: node.get_logger().info(line))
        self._progress = node.publisher(Progress, "progress", qos.LATCHED)
        node.subscribe(TransitionMsg, "transition", self._inbox.put, qos.HISTORY, always=True)

    def start(self) -> None:
        self._stopping.clear()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            training = self._training
            while not self._inbox.empty():  # the steps that came in during a fit are robot time: keep them
                self._take(self._inbox.get(), training.record)
            training.save()
            training.close("interrupted")
            self._node.get_logger().info(f"saved {training.run.path} after {training.learner.steps:,} steps")

    def _work(self) -> None:
        training = self._training
        try:
            self._publish(with_model=True)
            while training.share_done < 1 and not self._stopping.is_set():
                try:
                    message = self._inbox.get(timeout=0.1)
                except queue.Empty:
                    continue
                fits = len(training.learner.fits)
                self._take(message, training.observe)
                self._publish(with_model=bool(message.outcome) or len(training.learner.fits) > fits)
                self._log(f"step {training.learner.steps:,}, episode {len(training.episodes) + 1:,}")
            if self._stopping.is_set() or self._closed:
                return
            training.finish()
            self._node.get_logger().info(f"training is done; saved {training.run.path}")
        except _Stopped:
            return
        except Exception as error:  # a dead thread would leave the graph running for ever
            cause = str(error) if isinstance(error, SrlNavError) else repr(error)
            self._node.report(cause)
            self._node.status.finished = True
            training.close("failed", cause)
        self._closed = self._node.status.finished = True

    def _take(self, message: TransitionMsg, handle: Callable[[Transition], None]) -> None:
        learner = self._training.learner
        if message.step >= learner.steps:  # the rest were learned from before a restart
            learner.steps = message.step
            handle(Transition.from_message(message))

    def _publish(self, with_model: bool) -> None:
        training = self._training
        if with_model and training.learner.ready and (model := training.learner.model()):
            self._announce(model)
            self._model_id = model.id
        progress = Progress(
            steps=training.learner.steps, next_episode=training.next_episode, model_id=self._model_id
        )
        self._progress.publish(progress)

    def _on_fit(self, stage: str, share: float) -> None:
        if self._stopping.is_set() and self._training.learner.saves_mid_episode:
            raise _Stopped
        self._log(f"{stage.lower()}: {share:.0%}")

    def _log(self, text: str) -> None:
        if time.monotonic() - self._logged_at > _LOG_INTERVAL:
            self._logged_at = time.monotonic()
            self._node.get_logger().info(text)


def _open_run(path: Path, settings: Settings) -> Run:
    """A new run, or the unfinished one that has the same parameters."""
    params = settings.params
    if (path / "run.json").exists():
        run = Run.open(path)
        if run.manifest["status"] != "complete" and run.load_params().with_graph_of(params) == params:
            return run
    start, annotations = settings.start(), settings.annotations()
    recipe_for(params, annotations).require_can_start(start)
    if settings.on_robot:
        return Run.create(path, params, None, "robot", start, annotations)
    world = load_world(settings.world, params.robot.radius)
    return Run.create(path, params, world, settings.simulator, start, annotations)
