"""Learns from an exploring drive: first where the robot is, then how to reach any point."""

import numpy as np

from srl_nav.experience.drive import Drive
from srl_nav.experience.transition import Transition
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.training.drive_fitting import DriveFitter
from srl_nav.training.learners.base import Learner, Progress
from srl_nav.errors import FitError


class PractisingLearner(Learner):
    """It reads no reward and no outcome. Every episode starts at home; only a crash begins another."""

    def __init__(self, params: Params, progress: Progress) -> None:
        super().__init__(params, progress)
        self._fitter = DriveFitter(self.agent, self.rng, progress)
        self._observations: list[Observation] = []
        self._stretch: list[int] = []
        self._episode: int | None = None
        self._fitted_at = 0

    def observe(self, transition: Transition) -> None:
        self.steps += 1
        if transition.episode != self._episode:
            self._episode = transition.episode
            self._observations.append(transition.observation)
            self._stretch.append(self._stretch[-1] + 1 if self._stretch else 0)
        # Odometry is cumulative, so a lost step does not break the stretch.
        self._observations.append(transition.next_observation)
        self._stretch.append(self._stretch[-1])
        if self.steps % self.params.motion.refit_every == 0 and self.steps < self.params.training.steps:
            try:
                self._fit()
            except FitError as error:  # more driving may cure it; if not, the last fit says so
                self.fits.append({"step": self.steps, "error": str(error)})

    def finish(self) -> None:
        if self._fitted_at != self.steps:
            self._fit()

    def experience(self) -> dict[str, np.ndarray]:
        if not self._observations:
            return {}
        seen, stretch = self._drive()
        return {"image": seen.image, "scan": seen.scan, "odom": seen.odom, "stretch": stretch}

    def _drive(self) -> Drive:
        return Drive(Observation.stack(self._observations), np.array(self._stretch))

    def _fit(self) -> None:
        drive = self._drive()
        starts = [drive.observations.odom[rows[0]] for rows in drive.stretches()]
        effort = self.params.motion.refit_effort if self.ready else 1.0
        self.ready = False  # until the encoder and Q match again
        report = self._fitter.fit_encoder(drive, starts, effort) | self._fitter.fit_policy(effort)
        self.fits.append({"step": self.steps, **report})
        self.ready, self._fitted_at = True, self.steps
