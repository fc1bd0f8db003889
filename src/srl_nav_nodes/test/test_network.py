"""Who can reach the graph."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from ament_index_python.packages import get_package_prefix
from cryptography import x509
from srl_nav_rigs.graph import ON_WHEELS

from srl_nav.cli.pair import pair
from srl_nav.errors import InputError
from srl_nav_nodes.bringup.network import confined, secured

ACTIVATE = Path(__file__).parents[3] / "tools" / "activate.bash"
# Where Wi-Fi drops multicast, users give the robot their workstation's address.
PEERS = """<profiles><participant profile_name="peers" is_default_profile="true"><rtps><builtin>
<initialPeersList><locator><udpv4><address>239.255.0.1</address></udpv4></locator>
<locator><udpv4><address>192.0.2.1</address></udpv4></locator>
</initialPeersList></builtin></rtps></participant></profiles>"""
# Says its name on a topic, and prints each other name that it hears there.
TALKER = """
import sys, rclpy
from std_msgs.msg import String
rclpy.init(args=[])
node, name = rclpy.create_node(sys.argv[1]), sys.argv[1]
names = node.create_publisher(String, "names", 10)
node.create_subscription(String, "names", lambda heard: print(heard.data, flush=True), 10)
node.create_timer(0.1, lambda: names.publish(String(data=name)))
rclpy.spin(node)
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    for name in ("ROS_SECURITY_ENABLE", "ROS_SECURITY_KEYSTORE"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def talk(home):
    """Starts a talker, and returns a function that gives the names that it has heard."""
    processes = []

    def start(name, environment, prefix=()):
        with (home / name).open("w") as log:
            command = [*prefix, sys.executable, "-c", TALKER, name]
            processes.append(subprocess.Popen(command, env=os.environ | environment, stdout=log))
        return lambda: {line for line in (home / name).read_text().splitlines() if line.isidentifier()}

    yield start
    for process in processes:
        process.kill()


@pytest.fixture
def other_machine():
    if not os.environ.get("SRL_NAV_TEST_ISOLATED"):
        pytest.skip("a second machine needs a network namespace of the tests' own")
    with subprocess.Popen(["unshare", "--net", "sh", "-c", "echo up; exec cat"], stdin=-1, stdout=-1) as host:
        host.stdout.readline()
        prefix = ["nsenter", f"--target={host.pid}", "--net"]
        subprocess.run(f"ip link add lan0 type veth peer name lan1 netns {host.pid}".split(), check=True)
        for number, where in enumerate(([], prefix)):
            steps = (
                f"link set lo up\naddr add 192.0.2.{number + 1}/24 dev lan{number}\nlink set lan{number} up\n"
            )
            steps += f"route add default dev lan{number}\n"
            subprocess.run([*where, "ip", "-batch", "-"], input=steps, text=True, check=True)
        yield prefix
        subprocess.run(["ip", "link", "delete", "lan0"], check=True)


def wait_until_heard(*pairs):
    deadline = time.monotonic() + 60
    while not all(names <= heard() for heard, names in pairs):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    time.sleep(4.0)  # DDS announces itself every 3 s, so whoever could be heard has been by now


def test_a_simulation_is_heard_on_its_own_machine_alone(other_machine, talk, home):
    udp = {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    simulation, terminal = talk("simulation", udp | confined(home)), talk("terminal", udp)
    talk("twin", udp | confined(home))
    (home / "peers.xml").write_text(PEERS)
    robot = talk("robot", udp | {"FASTRTPS_DEFAULT_PROFILES_FILE": str(home / "peers.xml")}, other_machine)
    wait_until_heard(
        (terminal, {"simulation", "robot"}), (simulation, {"terminal", "twin"}), (robot, {"terminal"})
    )
    assert "robot" not in simulation()
    assert "simulation" not in robot()


def test_a_launch_needs_keys_unless_it_is_told_otherwise(home):
    with pytest.raises(InputError, match="srl-nav pair"):
        secured({"secure": "true"})
    assert secured({"secure": "false"}) == {"ROS_SECURITY_ENABLE": "false"}
    pair()
    assert secured({})["ROS_SECURITY_STRATEGY"] == "Enforce"
    key = home / "srl_nav_keys" / "enclaves" / "key.pem"
    content = key.read_bytes()
    with pytest.raises(InputError, match="already exists"):
        pair()
    assert (key.read_bytes(), key.stat().st_mode & 0o077) == (content, 0)


def test_the_keys_hold_on_a_pi_that_does_not_know_the_date(home):
    pair()
    ours, theirs = (
        x509.load_pem_x509_certificate((home / file).read_bytes())
        for file in ("srl_nav_keys/enclaves/identity_ca.cert.pem", "srl_nav_keys_for_robot/enclaves/cert.pem")
    )
    theirs.verify_directly_issued_by(ours)
    assert all(each.not_valid_before_utc.year < 1970 for each in (ours, theirs))


@pytest.mark.skipif(ON_WHEELS, reason="the wheels' Fast DDS is built without security")
def test_only_the_paired_machines_hear_each_other(talk, home):
    pair()
    keys = secured({})
    (home / "srl_nav_keys").rename(home / "ours")
    (home / "srl_nav_keys_for_robot").rename(home / "theirs")
    pair()
    robot = talk("robot", keys | {"ROS_SECURITY_KEYSTORE": str(home / "theirs")})
    workstation = talk("workstation", keys | {"ROS_SECURITY_KEYSTORE": str(home / "ours")})
    keyless, neighbour = talk("keyless", {}), talk("neighbour", keys)
    paired = {"robot", "workstation"}
    wait_until_heard(
        (robot, paired), (workstation, paired), (keyless, {"keyless"}), (neighbour, {"neighbour"})
    )
    assert (robot(), workstation(), keyless(), neighbour()) == (paired, paired, {"keyless"}, {"neighbour"})


def test_after_activation_the_system_s_ros2_and_colcon_are_not_the_ones_that_run(home):
    """They run under the system's Python, which lacks our dependencies."""
    for name in ("ros2", "colcon"):
        (home / name).write_text("#!/bin/sh\necho the system runs\n")
        (home / name).chmod(0o755)
    script = 'PATH=$ROS_HOME:$PATH; source "$0"; ros2 --help; colcon build --help'
    script += "; echo $ROS_SECURITY_KEYSTORE"
    pair()
    said = subprocess.run(["bash", "-c", script, ACTIVATE], capture_output=True, text=True).stdout
    assert "the system runs" not in said
    assert "usage: colcon build" in said
    assert (str(home) in said) != ON_WHEELS
    node = Path(get_package_prefix("srl_nav_nodes"), "lib", "srl_nav_nodes", "guard")
    assert sys.prefix in node.read_text().partition("import")[0]
