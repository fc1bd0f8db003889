"""The thesis's schedule: Q learns at every step, and the encoder every so many episodes."""

from typing import Any

import numpy as np

from srl_nav.errors import InputError
from srl_nav.experience.replay import Replay, n_step_returns
from srl_nav.experience.steps import columns_of
from srl_nav.experience.transition import Transition
from srl_nav.networks import keras, model_of
from srl_nav.params.schema import Params
from srl_nav.policy.double_dqn import DoubleDqn
from srl_nav.representation.alignment import normalise_and_align
from srl_nav.representation.compression import AutoencoderFitter, PcaFitter
from srl_nav.representation.prior_fitting import PriorFitter
from srl_nav.representation.thesis_network import KerasEncoder, build_network
from srl_nav.sensing.observation import Observation
from srl_nav.storage.checkpoint import Arrays, prefixed, under
from srl_nav.storage.migrations import stored_variable
from srl_nav.storage.model import Model
from srl_nav.task.decision import Decision
from srl_nav.training.learners.base import Learner, Progress
from srl_nav.training.learners.trainable import TrainableAgent
from srl_nav.training.transfer import transferred


class AlternatingLearner(Learner):
    is_unsteady = True

    def __init__(self, params: Params, progress: Progress) -> None:
        super().__init__(params, progress)
        self.agent = TrainableAgent(params, self.rng)
        self.variables: list[Any] = []  # all that TensorFlow changes in training
        method, encoder = params.representation.method, self.agent.encoder
        frozen = params.representation.frozen
        self._end_to_end = method == "end_to_end" and not frozen
        # The untrained encoder keeps the schedule, so that it differs from the priors in the fit alone.
        self._has_updates = method not in ("ground_truth", "end_to_end") and not frozen
        self.ready = not self._has_updates
        self.replay = Replay(max(params.policy.buffer, params.representation.buffer))
        self._previous: Transition | None = None
        self._tracker = self.agent.new_tracker()
        self._first_for_q = 0  # states from before the first update mean nothing, unless encoded again
        self._average: dict[str, np.ndarray] = {}
        network, target = self.agent.q_network, self.agent.new_q_network(self.rng)
        if isinstance(encoder, KerasEncoder):
            if encoder.hidden_size and method in ("end_to_end", "autoencoder"):
                raise InputError(
                    f"representation.network: {method} trains on single steps, so not a recurrent one"
                )
            self._fitter = self._build_fitter(encoder)
            self.variables = [*encoder.network.variables, *self._fitter.variables]
            if self._end_to_end:
                network = self._joined(encoder.network, network)
                target = self._joined(build_network(params.representation, self.rng), target)
        self.dqn = DoubleDqn(network, target, params.policy.learning_rate, params.policy.l2)
        self.variables += self.dqn.variables

    def start_from(self, model: Model) -> None:
        self.agent.load(transferred(model, self.params))
        self.dqn.copy_to_target()
        self.ready = True

    def greedy(self, observation: Observation, goal: np.ndarray) -> Decision:
        """Within an episode, `remember` has just encoded this observation."""
        if self._end_to_end or not (self._previous and self._previous.next_observation is observation):
            return self.agent.decide([self.agent.new_tracker().update(observation)], [goal])[0]
        state = self.replay["next_state"][self.replay.latest(1)[0]]
        return self.agent.decide([self.agent.encoder.estimate(observation, state)], [goal])[0]

    def record(self, transition: Transition) -> None:
        self.steps += 1
        self.episodes += bool(transition.outcome)
        if transition.exact:
            self.remember(transition)

    def train(self, transition: Transition) -> None:
        if transition.exact and self.ready:
            self.update_q()
        if transition.outcome is None:
            return
        self.dqn.copy_to_target()
        schedule = self.params.representation
        due = min(self.episodes // schedule.update_every, schedule.updates) * self._has_updates
        if len(self.fits) < due and len(self.replay) > 1:
            self.update_encoder()
        if self.ready:
            share = 1 / self.params.policy.average_episodes
            for name, latest in self.agent.to_model().arrays.items():
                average = self._average.get(name, latest)
                self._average[name] = latest + (1 - share) * (average - latest)

    def model(self) -> Model:
        return self.agent.to_model()

    def result(self) -> Model:
        """Averaged: a left and a right turn are so close in value that one batch can make greedy loop."""
        return Model(self.params, dict(self._average)) if self._average else self.model()

    def state(self) -> Arrays:
        own = prefixed("replay", self.replay.arrays()) | prefixed("average", self._average)
        own |= prefixed("variable", {str(index): each.numpy() for index, each in enumerate(self.variables)})
        own |= prefixed("model", self.model().arrays if self.ready else {})
        return super().state() | own | {"first_for_q": np.array(self._first_for_q)}

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        if self.ready:
            self.agent.load(Model(self.params, under("model", state)))
        for index, variable in enumerate(self.variables):
            variable.assign(stored_variable(state[f"variable/{index}"], variable.shape))
        self.replay.load(under("replay", state))
        self._average, self._first_for_q = under("average", state), int(state["first_for_q"])

    def update_q(self, batches: int = 1) -> np.ndarray:
        settings, replay = self.params.policy, self.replay
        rows = replay.sample(
            self.rng, batches * settings.batch_size, min(settings.buffer, replay.added - self._first_for_q)
        )
        r_t, discount_t, last = n_step_returns(replay, rows, settings.n_step, settings.gamma)
        s_tm1, s_t = (
            self.inputs(rows, "", replay["goal"][rows]),
            self.inputs(last, "next_", replay["goal"][last]),
        )
        return self.dqn.update(s_tm1, replay["action"][rows], r_t, discount_t, s_t, batches=batches)

    def remember(self, step: Transition) -> None:
        previous = self._previous if step.follows(self._previous) else None
        if previous:
            self.replay["continued"][self.replay.latest(1)] = True
        else:
            self._tracker = self.agent.new_tracker()
        states = np.zeros((2, 1, self.agent.state_size), np.float32)
        if self.ready and not self._end_to_end:  # or Q will never read them
            states[0] = (
                self.replay["next_state"][self.replay.latest(1)]
                if previous
                else self._next_state(step.observation)
            )
            states[1] = self._next_state(step.next_observation)
        self.replay.add(columns_of([step], previous) | {"state": states[0], "next_state": states[1]})
        self._previous = step

    def _next_state(self, observation: Observation) -> np.ndarray:
        return self.agent.estimates([observation], [self._tracker])[0].state

    def inputs(self, rows: np.ndarray, prefix: str, goals: np.ndarray) -> list[np.ndarray]:
        replay = self.replay
        if self._end_to_end:
            return [replay[f"{prefix}image"][rows], replay[f"{prefix}scan"][rows], goals]
        return [self.agent.policy.features(replay[f"{prefix}state"][rows], goals)]

    def _build_fitter(self, encoder: KerasEncoder) -> PriorFitter | PcaFitter | AutoencoderFitter:
        settings = self.params.representation
        if settings.method == "autoencoder":
            return AutoencoderFitter(encoder, settings, self.rng)
        return (
            PcaFitter(encoder, settings)
            if settings.method == "pca"
            else PriorFitter(encoder, self.params, self.rng)
        )

    def _joined(self, encoder: keras.Model, q_network: keras.Model) -> keras.Model:
        """One network from the sensors to Q, sharing the weights of the two."""
        goal, state = keras.Input((2,)), encoder.output
        features = keras.layers.Concatenate()([state, goal]) if self.agent.policy.sees_goal else state
        return model_of([*encoder.inputs, goal], q_network([features]))

    def update_encoder(self) -> None:
        encoder, settings = self.agent.encoder, self.params.representation
        assert isinstance(encoder, KerasEncoder)
        self.progress("Fitting the encoder", 0.0)
        previous = encoder.states_of_steps(self.replay)[0] if self.ready and settings.stabilise else None
        losses = self._fitter.update(self.replay, self.rng) if settings.method != "untrained" else {}
        if settings.stabilise:
            encoder.unalign()
            encoder.matrix, encoder.offset = normalise_and_align(
                encoder.states_of_steps(self.replay)[0], previous
            )
        if self.params.policy.reencode:
            count = len(self.replay)
            self.replay["state"][:count], self.replay["next_state"][:count] = encoder.states_of_steps(
                self.replay
            )
        elif not self.ready:
            self._first_for_q = self.replay.added
        self._average = {}
        self.fits.append({"episode": self.episodes, "step": self.steps, **losses})
        self.ready = True

    def prior_losses(self) -> dict[str, float]:
        assert isinstance(self._fitter, PriorFitter)
        return self._fitter.score(self.replay, self.rng)
