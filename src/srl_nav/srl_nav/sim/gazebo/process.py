"""A private, headless Gazebo, stepped without ROS."""

import os
import re
import socket
import struct
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from srl_nav.errors import SimulatorError
from srl_nav.params.schema import Params
from srl_nav.sensing.scan import RawScan
from srl_nav.sim.gazebo.display import spawn_dependent, start_display
from srl_nav.sim.gazebo.install import build_stepper, find_gazebo, gazebo_environment
from srl_nav.sim.gazebo.robot import GazeboRobot, Pose
from srl_nav.sim.gazebo.sdf import PHYSICS_STEP, ROBOT_NAME, WORLD_NAME, write_sdf
from srl_nav.sim.world import World

START_LIMIT, STEP_LIMIT = 120.0, 20.0  # s
_ADVANCE, _TELEPORT, _FRAME = range(3)


def start_gazebo(world: World, params: Params, stepped: bool = True) -> GazeboRobot:
    return GazeboRobot(world, params, GazeboProcess(world, params, stepped), stepped)


class GazeboProcess:
    def __init__(self, world: World, params: Params, stepped: bool = True) -> None:
        prefix = find_gazebo()
        stepper = build_stepper(prefix)
        with ExitStack() as cleanup:
            self._cleanup = cleanup
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="srl_nav_gazebo_")))
            self._log = cleanup.enter_context((folder / "log").open("a+", errors="replace"))
            sdf = write_sdf(world, params, folder, stepped)
            self.environment = os.environ | gazebo_environment(prefix, folder.name) | {"HOME": str(folder)}
            display, self.environment["DISPLAY"] = start_display()
            cleanup.enter_context(display)
            cleanup.callback(display.terminate)
            self._socket, theirs = socket.socketpair()
            self._socket.settimeout(START_LIMIT)
            self._answers = cleanup.enter_context(cleanup.enter_context(self._socket).makefile("rb"))
            with theirs:
                arguments = [stepper, sdf, WORLD_NAME, ROBOT_NAME, theirs.fileno(), PHYSICS_STEP]
                output = {"stdout": self._log, "stderr": self._log}
                self.process = spawn_dependent(
                    arguments, env=self.environment, pass_fds=[theirs.fileno()], **output
                )
            cleanup.enter_context(self.process)
            cleanup.callback(self.process.kill)
            self._cleanup = cleanup.pop_all()

    def advance(self, speed: float, turn_rate: float, iterations: int) -> tuple[Pose, Pose]:
        values = np.frombuffer(self._ask(_ADVANCE, speed, turn_rate, iterations)).tolist()
        return tuple(values[:3]), tuple(values[3:])

    def teleport(self, pose: Sequence[float]) -> None:
        self._ask(_TELEPORT, *pose)

    def frame(self) -> tuple[RawScan, np.ndarray]:
        pixels = np.frombuffer(self._ask(_FRAME, 0, 0, 0), np.uint8)
        values = np.frombuffer(self._ask())
        self._socket.settimeout(STEP_LIMIT)  # the renderer has started
        scan = RawScan(values[4:].astype(np.float32), *values[1:4].tolist())
        return scan, pixels.reshape(int(values[0]), -1, 3)

    def close(self) -> None:
        self._cleanup.close()

    def _ask(self, *request: float) -> bytes:
        """Send a request, if one is given, and read one answer."""
        try:
            self._socket.sendall(struct.pack(f"{len(request)}d", *request))
            (size,) = struct.unpack("Q", self._answers.read(8))
            return struct.unpack(f"{size}s", self._answers.read(size))[0]
        except TimeoutError:
            raise SimulatorError(
                f"Gazebo has hung: no answer in {self._socket.gettimeout():.0f} s{self._last_words()}"
            ) from None
        except (OSError, struct.error):
            raise SimulatorError(f"Gazebo has crashed{self._last_words()}") from None

    def _last_words(self) -> str:
        self._log.seek(0)
        plain = re.sub(r"\x1b\[[\d;]*m", "", self._log.read())
        # conda-forge's build complains of an Ogre plug-in that it does not need.
        lines = [line for line in plain.splitlines() if "[Err]" in line and "Ogre Plugin" not in line]
        return f"; its last error was: {lines[-1].strip()}" if lines else ""
