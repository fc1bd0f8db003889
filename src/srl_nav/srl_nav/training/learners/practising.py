"""Learns from an exploring drive: first where the robot is, then how to reach any point."""

from collections.abc import Mapping

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.drive import Drive
from srl_nav.experience.transition import Transition
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.training.drive_fitting import DriveFitter
from srl_nav.training.learners.base import Learner, Progress


class PractisingLearner(Learner):
    """It reads no reward and no outcome. Every episode starts at home; only a crash begins another."""

    def __init__(self, params: Params, progress: Progress) -> None:
        super().__init__(params, progress)
        self._fitter = DriveFitter(self.agent, self.rng, progress)
        self._observations: list[Observation] = []
        self._stretch: list[int] = []
        self._from_home: list[bool] = []  # for each stretch
        self._previous: Transition | None = None
        self._fitted_at = 0

    def observe(self, transition: Transition) -> None:
        self.steps += 1
        # After a restart there is no previous step, but the last saved scan shows whether this one follows.
        resumed = self._observations and np.array_equal(
            self._observations[-1].scan, transition.observation.scan
        )
        if transition.step == 0 or not (resumed or transition.follows(self._previous)):
            self._from_home.append(transition.step == 0)
            self._append(transition.observation)
        self._append(transition.next_observation)
        self._previous = transition
        if self.steps % self.params.motion.refit_every == 0 and self.steps < self.params.training.steps:
            try:
                self._fit()
            except FitError as error:  # more driving may cure it; if not, the last fit says so
                self.fits.append({"step": self.steps, "error": str(error)})

    def finish(self) -> None:
        if self._fitted_at != self.steps:
            self._fit()

    def experience(self) -> dict[str, np.ndarray]:
        return self._drive().arrays() | {"from_home": np.array(self._from_home)} if self._stretch else {}

    def restore(self, experience: Mapping[str, np.ndarray]) -> None:
        drive = Drive.from_arrays(experience)
        self._observations = [drive.observations.take(row) for row in range(len(drive.stretch))]
        self._stretch, self._from_home = drive.stretch.tolist(), experience["from_home"].tolist()

    def _append(self, observation: Observation) -> None:
        self._observations.append(observation)
        self._stretch.append(len(self._from_home) - 1)

    def _drive(self) -> Drive:
        return Drive(Observation.stack(self._observations), np.array(self._stretch))

    def _fit(self) -> None:
        starts = {number: np.zeros(3) for number, at_home in enumerate(self._from_home) if at_home}
        if not starts:
            raise FitError("the first steps of the drive were lost, so home is unknown; start training again")
        effort = self.params.motion.refit_effort if self.ready else 1.0
        self.ready = False  # until the encoder and Q match again
        report = self._fitter.fit_encoder(self._drive(), starts, effort) | self._fitter.fit_policy(effort)
        self.fits.append({"step": self.steps, **report})
        self.ready, self._fitted_at = True, self.steps
