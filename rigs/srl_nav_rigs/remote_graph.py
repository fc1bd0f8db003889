"""The nodes as robot.launch.py and remote.launch.py start them, around a simulated stock robot."""

import math
import sys
import time
from pathlib import Path

import numpy as np
from srl_nav_interfaces.msg import Episode

from srl_nav_nodes.bringup.launching import plan_remote, plan_robot, starting_itself
from srl_nav_nodes.bringup.manager import ON_ROBOT, ON_WORKSTATION
from srl_nav_rigs.graph import Graph

WORKSTATION = (*ON_WORKSTATION, "manager")
TIME, X, Y, YAW, SPEED, TURN_RATE, CRASHED = range(7)


class RemoteGraph(Graph):
    def start_robot(self, world, lidar, params="default", prefix=(), tracker=()):
        """`prefix` is the command that runs a program on the robot's computer."""
        self.episodes, self._rows, self._robot = self.record(Episode, "episode"), [], (params, prefix)
        (self.folder / "truth").touch()
        self._read = 0
        script = Path(__file__).with_name("stock_robot.py")
        self.spawn(
            "stock", [*prefix, sys.executable, script, world, lidar, params, self.folder / "truth", *tracker]
        )
        for name in ON_ROBOT:
            self.start_on_robot(name)

    def start_on_robot(self, name):
        params, prefix = self._robot
        self.start(name, prefix, **starting_itself(plan_robot({"params": params})).values)

    def start_workstation(self, **arguments):
        self.values = plan_remote({key: str(value) for key, value in arguments.items()}).values
        for name in WORKSTATION:
            self.start(name)
        self.wait_active(*ON_ROBOT, *WORKSTATION)

    def truth(self, since=0.0):
        with (self.folder / "truth").open() as file:
            file.seek(self._read)
            text = file.read().rpartition("\n")[0]
        self._read += len(text) + bool(text)
        self._rows += [tuple(map(float, line.split())) for line in text.splitlines()]
        first = len(self._rows)
        while first > 0 and (first == len(self._rows) or self._rows[first - 1][TIME] >= since):
            first -= 1
        return np.array(self._rows[first:]).reshape(-1, 7)

    def now(self):
        return self.truth(math.inf)[-1]

    def drive_to(self, goal):
        """The outcome by the robot's own judgement, and how near it really came."""
        self.set_goal(goal)
        began = time.monotonic()

        def ends():
            return [
                each
                for each in self.episodes
                if each.outcome != Episode.REFUSED and np.allclose(each.goal, goal)
            ]

        ended = len(ends())
        self.wait(lambda: len(ends()) > ended, "the drive to end", seconds=240)
        time.sleep(0.5)
        return ends()[-1].outcome, float(np.linalg.norm(self.truth(began)[:, [X, Y]] - goal, axis=1).min())

    def set_off(self, goal):
        self.set_goal(goal)
        self.wait(lambda: self.now()[SPEED] > 0.05, "the robot to drive")

    def stopped_after(self, moment):
        """Seconds from a steady time to the last stop of the motors. Infinite if they still run."""
        rows = self.truth(moment - 1.0)
        moving = np.flatnonzero(rows[:, [SPEED, TURN_RATE]].any(axis=1))
        if not len(moving):
            return 0.0
        return math.inf if moving[-1] == len(rows) - 1 else rows[moving[-1] + 1, TIME] - moment
