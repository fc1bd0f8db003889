"""A learner and its run folder: the bookkeeping that the CLI loop and the ROS learner share."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from srl_nav.experience.transition import Transition
from srl_nav.storage.checkpoint import (
    load_checkpoint,
    packed,
    prefixed,
    remove_checkpoints,
    save_checkpoint,
    under,
    unpacked,
)
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run
from srl_nav.training.curves import Curves
from srl_nav.training.learners.base import Learner

_MAX_SHARE_SAVING = 0.05  # of the time; a long run saves less often, so that its cost stays linear


class Training:
    """The run must be locked."""

    def __init__(
        self, learner: Learner, run: Run, check: Callable[[Model], dict[str, float]] | None = None
    ) -> None:
        """`check` scores the agent. That never reaches the learner, but may choose the model that is kept."""
        self.learner, self.run, self._check = learner, run, check
        self.episodes: list[dict[str, Any]] = []
        self.checks: list[dict[str, Any]] = []
        self.steps_in_episode, self._return = 0, 0.0
        self.status = ""  # the driver's own word on its progress
        self._best: Model | None = None  # of the check that `_kept_check` names
        self._poses: list[np.ndarray] = []
        self._curves = Curves(run.path / "tensorboard")
        self._save_due = time.monotonic() + learner.params.training.save_every

    def begin(self, say: Callable[[str], None]) -> None:
        """Go on from the last checkpoint or, if there is none, from the run's beginning."""
        if start := self.run.load_start():
            self.learner.start_from(start)
        if saved := load_checkpoint(self.run.path, self.learner.params, say):
            self.episodes, self.checks, self.steps_in_episode, self._return = unpacked(saved["tables"])
            self._poses = list(saved["poses"])
            self._best = Model(self.learner.params, best) if (best := under("best", saved)) else None
            self.learner.restore(under("learner", saved))
            say(f"Continuing {self.run.path} from step {self.learner.steps:,}")
        self.run.manifest.pop("error", None)
        self.run.note(status="training")

    @property
    def share_done(self) -> float:
        limits = self.learner.params.training
        spent = ((self.learner.steps, self.learner.params.step_limit), (len(self.episodes), limits.episodes))
        return max([float(self.learner.has_enough), *(used / limit for used, limit in spent if limit)])

    @property
    def next_episode(self) -> int:
        """The first episode of which no step has been seen."""
        return len(self.episodes) + bool(self.steps_in_episode)

    def record(self, transition: Transition, pose: np.ndarray | None = None) -> None:
        """Keep a step without training on it. The true `pose` is for reports alone."""
        while len(self.episodes) < transition.episode:  # a restart cut them short
            self._close_episode("unfinished")
        self.steps_in_episode += 1
        self._return += transition.reward
        self.learner.record(transition)
        if pose is not None:
            self._poses.append(pose)
        if transition.outcome:
            self._close_episode(transition.outcome)

    def observe(self, transition: Transition, pose: np.ndarray | None = None) -> None:
        """Keep a step, and do whatever training, checking and saving falls due."""
        learner, settings, ended = self.learner, self.learner.params.training, bool(transition.outcome)
        self.record(transition, pose)
        fits = len(learner.fits)
        learner.train(transition)
        refitted = len(learner.fits) > fits
        if refitted:
            self._curves.add("fit", learner.steps, learner.fits[-1])
        if (
            refitted
            if learner.saves_mid_episode
            else ended and len(self.episodes) % settings.check_every == 0
        ):
            self._make_check()
        # An exploring drive can be repeated up to any step; an episode that Q learned in cannot.
        if (ended or learner.saves_mid_episode) and (refitted or time.monotonic() > self._save_due):
            self.save()

    def finish(self) -> None:
        fits = len(self.learner.fits)
        if self.learner.saves_mid_episode:  # the last fit is long, and the drive took robot time
            self.save()
        self.learner.finish()
        for fit in self.learner.fits[fits:]:
            self._curves.add("fit", self.learner.steps, fit)
        if self._check and not self.learner.is_unsteady:  # it can drive while it is being checked
            self._write_results(with_model=True)
        self._make_check()
        self.close("complete")
        remove_checkpoints(self.run.path)

    def save(self) -> None:
        started, learner = time.monotonic(), self.learner
        tables = packed([self.episodes, self.checks, self.steps_in_episode, self._return])
        saved = {"tables": tables, "poses": np.array(self._poses)} | prefixed("learner", learner.state())
        save_checkpoint(self.run.path, saved | prefixed("best", self._best.arrays if self._best else {}))
        self._write_results(with_model=True)
        wait = (time.monotonic() - started) / _MAX_SHARE_SAVING
        self._save_due = time.monotonic() + max(learner.params.training.save_every, wait)

    def close(self, status: str, error: str = "") -> None:
        """Write the results, but no checkpoint. After a failure, the model on disk stays as it is."""
        if self.steps_in_episode:
            self._close_episode("unfinished")
        if error:
            self.run.note(status=status, error=error)
        self._write_results(with_model=not error)
        if experience := self.learner.experience():
            self.run.save_arrays("drive", experience)
        if self._poses:
            self.run.save_arrays("poses", {"pose": np.array(self._poses, np.float32)})
        self.run.note(status=status)

    def _write_results(self, with_model: bool) -> None:
        learner, run = self.learner, self.run
        if with_model and (model := self._best or learner.result()):
            run.save_model(model)
            run.manifest |= {"kept_check": self._kept_check} if self._best else {}
        for name, rows in (("episodes", self.episodes), ("checks", self.checks), ("fits", learner.fits)):
            run.write_table(name, rows)
        run.note(steps=learner.steps, episodes=len(self.episodes))

    def _close_episode(self, outcome: str) -> None:
        steps = self.learner.steps
        row = {"episode": len(self.episodes) + 1, "steps": self.steps_in_episode, "total_steps": steps}
        self.episodes.append(row | {"return": round(self._return, 3), "outcome": outcome})
        if outcome != "unfinished":
            ends = {name: float(outcome == name) for name in ("success", "crash")}
            self._curves.add("episode", steps, self.episodes[-1] | ends)
        self.steps_in_episode, self._return = 0, 0.0

    def _make_check(self) -> None:
        checked = self.checks and self.checks[-1]["step"] == self.learner.steps
        if self._check and self.learner.ready and not checked and (model := self.learner.result()):
            self.checks.append(
                {"episode": len(self.episodes), "step": self.learner.steps, **self._check(model)}
            )
            self._curves.add("check", self.learner.steps, self.checks[-1])
            if self.learner.is_unsteady and self._kept_check is self.checks[-1]:
                self._best = model

    @property
    def _kept_check(self) -> dict[str, Any]:
        """The latest of the best."""
        return max(reversed(self.checks), key=lambda check: check["success"])
