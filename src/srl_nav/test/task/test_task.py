import math

import numpy as np
import pytest

from srl_nav.experience.open_step import OpenStep
from srl_nav.params.loading import load_params
from srl_nav.policy.epsilon_greedy import EpsilonGreedy
from srl_nav.safety.guard import STOP
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.task.actions import action_commands
from srl_nav.task.decision import Decision
from srl_nav.task.lidar_aid import avoiding_turn
from srl_nav.task.rewards import bearing_reward, distance_reward
from srl_nav.task.seeds import Purpose, episode_seed

THESIS = load_params("thesis")
FORWARD, LEFT = (0.15, 0.0), (0.0, 0.15)


def test_rewards_by_hand():
    assert distance_reward((1, 1, 0), (4, 5), 0.2) == pytest.approx(1 - math.e)
    assert bearing_reward((0, 0, 3 * math.pi / 4), (-1, -1), 0.5) == pytest.approx(1 - math.exp(math.pi / 4))


@pytest.mark.parametrize(("near_beams", "expected"), [([], None), ([7], None), ([0, 7], 2), ([38, 33], 1)])
def test_the_lidar_aid_turns_towards_the_freer_side(near_beams, expected):
    scan = np.full(40, 2.0)
    scan[near_beams] = 0.6
    assert avoiding_turn(scan, action_commands(THESIS.task)) == expected


def test_epsilon_is_the_share_of_random_actions_and_all_are_random_before_the_first_fit():
    explorer, scan = EpsilonGreedy(THESIS, np.random.default_rng(0)), np.ones(40)
    assert np.mean([explorer.decide(scan, lambda: None) is not None for _ in range(5000)]) == pytest.approx(
        0.35, abs=0.02
    )
    assert {explorer.decide(scan, None).action for _ in range(100)} == {0, 1, 2}


def test_training_never_gets_a_scored_episode_s_seed():
    assert episode_seed(Purpose.TRAINING, 2**31 - 1, 2**30 - 1) < episode_seed(Purpose.CHECK, 0, 0)
    assert episode_seed(Purpose.CHECK, 2**31 - 1, 2**30 - 1) < episode_seed(Purpose.EVALUATION, 0, 0)


START, MIDDLE, END = 10 * SECOND, 10 * SECOND + SECOND // 5, 10 * SECOND + 3 * SECOND // 5


@pytest.mark.parametrize(
    ("actions", "executed", "end", "exact"),
    [
        ([(7, START)], [(START, FORWARD), (MIDDLE, FORWARD)], END, True),
        (
            [(7, START), (7, START)],
            [(START - 1, LEFT), (START, LEFT), (START, FORWARD), (END, LEFT)],
            END,
            True,
        ),
        ([], [(START, FORWARD)], END, False),
        ([(6, START)], [(START, FORWARD)], END, False),
        ([(7, MIDDLE)], [(START, FORWARD), (MIDDLE, FORWARD)], END, False),
        ([(7, START)], [], END, False),
        ([(7, START)], [(START, FORWARD), (MIDDLE, STOP)], END, False),
        ([(7, START)], [(START, FORWARD)], END + SECOND, False),
    ],
    ids=[
        "clean",
        "repeats",
        "lost action",
        "late action",
        "lost state",
        "not executed",
        "stopped",
        "lost scans",
    ],
)
def test_a_step_is_exact_only_if_its_own_action_alone_was_executed(actions, executed, end, exact):
    step = OpenStep(7, START)
    for number, stamp in actions:
        step.note_action(number, stamp, Decision(FORWARD, action=0))
    for stamp, command in executed:
        step.note_executed(stamp, command)
    assert step.is_exact(end, 0.6) == exact
