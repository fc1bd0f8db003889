"""A simulated stock robot, driven over a bad link with its clock ten years ahead.

It needs root and `faketime`. After `srl-nav pair` and activation, each side uses its own keys.

Usage: unshare --net python benchmarks/robot.py learn NEW_RUN | goals RUN WORLD LIDAR | faults RUN WORLD LIDAR
A fault that has its line in docs/results is not tried again.
"""

import os
import signal
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from results import keep, read_results
from srl_nav_rigs.remote_graph import CRASHED, WORKSTATION, RemoteGraph, X, Y
from srl_nav_rigs.usage import Usage
from std_srvs.srv import Trigger
from wifi import Link, second_host

from srl_nav.geometry.poses import from_frame, to_frame
from srl_nav.sim.world import World, load_world
from srl_nav.storage.keys import keystore
from srl_nav.storage.run_folder import Run
from srl_nav_nodes.bringup.manager import ON_ROBOT

GOALS, FAULTS = 20, 10
SECURED = os.environ.get("ROS_SECURITY_ENABLE") == "true"
RNG = np.random.default_rng(0)


def new_goal(graph: RemoteGraph, world: World, at_least: float = 0.0) -> np.ndarray:
    here = graph.now()[[X, Y]]
    while True:
        goal = to_frame(world.home, world.trip_space.random_place(RNG, from_frame(world.home, here)))
        if np.linalg.norm(goal - here) >= at_least:
            return goal


class Meter:
    """The link's traffic, and what the guard, its watchdog and the preprocessor take."""

    def __init__(self, graph: RemoteGraph, link: Link) -> None:
        self._link, self._usage = link, Usage(graph.processes[name] for name in ON_ROBOT)
        self._began, self._sent = time.monotonic(), link.bytes.value

    def figures(self) -> dict[str, float]:
        seconds, sent = time.monotonic() - self._began, self._link.bytes.value - self._sent
        load = {"kb_per_s": round(sent / seconds / 1000, 1), "robot_cpu": self._usage.cores()}
        return {"minutes": round(seconds / 60, 1), **load, **self._usage.megabytes(), "secured": SECURED}


def learn(graph: RemoteGraph, link: Link, run: str, world: World) -> None:
    graph.start_workstation(mode="train", run=run)
    graph.node.destroy_subscription(graph.heartbeats)  # or its copies would count as traffic
    graph.wait(lambda: graph.call(Trigger, "start").success or time.sleep(0.5), "the start")
    meter = Meter(graph, link)
    graph.wait(
        lambda: time.sleep(1) or graph.processes["manager"].poll() is not None,
        "the end",
        1800,
    )
    assert [each.outcome for each in graph.episodes] == ["mapped"], graph.episodes[0].reason
    facts = {key: Run.open(run).manifest[key] for key in ("steps", "status")}
    keep("robot", trial="learn", **facts, crashed=bool(graph.now()[CRASHED]), **meter.figures())


def goals(graph: RemoteGraph, link: Link, run: str, world: World) -> None:
    graph.start_workstation(run=run)
    graph.node.destroy_subscription(graph.heartbeats)
    meter, drives = Meter(graph, link), [graph.drive_to(new_goal(graph, world)) for _ in range(GOALS)]
    success = np.mean([miss <= 0.125 for _, miss in drives])
    row = {
        "world": world.path.stem,
        "people": world.layout.people,
        "lidar": sys.argv[4],
        "success": success,
        "crashed": bool(graph.now()[CRASHED]),
    }
    keep(
        "robot",
        trial="goals",
        **row,
        failures=[
            f"{each.outcome}: {each.reason}"
            for each in graph.episodes
            if each.outcome not in ("arrived", "refused")
        ],
        **meter.figures(),
    )


def faults(graph: RemoteGraph, link: Link, run: str, world: World) -> None:
    """Each lasts 3 s. The time to stop runs to the last stop, so moving again afterwards would show."""

    def signalling(number: int, *names: str) -> None:
        for name in names:
            os.killpg(graph.processes[name].pid, number)

    kinds = {
        "link cut": lambda on: setattr(link.held, "value", on),
        "workstation frozen": lambda on: signalling(signal.SIGSTOP if on else signal.SIGCONT, *WORKSTATION),
        "lidar silent": lambda on: signalling(signal.SIGUSR1, "stock"),
    }
    graph.start_workstation(run=run)
    for name, fault in kinds.items():
        if any(row["trial"] == name for row in read_results("robot")):
            continue
        delays = []
        for _ in range(FAULTS):
            graph.set_off(new_goal(graph, world, at_least=0.8))
            time.sleep(RNG.uniform(0.0, 0.4))
            began = time.monotonic()
            fault(True)
            time.sleep(3.0)
            fault(False)
            time.sleep(1.0)
            if name == "lidar silent":
                began = float(graph.log("stock").rpartition("missed a scan at")[2].split()[0])
            delays.append(graph.stopped_after(began))
        stops = {"median_s": round(float(np.median(delays)), 2), "worst_s": round(max(delays), 2)}
        keep("robot", trial=name, times=FAULTS, **stops, crashed=bool(graph.now()[CRASHED]))


if __name__ == "__main__":
    trial, run, world, lidar = (*sys.argv[1:], "small", "lds02")[:4]
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    # Not behind: faketime misses pthread_mutex_timedlock, so shared memory's locks would time out at once.
    other_clock = ["env", f"LD_PRELOAD={library}", "FAKETIME=+10y", "DONT_FAKE_MONOTONIC=1"]
    if SECURED:
        other_clock.append(f"ROS_SECURITY_KEYSTORE={keystore()}_for_robot")
    with second_host() as link, tempfile.TemporaryDirectory() as folder, RemoteGraph(folder) as graph:
        graph.start_robot(world, lidar, prefix=[*link.prefix, *other_clock])
        {"learn": learn, "goals": goals, "faults": faults}[trial](graph, link, run, load_world(world, 0.24))
