"""Records an exploring drive in the simulator as a bag."""

import sqlite3
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import Writer

from srl_nav.bags.writer import HUMBLE_VERSION, SensorWriter
from srl_nav.errors import SrlNavError
from srl_nav.evaluation.rollout import rollout
from srl_nav.navigation.explorer import Explorer
from srl_nav.params.loading import override
from srl_nav.params.schema import Params
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World
from srl_nav.task.decision import Decision
from srl_nav.task.seeds import Purpose, episode_seed


def collect(world: World, params: Params, steps: int, out: Path, progress: Callable[[float], None]) -> int:
    """Return the steps driven: fewer than asked if the robot hit something that its lidar cannot see."""
    explorer = Explorer(
        override(params, {"training.steps": steps}), "camera" in params.representation.sensors
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    split = f"{out.name}_0"  # the file is named after its folder, and `ros2 bag reindex` needs the number
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as folder:
        try:
            with Writer(Path(folder, split), version=HUMBLE_VERSION) as bag:
                drive = _RecordedDrive(world, params, steps, SensorWriter(bag))
                for _ in rollout([drive], lambda _: [explorer.step(drive.observation)]):
                    progress(drive.steps / steps)
        except sqlite3.Error as error:
            raise SrlNavError(f"{out}: cannot be written: {error}") from None
        Path(folder, split).rename(out)
    return drive.steps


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
        stamp, (rgb, scan) = SECOND + round(robot.time * 1e6) * 1000, robot.sensed
        self._writer.odometry(stamp, robot.odom, robot.velocity)
        self._writer.image(stamp, rgb)
        self._writer.scan(stamp, scan)
