"""A learner and its run folder: the bookkeeping that the CLI loop and the ROS learner share."""

import os
import time
from collections.abc import Callable
from typing import Any

from srl_nav.experience.transition import Transition
from srl_nav.training.learners.base import Learner
from srl_nav.training.run_folder import Run

_SAVE_INTERVAL = 30.0  # s


class Training:
    def __init__(
        self, learner: Learner, run: Run, check: Callable[[], dict[str, float]] | None = None
    ) -> None:
        """`check` scores the agent. Its result is logged and never reaches the learner."""
        self.learner, self.run, self._check = learner, run, check
        self.episodes: list[dict[str, Any]] = []
        self.checks: list[dict[str, Any]] = []
        self._steps_in_episode, self._return = 0, 0.0
        self._saved_at = time.monotonic()
        self._lock = run.lock()

    def resume(self) -> None:
        """Take up a killed run from its last save. The optimisers and Q's replay start afresh."""
        learner, run = self.learner, self.run
        self.episodes, learner.fits = list(run.read_table("episodes")), list(run.read_table("fits"))
        learner.steps, learner.episodes = run.manifest.get("steps", 0), len(self.episodes)
        self._steps_in_episode = learner.steps - sum(int(episode["steps"]) for episode in self.episodes)
        if experience := run.load_drive():
            learner.restore(experience)
        if run.has_model:
            learner.agent.load(run.load_model())
            learner.ready |= bool(learner.fits)

    @property
    def share_done(self) -> float:
        limits = self.learner.params.training
        spent = ((self.learner.steps, limits.steps), (len(self.episodes), limits.episodes))
        return max(used / limit for used, limit in spent if limit)

    @property
    def next_episode(self) -> int:
        """The first episode of which no step has been seen."""
        return len(self.episodes) + bool(self._steps_in_episode)

    def observe(self, transition: Transition) -> None:
        learner = self.learner
        while len(self.episodes) < transition.episode:  # a restart cut them short
            self._close_episode("unfinished", learner.steps)
        self._steps_in_episode += 1
        self._return += transition.reward
        fits = len(learner.fits)
        if transition.outcome:
            self._close_episode(transition.outcome, learner.steps + 1)
        learner.observe(transition)
        refitted = len(learner.fits) > fits
        if learner.params.practises:
            check_due = refitted
        else:
            check_due = (
                bool(transition.outcome) and len(self.episodes) % learner.params.training.check_every == 0
            )
        if check_due:
            self._make_check()
        if refitted or time.monotonic() - self._saved_at > _SAVE_INTERVAL:
            self.save()

    def finish(self) -> None:
        self.learner.finish()
        self._make_check()
        self.close("complete")

    def close(self, status: str, error: str = "") -> None:
        """The last save. After a failure, the model on disk stays as it is."""
        if self._steps_in_episode:
            self._close_episode("unfinished", self.learner.steps)
        if error:
            self.run.note(error=error)
        self.save(with_model=not error)
        self.run.note(status=status)
        os.close(self._lock)

    def save(self, with_model: bool = True) -> None:
        learner, run = self.learner, self.run
        if with_model and (learner.ready or not learner.params.practises):
            run.save_model(learner.result())
        if experience := learner.experience():
            run.save_drive(experience)
        for name, rows in (("episodes", self.episodes), ("checks", self.checks), ("fits", learner.fits)):
            run.write_table(name, rows)
        run.note(steps=learner.steps, episodes=len(self.episodes))
        self._saved_at = time.monotonic()

    def _close_episode(self, outcome: str, total_steps: int) -> None:
        row = {"episode": len(self.episodes) + 1, "steps": self._steps_in_episode, "total_steps": total_steps}
        self.episodes.append(row | {"return": round(self._return, 3), "outcome": outcome})
        self._steps_in_episode, self._return = 0, 0.0

    def _make_check(self) -> None:
        checked = self.checks and self.checks[-1]["step"] == self.learner.steps
        if self._check and self.learner.ready and not checked:
            self.checks.append({"episode": len(self.episodes), "step": self.learner.steps, **self._check()})
