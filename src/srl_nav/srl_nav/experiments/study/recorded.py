"""The drive on which methods are compared: columns of steps, with poses for the rewards and the probes."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import numpy as np

from srl_nav.bags.bag import Bag
from srl_nav.bags.drives import read_drive
from srl_nav.bags.topics import TopicChoice, topics_of
from srl_nav.bags.transitions import read_transitions
from srl_nav.bags.types import TRANSITION
from srl_nav.errors import InputError
from srl_nav.experience.drive import held_out_rows
from srl_nav.experience.steps import columns_of, steps_along
from srl_nav.experience.transition import Transition
from srl_nav.geometry.poses import between, to_frame
from srl_nav.params.loading import override
from srl_nav.params.schema import Params
from srl_nav.recipes.classical import Classical
from srl_nav.recipes.thesis import Thesis
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.world import World
from srl_nav.task.episode import Episode
from srl_nav.training.collecting import random_steps
from srl_nav.training.learners.base import no_progress

Steps = dict[str, np.ndarray]
_FEWEST = 200


def simulated_steps(world: World, params: Params) -> Steps:
    """Random actions from random starts. The priors see the rewards of the world's goal, or else of home.

    That goal is not the drive's own, which would keep every start away from it.
    """
    goal = to_frame(world.frame(params), world.layout.goal or world.home).astype(np.float32)
    rules, env = Episode(params.task, goal.tolist(), world.diagonal), NavigationEnv(world, params)
    steps = []
    for step in islice(random_steps(env, Thesis(params)), params.step_limit):
        reward, _ = rules.judge(np.asarray(step.next_observation.true_pose).tolist(), step.outcome == "crash")
        steps.append(step._replace(goal=goal, reward=reward))
    return _columns(steps)


def steps_in_bags(paths: Sequence[Path], params: Params, say: Callable[[str], None]) -> Steps:
    """With the true poses that `collect` recorded, or else with those of a map made from the bags."""
    with ExitStack() as stack:
        bags = [stack.enter_context(Bag(path)) for path in paths]
        steps = read_transitions(bags, None, say) if all(topics_of(bag, TRANSITION) for bag in bags) else []
        if not steps or any(step.observation.true_pose is None for step in steps):
            steps = _mapped_steps(bags, params, say)
    if max((step.action for step in steps), default=0) >= len(params.task.speeds):
        raise InputError(f"the bags use more than the {len(params.task.speeds)} actions of task.speeds")
    return _columns(steps)


def split(steps: Steps) -> tuple[Steps, Steps]:
    """Nine stretches in ten, and the rest."""
    held_out = held_out_rows(len(steps["pose"]), 200)
    steps = steps | {"continued": steps["continued"] & (held_out == np.roll(held_out, -1))}
    return tuple({name: values[rows] for name, values in steps.items()} for rows in (~held_out, held_out))  # type: ignore[return-value]


def _mapped_steps(bags: Sequence[Bag], params: Params, say: Callable[[str], None]) -> list[Transition]:
    drive = read_drive(bags, params, TopicChoice(), say, every=params.task.step_interval)
    mapped = Classical(override(params, {"representation.method": "classical"})).map_of(drive, no_progress)
    seen, rows = drive.observations, sorted(mapped.anchors)
    poses = between(mapped.first_pose(), np.array([mapped.pose_of(row) for row in rows]))
    joined = (np.diff(drive.stretch[rows], prepend=-1) == 0) & (np.diff(rows, prepend=0) == 1)
    views = [seen[row]._replace(true_pose=pose) for row, pose in zip(rows, poses, strict=True)]
    return steps_along(views, poses, joined, params)


def _columns(steps: list[Transition]) -> Steps:
    if len(steps) < _FEWEST:
        raise InputError(f"the drive has {len(steps)} steps; a comparison needs at least {_FEWEST}")
    return columns_of(steps) | {
        "pose": np.array([step.observation.true_pose for step in steps]),
        "next_pose": np.array([step.next_observation.true_pose for step in steps]),
        "crashed": np.array([step.outcome == "crash" for step in steps]),
    }
