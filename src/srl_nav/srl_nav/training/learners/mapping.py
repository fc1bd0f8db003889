"""Keeps an exploring drive, and has a model fitted to the whole of it now and then and at the end."""

from collections.abc import Callable

import numpy as np

from srl_nav.errors import FitError
from srl_nav.experience.drive import Drive, as_kept
from srl_nav.experience.transition import Transition
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.storage.checkpoint import Arrays, prefixed, under
from srl_nav.storage.model import Model
from srl_nav.training.learners.base import Learner, Progress

# Given the drive, its stretches that begin at home, a model to start from and the effort.
Fit = Callable[[Drive, list[int], Model | None, float, Progress], tuple[Model, dict[str, float]]]


class MappingLearner(Learner):
    """It reads no reward. Every episode starts at home; only a crash begins another."""

    saves_mid_episode = True

    def __init__(self, params: Params, progress: Progress, fit: Fit) -> None:
        super().__init__(params, progress)
        self._fit_model = fit
        self._start: Model | None = None
        self._model: Model | None = None
        self._observations: list[Observation] = []
        self._stretch: list[int] = []
        self._from_home: list[bool] = []  # for each stretch
        self._gave_up = False

    @property
    def can_repeat(self) -> bool:  # type: ignore[override]
        """A format 1 drive, which has no rays, was steered by other rules."""
        return all(observation.rays is not None for observation in self._observations[:1])

    def start_from(self, model: Model) -> None:
        self._start = model

    def record(self, transition: Transition) -> None:
        self.steps += 1
        self._gave_up |= transition.outcome == "gave_up"
        self.has_enough |= self._gave_up or transition.outcome == "mapped"
        # Step numbers would not show a pause, in which the robot may have been carried.
        seen = self._observations
        if transition.step == 0 or not (seen and np.array_equal(seen[-1].scan, transition.observation.scan)):
            self._from_home.append(transition.step == 0)
            self._append(transition.observation)
        self._append(transition.next_observation)

    def train(self, transition: Transition) -> None:
        last = self.fits[-1]["step"] if self.fits else 0
        # Each fit goes over the whole drive, so a fixed wait would make a long run's cost quadratic.
        due = self.steps >= last + max(self.params.motion.refit_every, last // 2)
        if due and not self.has_enough and self.steps != self.params.step_limit:
            try:
                self._fit(self.params.motion.refit_effort)
            except FitError as error:  # more driving may cure it; if not, the last fit says so
                self.fits.append({"step": self.steps, "error": str(error)})

    def finish(self) -> None:
        self._fit(1.0)  # first, as it may name the cause better
        if self._gave_up:
            raise FitError(
                "exploring gave up before the place was mapped, as the lidar failed, or the robot was stuck, "
                "kept crashing or could not keep out of a zone; mend that, or train for a number of steps "
                "to map a part"
            )

    def model(self) -> Model | None:
        return self._model

    def experience(self) -> Arrays:
        return self._drive().arrays() | {"from_home": np.array(self._from_home)} if self._stretch else {}

    def state(self) -> Arrays:
        own = {"steps": np.array(self.steps), "has_enough": np.array(self.has_enough)}
        own["gave_up"] = np.array(self._gave_up)
        model = prefixed("model", self._model.arrays if self._model else {})
        return super().state() | own | model | prefixed("drive", self.experience())

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self.steps, self.has_enough = int(state["steps"]), bool(state.get("has_enough", False))
        self._gave_up = bool(state.get("gave_up", False))
        self._model = Model(self.params, under("model", state)) if self.ready else None
        if experience := under("drive", state):
            self._observations, stretch, *_ = Drive.from_arrays(experience)
            self._stretch, self._from_home = stretch.tolist(), experience["from_home"].tolist()

    def _append(self, observation: Observation) -> None:
        self._observations.append(as_kept(observation, len(self._observations)))
        self._stretch.append(len(self._from_home) - 1)

    def _drive(self) -> Drive:
        return Drive(self._observations, np.array(self._stretch))

    def _fit(self, effort: float) -> None:
        from_home = np.flatnonzero(self._from_home).tolist()
        if not from_home:
            raise FitError("the first steps of the drive were lost, so home is unknown; start training again")
        self._model, report = self._fit_model(self._drive(), from_home, self._start, effort, self.progress)
        self.fits.append({"step": self.steps, **report})
        self.ready = True
