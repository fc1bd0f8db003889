from itertools import islice

import numpy as np
import pytest

from srl_nav.errors import InputError
from srl_nav.experience.replay import Replay
from srl_nav.experience.steps import columns_of, replay_of, sample_sequences, sequence_arrays
from srl_nav.geometry.poses import between, pose_to_state
from srl_nav.networks import keras, tf
from srl_nav.params.loading import load_params
from srl_nav.params.priors import SHIPPED_PRIORS
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.recipes.networks import keras_network
from srl_nav.representation.prior_fitting import PriorFitter
from srl_nav.representation.priors import Sequences
from srl_nav.representation.priors.motion import Motion
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv
from srl_nav.training.collecting import random_steps
from srl_nav.training.learners.trainable import TrainableAgent

SETTINGS = {"representation.method": "priors", "representation.batches": 60, "representation.batch_size": 64}


@pytest.fixture(scope="module")
def steps():
    params = load_params(overrides=SETTINGS)
    return list(islice(random_steps(NavigationEnv("small", params), recipe_for(params)), 600))


def fitter_for(**settings):
    params = load_params(
        overrides=SETTINGS | {f"representation.{key}": value for key, value in settings.items()}
    )
    agent = TrainableAgent.blank(params)
    return agent, PriorFitter(agent.encoder, params, np.random.default_rng(0))


@pytest.mark.parametrize("name", [*SHIPPED_PRIORS, "thesis"])
def test_each_shipped_prior_lowers_its_loss(steps, name):
    (_, fitter), replay, rng = (
        fitter_for(priors=name, l2=0.0, batches=20),
        replay_of(steps),
        np.random.default_rng(0),
    )
    first, *_, last = (sum(fitter.update(replay, rng).values()) for _ in range(4))
    assert 0 <= last < first


def test_the_motion_prior_is_met_by_the_true_pose_in_any_frame_and_not_by_its_mirror_image():
    poses = np.random.default_rng(0).normal(size=(5, 4, 3))
    odom = tf.constant(between(poses[:, :1], poses), tf.float32)

    def loss(of):
        return float(
            Motion(4, 3).loss(Sequences(tf.constant(pose_to_state(of)), *3 * [None], odom, *4 * [None]))
        )

    assert loss(between((3, 1, 2), poses)) == pytest.approx(0, abs=1e-6)
    assert loss(poses * (1, -1, -1)) > 1


def test_sequences_never_span_an_episode_s_end_or_the_ring_s_seam(steps):
    replay = Replay(250)
    for part in (steps[:200], steps[200:400]):
        replay.add(columns_of(part) | {"place": np.array([(step.episode, step.step) for step in part])})
    rows = sample_sequences(replay, np.random.default_rng(0), 400, 5, 250)
    assert rows.shape == (80, 5)
    assert (np.diff(replay["place"][rows], axis=1) == (0, 1)).all()
    assert not sequence_arrays(replay, rows)["odom"][:, 0].any()
    longest = max(step.step for step in steps[:100]) + 1
    assert (
        sample_sequences(replay_of(steps[:100]), np.random.default_rng(0), 400, 100, 100).shape[1] == longest
    )


def test_a_recurrent_encoder_gives_the_same_states_in_training_in_bulk_and_while_driving(steps):
    (agent, _), replay = fitter_for(network="recurrent"), replay_of(steps)
    rows = np.flatnonzero([step.step == 3 for step in steps])[1:2, None] + np.arange(-3, 1)
    batch = sequence_arrays(replay, rows) | {"hidden": np.zeros((1, agent.encoder.hidden_size), np.float32)}
    trained_on = agent.encoder.unroll(batch, training=False)[0].numpy()[0]
    assert agent.encoder.states_of_steps(replay)[1][rows[0]] == pytest.approx(trained_on[1:], abs=1e-5)
    tracker = agent_of(agent.to_model()).new_tracker()
    driven = [tracker.update(steps[row].observation).state for row in rows[0]]
    assert np.array(driven) == pytest.approx(trained_on[:-1], abs=1e-5)


def test_a_loss_that_cannot_train_the_encoder_is_refused(monkeypatch):
    monkeypatch.setattr(Motion, "loss", lambda self, batch: tf.reduce_mean(batch.reward))
    with pytest.raises(InputError, match="motion does not depend on the encoder"):
        fitter_for(priors="thesis,motion")


@pytest.mark.parametrize("settings", [{}, {"sensors": "lidar"}, {"method": "pca"}, {"network": "recurrent"}])
def test_a_network_saves_as_a_keras_file_that_loads_in_safe_mode(steps, tmp_path, settings):
    agent = fitter_for(**settings)[0]
    agent.encoder.matrix, agent.encoder.offset = 2 * agent.encoder.matrix[::-1], agent.encoder.offset + 1
    model, seen = agent.to_model(), Observation.stack([step.observation for step in steps[:9]])
    for part in ("encoder", "policy"):
        keras_network(model, part).save(tmp_path / f"{part}.keras")
    encoder, policy = (
        keras.saving.load_model(tmp_path / f"{part}.keras", safe_mode=True) for part in ("encoder", "policy")
    )
    fresh = [np.zeros((9, each.shape[1]), np.float32) for each in encoder.inputs[2:]]
    states, stored = tf.nest.flatten(encoder([seen.image, seen.scan, *fresh]))[0].numpy(), agent_of(model)
    assert states == pytest.approx(stored.encoder.states(seen), abs=1e-4)
    goals = np.ones((9, 2), np.float32)
    assert policy(np.hstack([states, goals])).numpy() == pytest.approx(
        stored.policy.q_values(states, goals), abs=1e-3
    )
