"""Learns from an exploring drive: first where the robot is, then how to reach any point."""

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.drive import Drive
from srl_nav.experience.transition import Transition
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.storage.checkpoint import Arrays, prefixed, under
from srl_nav.training.drive_fitting import DriveFitter
from srl_nav.training.learners.base import Learner, Progress


class PractisingLearner(Learner):
    """It reads no reward and no outcome. Every episode starts at home; only a crash begins another."""

    def __init__(self, params: Params, progress: Progress) -> None:
        super().__init__(params, progress)
        self._fitter = DriveFitter(self.agent, self.rng, progress)
        self.variables = self._fitter.variables
        self._observations: list[Observation] = []
        self._stretch: list[int] = []
        self._from_home: list[bool] = []  # for each stretch
        self._before_fit: Arrays | None = None  # stands in for the state while a fit is unfinished

    def record(self, transition: Transition) -> None:
        self.steps += 1
        # Step numbers would not show a pause, in which the robot may have been carried.
        seen = self._observations
        if transition.step == 0 or not (seen and np.array_equal(seen[-1].scan, transition.observation.scan)):
            self._from_home.append(transition.step == 0)
            self._append(transition.observation)
        self._append(transition.next_observation)

    def train(self, transition: Transition) -> None:
        last = self.fits[-1]["step"] if self.fits else 0
        # Each fit goes over the whole drive, so a fixed wait would make a long run's cost quadratic.
        if last + max(self.params.motion.refit_every, last // 2) <= self.steps < self.params.training.steps:
            try:
                self._fit()
            except FitError as error:  # more driving may cure it; if not, the last fit says so
                self.fits.append({"step": self.steps, "error": str(error)})
                self._before_fit = None

    def finish(self) -> None:
        self._fit()

    def experience(self) -> Arrays:
        return self._drive().arrays() | {"from_home": np.array(self._from_home)} if self._stretch else {}

    def state(self) -> Arrays:
        fitted = self._before_fit or super().state()
        return fitted | {"steps": np.array(self.steps)} | prefixed("drive", self.experience())

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self.steps = int(state["steps"])
        if experience := under("drive", state):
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
        self._before_fit = self._before_fit or super().state()
        self.ready = False  # until the encoder and Q match again
        if self.params.representation.frozen and not self.params.sees_true_pose:
            report = {"placed": self._fitter.keep_encoder(self._drive())[1]}
        else:
            report = self._fitter.fit_encoder(self._drive(), starts, effort)
        self.fits.append({"step": self.steps, **report, **self._fitter.fit_policy(effort)})
        self.ready, self._before_fit = True, None
