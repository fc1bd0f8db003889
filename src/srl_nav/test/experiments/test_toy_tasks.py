import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sklearn.linear_model import LinearRegression

from srl_nav.experiments.study.toy_experiment import run_toy
from srl_nav.experiments.toy.encoders import principal_components, slow_features
from srl_nav.experiments.toy.envs import SimpleNavigation
from srl_nav.experiments.toy.experience import explore
from srl_nav.params.toy import ToyParams


@pytest.mark.parametrize("name", ["SimpleNavigation", "ExtendedNavigation", "SlotCars"])
def test_each_task_passes_gymnasium_s_checker(name):
    check_env(gymnasium.make(f"srl_nav/{name}-v0").unwrapped)


def test_exploration_pairs_equal_actions_and_slow_features_find_the_position():
    seen = explore(SimpleNavigation("top"), 2000, seed=0)
    assert len(seen.pairs()) >= 1000
    assert not np.diff(seen.actions[seen.pairs()]).any()
    assert set(seen.rewards) == {-1, 0, 10}

    def r2(method):
        states = method(seen, 2, np.random.default_rng(0))(seen.observations)
        return LinearRegression().fit(states, seen.truths["x"]).score(states, seen.truths["x"])

    assert r2(principal_components) < 0.5 < 0.8 < r2(slow_features)


def test_the_priors_follow_the_driven_car_alone_and_it_learns_to_brake():
    scores = run_toy(ToyParams(task="slot_cars"), seed=100)
    assert scores["r2_driven_car"] > 0.8 > 0.1 > scores["r2_other_car"]
    assert scores["return"] > 0  # one flight off the track costs more than a whole episode earns
