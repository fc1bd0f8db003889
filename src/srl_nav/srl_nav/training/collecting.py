"""Records an exploring drive in the simulator as a bag."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import Writer

from srl_nav.bags.writer import HUMBLE_VERSION, SensorWriter
from srl_nav.params.schema import Params
from srl_nav.planning.exploration import CoverageExplorer
from srl_nav.sensing.observation import observe
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World
from srl_nav.task.actions import action_commands, command_of
from srl_nav.task.seeds import Purpose, episode_seed

_SCANS_PER_STEP = 3  # 5 Hz, as an LDS-01's


def collect(world: World, params: Params, steps: int, out: Path, progress: Callable[[float], None]) -> int:
    """Return the steps driven: fewer than asked if the robot hit something that its lidar cannot see."""
    seed, period = params.training.seed, params.task.step_interval / _SCANS_PER_STEP
    simulator, commands = Simulator(world, params), action_commands(params.task)
    simulator.reset(world.home, np.random.default_rng(episode_seed(Purpose.TRAINING, seed, 0)))
    explorer, driven = CoverageExplorer(params, np.random.default_rng(seed)), 0
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as folder:
        with Writer(Path(folder, out.name), version=HUMBLE_VERSION) as bag:
            writer = SensorWriter(bag)
            for tick in range(steps * _SCANS_PER_STEP + 1):
                stamp, rgb, scan = SECOND + round(tick * period * SECOND), simulator.image(), simulator.scan()
                writer.odometry(stamp, simulator.odom, simulator.velocity)
                writer.image(stamp, rgb)
                writer.scan(stamp, scan)
                driven, within_step = divmod(tick, _SCANS_PER_STEP)
                if simulator.crashed:
                    break
                if not within_step:
                    progress(driven / steps)
                    seen = observe(rgb, scan, simulator.odom)
                    command = command_of(commands, explorer.explore(seen.scan, seen.odom, can_exploit=False))
                simulator.drive(float(command[0]), float(command[1]), period)
        Path(folder, out.name).rename(out)
    return driven
