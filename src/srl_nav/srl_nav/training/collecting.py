"""Records a drive in the simulator as a bag."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import Writer

from srl_nav.bags.writer import HUMBLE_VERSION, SensorWriter
from srl_nav.errors import SrlNavError
from srl_nav.evaluation.rollout import SteppedEpisode, rollout
from srl_nav.experience.transition import Transition
from srl_nav.geometry.poses import between
from srl_nav.params.schema import Params
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.sim.env import NavigationEnv
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World
from srl_nav.task.actions import action_commands
from srl_nav.task.decision import Decision
from srl_nav.task.seeds import Purpose, episode_seed
from srl_nav.training.recipe import Recipe

_PAUSE = 3 * SECOND  # between episodes, so that a reader does not join them


def collect(world: World, recipe: Recipe, out: Path, progress: Callable[[float], None]) -> int:
    """Return the steps driven: fewer than `training.steps` if an explorer hit what its sensors missed."""
    out.parent.mkdir(parents=True, exist_ok=True)
    split = f"{out.name}_0"  # the file is named after its folder, and `ros2 bag reindex` needs the number
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as folder:
        try:
            with Writer(Path(folder, split), version=HUMBLE_VERSION) as bag:
                steps = 0
                for steps in (_explore if recipe.params.makes_map else _wander)(
                    world, recipe, SensorWriter(bag)
                ):
                    progress(steps / recipe.params.training.steps)
        except sqlite3.Error as error:
            raise SrlNavError(f"{out}: cannot be written: {error}") from None
        Path(folder, split).rename(out)
    return steps


def random_steps(env: NavigationEnv, recipe: Recipe) -> Iterator[Transition]:
    """Episodes of random actions, without end. The true poses are there for rewards and scoring."""
    driver, frame = recipe.driver(), env.world.frame(env.params)

    def with_truth(episode: SteppedEpisode) -> Observation:
        return episode.observation._replace(true_pose=between(frame, episode.pose).astype(np.float32))

    for number in count():
        episode = SteppedEpisode(env, episode_seed(Purpose.TRAINING, recipe.params.training.seed, number))
        driver.begin(number, at_home=True)
        after = with_truth(episode)
        for step, (_, _, decision) in enumerate(
            rollout([episode], lambda own: [driver.step(own[0].observation, None)])
        ):
            before, after, outcome = after, with_truth(episode), episode.outcome or None
            yield Transition(
                number, step, before, episode.goal, decision.action, episode.reward, after, outcome
            )


def _wander(world: World, recipe: Recipe, writer: SensorWriter) -> Iterator[int]:
    env, stamp = NavigationEnv(world, recipe.params), 0
    for number, step in enumerate(islice(random_steps(env, recipe), recipe.params.training.steps)):
        stamp += round((step.next_observation.stamp - step.observation.stamp) * SECOND) + _PAUSE * (
            not step.step
        )
        writer.sensors(stamp, *env.simulator.sensed, env.simulator.odom, env.simulator.velocity)
        writer.transition(stamp, number, step, action_commands(recipe.params.task)[step.action].tolist())
        yield number + 1


def _explore(world: World, recipe: Recipe, writer: SensorWriter) -> Iterator[int]:
    drive, driver = (
        _RecordedDrive(world, recipe.params, recipe.params.training.steps, writer),
        recipe.driver(),
    )
    driver.begin(0, at_home=True)
    for _ in rollout([drive], lambda _: [driver.step(drive.observation, None)]):
        yield drive.steps


class _RecordedDrive:
    """Each step is recorded at the lidar's rate."""

    def __init__(self, world: World, params: Params, limit: int, writer: SensorWriter) -> None:
        self._robot, self._writer, self._limit = Simulator(world, params), writer, limit
        self._robot.reset(
            world.home, np.random.default_rng(episode_seed(Purpose.TRAINING, params.training.seed, 0))
        )
        self._scans = max(1, int(params.task.step_interval / params.sim.scan_period + 1e-6))
        self._period = params.task.step_interval / self._scans
        self.steps, self.outcome = 0, ""
        self._record()

    def step(self, decision: Decision) -> None:
        for _ in range(self._scans):
            self._robot.drive(*decision.command, self._period)
            self._record()
        self.steps += not self._robot.crashed
        self.outcome = "crash" if self._robot.crashed else "timeout" if self.steps == self._limit else ""

    def _record(self) -> None:
        robot, self.observation = self._robot, self._robot.observe()
        self._writer.sensors(
            SECOND + round(robot.time * 1e6) * 1000, *robot.sensed, robot.odom, robot.velocity
        )
