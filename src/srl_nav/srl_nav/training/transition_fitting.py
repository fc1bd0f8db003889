"""Fits the thesis's encoder, and a policy for it, from recorded transitions."""

import numpy as np
from sklearn.linear_model import LinearRegression

from srl_nav.errors import InputError
from srl_nav.experience.drive import held_out_rows
from srl_nav.experience.transition import Transition
from srl_nav.params.loading import override
from srl_nav.params.schema import Params
from srl_nav.representation.thesis_network import KerasEncoder
from srl_nav.storage.model import Model
from srl_nav.training.learners.alternating import AlternatingLearner
from srl_nav.training.learners.base import Progress, no_progress

_MIN_STEPS = 100
_TARGET_EVERY = 50  # updates; about an episode's worth


def fit_encoder(
    steps: list[Transition], params: Params, like: Model | None, progress: Progress
) -> tuple[Model, str]:
    """The encoder and its held-out losses. With `like`, it starts from that encoder and is mapped onto it."""
    learner, judge = _learners(steps, params, like)
    encoder, updates = learner.agent.encoder, params.representation.updates
    assert isinstance(encoder, KerasEncoder)
    before = encoder.states_of_steps(learner.replay)[0]
    for update in range(updates):
        progress("Fitting the encoder", update / updates)
        learner.update_encoder()
    judge.agent.encoder.load(encoder.arrays())
    score = (
        "Held-out losses: "
        + ", ".join(f"{name} {loss:.3f}" for name, loss in judge.prior_losses().items())
        + "."
    )
    if like:
        encoder.unalign()
        states = encoder.states_of_steps(learner.replay)[0].astype(float)
        mapping = LinearRegression().fit(states, before)
        encoder.matrix, encoder.offset = (
            mapping.coef_.T.astype(np.float32),
            mapping.intercept_.astype(np.float32),
        )
        kept = 1 - np.var(mapping.predict(states) - before, axis=0).sum() / before.var(axis=0).sum()
        score += f" It explains {kept:.0%} of the old state."
    return Model(params, encoder.arrays()), score


def fit_policy(
    steps: list[Transition], encoder: Model, params: Params, progress: Progress
) -> tuple[Model, str]:
    """A whole agent, and its error on held-out steps."""
    if max(step.action for step in steps) >= len(params.task.speeds):
        raise InputError(
            f"the bags use more than the {len(params.task.speeds)} actions of the encoder's recipe"
        )
    learner, judge = _learners(steps, params, encoder)
    updates = max(params.policy.offline_updates, len(steps))
    for done in range(0, updates, _TARGET_EVERY):
        progress("Fitting the policy", done / updates)
        learner.update_q(batches=_TARGET_EVERY)
        learner.dqn.copy_to_target()
    model = Model(params, learner.agent.to_model().arrays)
    judge.agent.load(model)
    judge.dqn.copy_to_target()
    return model, f"Held-out TD error: {np.abs(judge.update_q()).mean():.2f}."


def _learners(
    steps: list[Transition], params: Params, start: Model | None
) -> tuple[AlternatingLearner, AlternatingLearner]:
    """One that remembers nine stretches in ten, and one for the rest."""
    if len(steps) < _MIN_STEPS:
        raise InputError(f"the bags hold {len(steps)} steps; a fit needs at least {_MIN_STEPS}")
    whole = override(params, {"policy.buffer": len(steps), "representation.buffer": len(steps)})
    learners = AlternatingLearner(whole, no_progress), AlternatingLearner(whole, no_progress)
    for learner in learners if start else ():
        assert start
        learner.start_from(start.encoder_only())
    for step, held_out in zip(steps, held_out_rows(len(steps)), strict=True):
        learners[int(held_out)].remember(step)
    return learners
