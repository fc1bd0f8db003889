"""The one loop in which agents drive in a simulator, and the two kinds of episode that it runs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

import numpy as np

from srl_nav.geometry.poses import between, to_frame
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.robot import SimulatedRobot
from srl_nav.sim.world import World
from srl_nav.task.decision import Decision
from srl_nav.task.trip import TripRules


class Episode(Protocol):
    observation: Observation
    outcome: str

    def step(self, decision: Decision) -> None: ...


EpisodeT = TypeVar("EpisodeT", bound=Episode)


def rollout(
    episodes: Sequence[EpisodeT], decide: Callable[[list[EpisodeT]], Sequence[Decision]]
) -> Iterator[tuple[EpisodeT, Observation, Decision]]:
    """Runs them side by side. After each step it yields the episode, what it saw before, and the answer."""
    while running := [episode for episode in episodes if not episode.outcome]:
        for episode, decision in zip(running, decide(running), strict=True):
            before = episode.observation
            episode.step(decision)
            yield episode, before, decision


class SteppedEpisode:
    """An episode of the Gymnasium environment, a robot step at a time."""

    def __init__(self, env: NavigationEnv, seed: int, options: dict | None = None) -> None:
        obs, info = env.reset(seed=seed, options=options)
        self.env, self.goal, self.true_goal = env, obs["goal"], info["goal"]
        self.observation, self.pose, self.reward, self.outcome = env.observation, info["pose"], 0.0, ""

    def step(self, decision: Decision) -> None:
        _, self.reward, _, _, info = self.env.step(np.array(decision.command))
        self.observation, self.pose = self.env.observation, info["pose"]
        self.outcome = info.get("outcome") or (decision.status.value if decision.status.is_final else "")


class Trip:
    """A drive from wherever the robot stands to a goal, a scan at a time."""

    def __init__(self, robot: SimulatedRobot, world: World, params: Params, goal: Sequence[float]) -> None:
        self.robot, self._period = robot, params.sim.scan_period
        in_home_frame = between if len(goal) == 3 else to_frame
        self.true_goal, self.goal = (
            np.array(goal[:2]),
            in_home_frame(world.frame(params), goal).astype(np.float32),
        )
        self.shortest_path = world.free_space.shortest_path(robot.pose, goal)
        self.rules = TripRules(params, goal, self.shortest_path)
        self.observation, self.outcome = robot.observe(), ""

    def step(self, decision: Decision) -> None:
        robot, before = self.robot, self.robot.pose
        robot.drive(*decision.command, self._period)
        self.outcome = (
            self.rules.judge(before, robot.pose, self._period, robot.crashed, decision.status) or ""
        )
        self.observation = robot.observe()
