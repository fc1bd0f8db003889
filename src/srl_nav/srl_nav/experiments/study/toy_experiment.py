"""One run in one of Jonschkowski and Brock's tasks: explore, fit a state, fit Q, and score both."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import KNeighborsRegressor

from srl_nav.experiments.toy.encoders import METHODS
from srl_nav.experiments.toy.envs import EPISODE_STEPS, ExtendedNavigation, SimpleNavigation, SlotCars, ToyEnv
from srl_nav.experiments.toy.experience import explore, flat
from srl_nav.params.toy import ToyParams
from srl_nav.policy.fitted_q import fit_q
from srl_nav.task.seeds import Purpose, episode_seed

_TASKS: dict[str, Callable[[], ToyEnv]] = {
    "navigation_top": partial(SimpleNavigation, "top"),
    "navigation_egocentric": partial(SimpleNavigation, "egocentric"),
    "extended_navigation": ExtendedNavigation,
    "slot_cars": SlotCars,
}
_HELD_OUT_STEPS, _SCORED_EPISODES = 2000, 40


def run_toy(params: ToyParams, seed: int) -> dict[str, float]:
    """R^2 of probes for each true quantity on a held-out run, and the mean return of greedy episodes."""
    rng, make_env = np.random.default_rng(seed), _TASKS[params.task]
    seen = explore(make_env(), params.steps, episode_seed(Purpose.TRAINING, seed, 0))
    held_out = explore(make_env(), _HELD_OUT_STEPS, episode_seed(Purpose.CHECK, 0, 0))
    encode = METHODS[params.method](seen, params.state_size, rng) if params.method in METHODS else None

    def state(observations: np.ndarray, truths: Mapping[str, np.ndarray]) -> np.ndarray:
        if encode:
            return encode(observations).astype(float)
        scales = {name: values.std(axis=0) for name, values in seen.truths.items() if name != "other_car"}
        return np.hstack([truths[name] / scale for name, scale in scales.items()])

    states, other_states = (
        state(seen.observations, seen.truths),
        state(held_out.observations, held_out.truths),
    )
    scores = {}
    for kind, probe in (("r2", RidgeCV((1e-6, 1e-3, 1.0))), ("knn_r2", KNeighborsRegressor(10))):
        for name, truth in seen.truths.items():
            scores[f"{kind}_{name}"] = float(
                probe.fit(states, truth).score(other_states, held_out.truths[name])
            )

    envs = [make_env() for _ in range(_SCORED_EPISODES)]
    q_of, total = fit_q(states, seen.actions, seen.rewards, np.array(envs[0].commands), rng), 0.0
    starts = (env.reset(seed=episode_seed(Purpose.EVALUATION, 0, number)) for number, env in enumerate(envs))
    images, truths = zip(*starts, strict=True)
    for _ in range(EPISODE_STEPS):
        by_name = {name: np.array([truth[name] for truth in truths]) for name in truths[0]}
        actions = q_of(state(flat(np.array(images)), by_name)).argmax(axis=1)
        steps = (env.step(action) for env, action in zip(envs, actions, strict=True))
        images, rewards, _, _, truths = zip(*steps, strict=True)
        total += float(np.mean(rewards))
    return scores | {"return": total}
