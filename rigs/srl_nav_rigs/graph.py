"""Runs the installed nodes as separate processes, and watches them over real DDS."""

import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import rclpy
from ament_index_python.packages import get_package_prefix
from geometry_msgs.msg import Point
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.executors import SingleThreadedExecutor
from srl_nav_interfaces.msg import Heartbeat
from srl_nav_interfaces.srv import SetGoal

from srl_nav.yaml_file import to_yaml
from srl_nav_nodes.bringup.launching import plan_simulation
from srl_nav_nodes.bringup.manager import ORDER
from srl_nav_nodes.common import qos

NODES = (*ORDER, "manager")
ON_WHEELS = Path(sys.prefix, "share", "rclpy").exists()
_numbers = itertools.count()


class Graph:
    def __init__(self, folder):
        self.folder, self.namespace = Path(folder), f"/test_{os.getpid()}_{next(_numbers)}"
        self.processes, self.beats, self.values = {}, {}, {}
        self._clients = {}

    def __enter__(self):
        self._context = rclpy.Context()
        rclpy.init(context=self._context, args=[])
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=self._context)
        self.heartbeats = self.node.create_subscription(Heartbeat, "heartbeat", self._hear, qos.RELIABLE)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._spinning = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, kind, error, trace):
        try:
            self.interrupt()
        finally:
            self._spinning = False
            self._thread.join()
            self.node.destroy_node()
            rclpy.shutdown(context=self._context)
        if error:
            print(*(f"--- {name}\n{self.log(name)[-3000:]}" for name in self.processes), sep="\n")

    def launch(self, nodes=NODES, **arguments):
        """Start nodes as sim.launch.py would for these arguments."""
        self.values = plan_simulation({key: str(value) for key, value in arguments.items()}).values
        for name in nodes:
            self.start(name)

    def start(self, name, prefix=(), **values):
        file = self.folder / f"{name}.yaml"
        file.write_text(to_yaml({"/**": {"ros__parameters": {"mode": "drive"} | self.values | values}}))
        program = Path(get_package_prefix("srl_nav_nodes"), "lib", "srl_nav_nodes", name)
        self.spawn(name, [*prefix, program], "--params-file", file)

    def spawn(self, name, command, *ros_arguments):
        command = [*command, "--ros-args", *ros_arguments, "-r", f"__ns:={self.namespace}"]
        environment = os.environ | {"ROS_HOME": str(self.folder)}
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                command, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        self.beats.pop(name, None)

    def kill(self, name):
        os.killpg(self.processes[name].pid, signal.SIGKILL)
        self.processes[name].wait()

    def interrupt(self, *names):
        """Ctrl-C. Returns each node's exit status."""
        chosen = {name: self.processes[name] for name in names or self.processes}
        for process in chosen.values():
            process.send_signal(signal.SIGCONT)
            process.send_signal(signal.SIGINT)
        try:
            return {name: self.exit_status(name, 60) for name in chosen}
        finally:
            for process in chosen.values():
                process.kill()

    def exit_status(self, name, seconds):
        """The wheels' Fast DDS hangs in about one exit of 300, until the node's own time limit ends it."""
        status = self.processes[name].wait(seconds)
        return 0 if ON_WHEELS and status == -signal.SIGALRM else status

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def wait(self, condition, what, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"timed out waiting for {what}"
            time.sleep(0.02)
        return result

    def wait_active(self, *names):
        for name in names or NODES:
            self.wait(
                lambda name=name: self.state(name) == State.PRIMARY_STATE_ACTIVE, f"{name} to be active"
            )

    def state(self, name):
        return self.beats[name].state if name in self.beats else None

    def record(self, kind, topic, profile=qos.RELIABLE, timed=False):
        """A list that fills with the topic's messages, or with (arrival time, message)."""
        heard = []

        def note(message):
            heard.append((time.time(), message) if timed else message)

        self.node.create_subscription(kind, topic, note, profile)
        return heard

    def publisher(self, kind, topic, profile=qos.RELIABLE):
        publisher = self.node.create_publisher(kind, topic, profile)
        self.wait(publisher.get_subscription_count, f"a subscriber on {topic}")
        time.sleep(0.3)  # the subscriber has to discover us too
        return publisher

    def call(self, kind, service, **fields):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
            self.wait(self._clients[service].service_is_ready, service)
            time.sleep(0.7)  # a server drops its answer to a client that it has not discovered yet
        client = self._clients[service]
        self.wait(client.service_is_ready, service)
        answer = client.call_async(kind.Request(**fields))
        self.wait(answer.done, f"an answer from {service}")
        return answer.result()

    def set_goal(self, goal):
        """It asks until the graph is ready to take one."""
        point = Point(x=float(goal[0]), y=float(goal[1]))
        self.wait(
            lambda: self.call(SetGoal, "set_goal", goal=point).accepted or time.sleep(0.3),
            f"{goal} to be taken",
        )

    def while_spinning(self, function, *arguments):
        """Call it on the executor's thread. From another, an action client may drop a quick answer."""
        task = self._executor.create_task(function, *arguments)
        self.wait(task.done, "the executor")
        return task.result()

    def change(self, name, *labels):
        calls = (
            self.call(ChangeState, f"{name}/change_state", transition=Transition(label=x)) for x in labels
        )
        return all(answer.success for answer in calls)

    def _hear(self, beat):
        self.beats[beat.node] = beat

    def _spin(self):
        while self._spinning:
            self._executor.spin_once(timeout_sec=0.05)
