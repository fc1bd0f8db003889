"""The graph over real DDS, on loopback.

Usage: python benchmarks/graph_speed.py RUN lockstep|latency|acceptance|memory
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import srl_nav_rigs.loopback  # noqa: F401
from geometry_msgs.msg import Twist, TwistStamped
from lifecycle_msgs.srv import GetState
from rclpy.action import ActionClient
from results import keep
from srl_nav_interfaces.action import NavigateToPose
from srl_nav_interfaces.msg import Episode
from srl_nav_rigs.graph import Graph

from srl_nav.sensing.ros_fields import stamp_of


def lockstep(run: str) -> None:
    with tempfile.TemporaryDirectory() as folder, Graph(folder) as graph:
        episodes = graph.record(Episode, "episode", timed=True)
        graph.node.destroy_subscription(graph.heartbeats)  # watching costs time too
        graph.launch(mode="drive", run=run, episodes=40)
        graph.processes["manager"].wait()
    steps, seconds = sum(episode.steps for _, episode in episodes[1:]), episodes[-1][0] - episodes[0][0]
    success = np.mean([episode.outcome == "success" for _, episode in episodes])
    print(f"Lockstep: {steps / seconds:.0f} steps/s, resets included; success {success:.1%}")


def latency(run: str) -> None:
    """From a scan's stamp, taken before rendering, until the guard's echo of `cmd_vel` is received."""
    with tempfile.TemporaryDirectory() as folder, Graph(folder) as graph:
        executed = graph.record(TwistStamped, "cmd_vel_executed", timed=True)
        graph.launch(mode="drive", run=run, episodes=1000, clock="real_time")
        graph.wait_active()
        graph.node.destroy_subscription(graph.heartbeats)
        time.sleep(100)
    # At a step's first scan the old command is repeated before the new one comes; the last one counts.
    delays = {
        stamp_of(sent): heard - stamp_of(sent) / 1e9 for heard, sent in executed if sent.twist != Twist()
    }
    median, tail = 1000 * np.percentile(list(delays.values()), (50, 99))
    print(
        f"Sensor to cmd_vel over {len(delays)} scans: median {median:.1f} ms, 99th percentile {tail:.1f} ms"
    )


def acceptance(run: str) -> None:
    """From sending an action's goal, which pre-empts the one before, to the answer."""
    with tempfile.TemporaryDirectory() as folder, Graph(folder) as graph:
        client, delays = ActionClient(graph.node, NavigateToPose, "srl_nav/navigate_to_pose"), []
        graph.launch(mode="drive", run=run)
        graph.wait(
            lambda: graph.call(GetState, "bt_navigator/get_state").current_state.label == "active", "Nav2"
        )

        def send(goal: NavigateToPose.Goal) -> None:
            began = time.monotonic()
            client.send_goal_async(goal).add_done_callback(lambda _: delays.append(time.monotonic() - began))

        for number in range(50):
            goal = NavigateToPose.Goal()
            goal.pose.pose.position.x = 0.3 * (-1) ** number
            graph.while_spinning(send, goal)
            time.sleep(0.5)
    keep(
        "lasting_maps",
        name="acceptance",
        goals=len(delays),
        ms=np.percentile(delays, (50, 100)).round(3).dot(1000).tolist(),
    )


def memory(run: str) -> None:
    """Each node's resident megabytes, every 10,000 lockstep steps."""
    with tempfile.TemporaryDirectory() as folder, Graph(folder) as graph:
        episodes = graph.record(Episode, "episode")
        graph.node.destroy_subscription(graph.heartbeats)
        graph.launch(mode="drive", run=run, episodes=100_000)
        for steps in (1000, *range(10_000, 100_001, 10_000)):
            while sum(episode.steps for episode in episodes) < steps:
                time.sleep(2.0)
            pages = {
                name: Path(f"/proc/{each.pid}/statm").read_text().split()[1]
                for name, each in graph.processes.items()
            }
            keep(
                "graph_memory",
                steps=steps,
                **{name: round(int(count) / 256, 1) for name, count in pages.items()},
            )


if __name__ == "__main__":
    {"lockstep": lockstep, "latency": latency, "acceptance": acceptance, "memory": memory}[sys.argv[2]](
        sys.argv[1]
    )
