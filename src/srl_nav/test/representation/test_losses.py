import math

import numpy as np
import pytest

from srl_nav.experience.replay import PrioritisedReplay, Replay, n_step_returns
from srl_nav.networks import tf
from srl_nav.params.schema import RepresentationParams
from srl_nav.policy.double_dqn import double_q_target
from srl_nav.representation.alignment import normalise_and_align
from srl_nav.representation.pairing import select_pairs
from srl_nav.representation.priors import losses as priors

S = tf.constant([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0]])
DS = tf.constant([[3.0, 4.0], [0.0, 1.0], [0.0, 0.0]])
PAIRS = tf.constant([[0, 1], [0, 2]])


def test_the_four_priors_by_hand():
    assert float(priors.temporal_coherence(DS)) == pytest.approx((25 + 1 + 0) / 3)
    assert float(priors.proportionality(DS, PAIRS)) == pytest.approx((4**2 + 5**2) / 2)
    assert float(priors.repeatability(S, DS, PAIRS)) == pytest.approx((18 / math.e + 25 / math.e**4) / 2)
    assert float(priors.causality(S, PAIRS)) == pytest.approx((1 / math.e + 1 / math.e**4) / 2)


def test_constancy_by_hand():
    surfaces = tf.constant(
        [[0.0, 0.0], [1.0, 1.0]]
    )  # each view is 0 from its own surface and 2 from the other
    assert float(priors.constancy(surfaces, surfaces)) == pytest.approx(np.log(1 + np.exp(-2)))
    assert float(priors.constancy(surfaces[::-1], surfaces)) == pytest.approx(np.log(1 + np.exp(2)))


def test_constancy_depends_on_distances_alone():
    views, surfaces = np.random.default_rng(0).normal(size=(2, 30, 4)).astype(np.float32)
    assert float(priors.constancy(views + 2, surfaces + 2)) == pytest.approx(
        float(priors.constancy(views, surfaces)), abs=1e-3
    )


def test_no_pairs_give_zero_and_no_change_gives_a_finite_gradient():
    none = tf.zeros((0, 2), tf.int32)
    assert (
        float(
            priors.proportionality(DS, none) + priors.repeatability(S, DS, none) + priors.causality(S, none)
        )
        == 0
    )
    with tf.GradientTape() as tape:
        tape.watch(DS)
        loss = priors.proportionality(DS, PAIRS)
    assert np.isfinite(tf.convert_to_tensor(tape.gradient(loss, DS))).all()


@pytest.mark.parametrize(
    ("pairing", "alike", "different"),
    [("reward", [[1, 2]], [[0, 3], [1, 3]]), ("action", [[0, 1], [0, 3], [1, 3]], [[0, 1], [0, 3], [1, 3]])],
)
def test_pairing(pairing, alike, different):
    actions, rewards = np.array([0, 0, 1, 0]), np.array([-0.5, -0.6, -0.9, 20.0])
    changes = np.array([np.nan, 0.1, 0.10005, 0.2])
    found = select_pairs(actions, rewards, changes, RepresentationParams(pairing=pairing))
    assert [pairs.tolist() for pairs in found] == [alike, different]


def test_the_online_network_chooses_and_the_target_network_values():
    q_t, target_q_t = tf.constant([[1.0, 5.0], [2.0, 0.0]]), tf.constant([[9.0, 3.0], [4.0, 8.0]])
    target = double_q_target(tf.constant([1.0, -20.0]), tf.constant([0.5, 0.0]), q_t, target_q_t)
    assert target.numpy().tolist() == [1 + 0.5 * 3, -20]


def test_returns_stop_at_an_episode_s_end_and_bootstrap_through_a_timeout():
    replay = Replay(5)
    for reward, terminal, continued in [
        (0, 0, 1),
        (0, 0, 1),
        (1, 0, 1),
        (2, 1, 0),
        (3, 0, 1),
        (4, 0, 1),
        (5, 0, 0),
    ]:
        row = {"reward": np.float32(reward), "terminal": bool(terminal), "continued": bool(continued)}
        replay.add({name: np.array([value]) for name, value in row.items()})
    returns, discounts, last = n_step_returns(replay, replay.latest(5), 3, 0.5)
    assert returns.tolist() == [1 + 1, 2, 3 + 2 + 1.25, 4 + 2.5, 5]
    assert discounts.tolist() == [0, 0, 0.125, 0.25, 0.5]
    assert replay["reward"][last].tolist() == [2, 2, 5, 5, 5]


def test_larger_errors_are_replayed_more_and_weigh_less():
    replay = PrioritisedReplay(10)
    replay.set_errors(replay.add({"x": np.zeros(2)}), np.array([0.95, -8.95]))
    rows, weights = replay.sample_by_priority(np.random.default_rng(0), 1000)
    assert rows.mean() == pytest.approx(0.75, abs=0.01)
    assert weights[rows == 0][0] / weights[rows == 1][0] == pytest.approx(3**0.5)


def test_alignment_undoes_a_rotation_shift_and_scale():
    rng = np.random.default_rng(0)
    previous = rng.normal(size=(200, 4)) * (3, 2, 1, 0.1)
    previous = (previous - previous.mean(axis=0)) / (previous - previous.mean(axis=0)).std()
    states = 7 * previous @ np.linalg.qr(rng.normal(size=(4, 4)))[0] + 5
    matrix, offset = normalise_and_align(states, previous)
    assert states @ matrix + offset == pytest.approx(previous, abs=1e-4)


def test_many_batches_in_one_call_train_as_one_call_for_each():
    from srl_nav.policy.double_dqn import DoubleDqn, build_q_network

    rng = np.random.default_rng(0)
    s_tm1, s_t = rng.normal(size=(2, 48, 4)).astype(np.float32)
    a_tm1, r_t, discount_t = rng.integers(3, size=48), rng.normal(size=48), rng.random(48)

    def train(calls, batches):
        network, target = (build_q_network(4, [8], 3, np.random.default_rng(1)) for _ in range(2))
        dqn = DoubleDqn(network, target, 0.05, 0.01)
        errors = [
            dqn.update([s_tm1[rows]], a_tm1[rows], r_t[rows], discount_t[rows], [s_t[rows]], batches=batches)
            for rows in np.split(np.arange(48), calls)
        ]
        return np.concatenate([*errors, *(weight.ravel() for weight in network.get_weights())])

    assert train(calls=2, batches=3) == pytest.approx(train(calls=6, batches=1), abs=1e-6)
