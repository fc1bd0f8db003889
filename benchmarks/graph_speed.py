"""The graph over real DDS, with its default transports. Activate the workspace first.

Usage: unshare --net python benchmarks/graph_speed.py RUN lockstep|latency|memory|alone|acceptance...
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from lifecycle_msgs.srv import GetState
from rclpy.action import ActionClient
from results import keep
from srl_nav_interfaces.action import NavigateToPose
from srl_nav_interfaces.msg import Episode
from srl_nav_rigs.graph import Graph
from srl_nav_rigs.remote_graph import CRASHED, RemoteGraph
from srl_nav_rigs.usage import Usage

from srl_nav.geometry.poses import to_frame
from srl_nav.sensing.ros_fields import stamp_of
from srl_nav.sim.world import load_world
from srl_nav.storage.run_folder import Run

RUN = Run.open(sys.argv[1])


def note(trial: str, **figures: object) -> None:
    keep("graph_speed", trial=trial, world=RUN.manifest["world"], ros=os.environ.get("ROS_DISTRO"), **figures)


@contextmanager
def watching(kind: type = Graph) -> Iterator[Graph]:
    with tempfile.TemporaryDirectory() as folder, kind(folder) as graph:
        yield graph


def places(count: int) -> list[np.ndarray]:
    world, rng = load_world(RUN.world_file, 0.24), np.random.default_rng(0)
    return [to_frame(world.home, world.trip_space.random_place(rng, None)) for _ in range(count)]


def lockstep() -> None:
    with watching() as graph:
        episodes = graph.record(Episode, "episode", timed=True)
        graph.node.destroy_subscription(graph.heartbeats)  # watching costs time too
        graph.launch(mode="drive", run=RUN.path, episodes=20)
        graph.processes["manager"].wait()
    steps, seconds = sum(episode.steps for _, episode in episodes[1:]), episodes[-1][0] - episodes[0][0]
    success = np.mean([episode.outcome == "success" for _, episode in episodes])
    note("lockstep", steps_per_second=round(steps / seconds), success=success)


def latency() -> None:
    """From a scan's stamp, taken before rendering, until the guard's echo of `cmd_vel` is received."""
    with watching() as graph:
        executed = graph.record(TwistStamped, "cmd_vel_executed", timed=True)
        graph.launch(mode="drive", run=RUN.path, episodes=1000, clock="real_time")
        graph.wait_active()
        graph.node.destroy_subscription(graph.heartbeats)
        time.sleep(100)
    # At a step's first scan the old command is repeated before the new one comes; the last one counts.
    delays = {
        stamp_of(sent): heard - stamp_of(sent) / 1e9 for heard, sent in executed if sent.twist != Twist()
    }
    note(
        "latency",
        scans=len(delays),
        ms=(1000 * np.percentile(list(delays.values()), (50, 99))).round(1).tolist(),
    )


def memory() -> None:
    """Of all nine processes, the simulator included, after some goals in lockstep."""
    with watching() as graph:
        episodes = graph.record(Episode, "episode")
        graph.launch(mode="drive", run=RUN.path, clock="lockstep")
        for number, goal in enumerate(places(5)):
            graph.set_goal(goal)
            graph.wait(
                lambda number=number: sum(each.outcome != each.REFUSED for each in episodes) > number,
                "the drive",
            )
        note("memory", **Usage(graph.processes.values()).megabytes())


def alone() -> None:
    """The nodes of `robot.launch.py run:=RUN`, behind a stock robot's interface with an LDS-02."""
    with watching(RemoteGraph) as graph:
        graph.start_robot(RUN.world_file, "lds02")
        graph.start_workstation(run=RUN.path)
        graph.node.destroy_subscription(graph.heartbeats)
        usage = Usage(process for name, process in graph.processes.items() if name != "stock")
        misses = [graph.drive_to(goal)[1] for goal in places(3)]
        figures = {"success": np.mean(np.array(misses) <= 0.125), "crashed": bool(graph.now()[CRASHED])}
        note("alone", cores=usage.cores(), **usage.megabytes(), **figures)


def acceptance() -> None:
    """From sending an action's goal, which pre-empts the one before, to the answer."""
    with watching() as graph:
        client, delays = ActionClient(graph.node, NavigateToPose, "srl_nav/navigate_to_pose"), []
        graph.launch(mode="drive", run=RUN.path)
        graph.wait(
            lambda: graph.call(GetState, "bt_navigator/get_state").current_state.label == "active", "Nav2"
        )

        def send(goal: NavigateToPose.Goal) -> None:
            began = time.monotonic()
            client.send_goal_async(goal).add_done_callback(lambda _: delays.append(time.monotonic() - began))

        for x, y in places(50):
            goal = NavigateToPose.Goal()
            goal.pose.pose.position.x, goal.pose.pose.position.y = x, y
            graph.while_spinning(send, goal)
            time.sleep(0.3)
    note("acceptance", goals=len(delays), ms=(1000 * np.percentile(delays, (50, 100))).round(1).tolist())


if __name__ == "__main__":
    if len(subprocess.check_output(["ip", "-o", "link"]).splitlines()) > 1:
        sys.exit("run this under `unshare --net`")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for trial in sys.argv[2:]:
        {each.__name__: each for each in (lockstep, latency, memory, alone, acceptance)}[trial]()
