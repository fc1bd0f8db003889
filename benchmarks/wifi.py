"""A second host in a network namespace, behind a link with delay, jitter and loss.

It moves frames between two TAP devices itself, so the kernel needs no netem.
"""

import fcntl
import heapq
import multiprocessing
import os
import random
import select
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

_TUNSETIFF, _TAP_WITHOUT_HEADER = 0x400454CA, 0x1002
DELAY, JITTER, LOSS = 0.1, 0.05, 0.05  # each way


class Link:
    def __init__(self) -> None:
        self.held = multiprocessing.Value("b", False)  # frames wait, and arrive late when it is let go
        self.bytes = multiprocessing.Value("q", 0)  # both ways, Ethernet headers and lost frames included
        self.prefix: list[str] = []  # runs a command on the other host

    def relay(self, taps: list[int]) -> None:
        rng, under_way = random.Random(0), []
        while True:
            wait = max(0.0, under_way[0][0] - time.monotonic()) if under_way and not self.held.value else 0.02
            for tap in select.select(taps, [], [], wait)[0]:
                frame = os.read(tap, 2048)
                self.bytes.value += len(frame)
                if rng.random() >= LOSS:
                    due = time.monotonic() + DELAY + rng.uniform(-JITTER, JITTER)
                    heapq.heappush(under_way, (due, taps[tap == taps[0]], frame))
            while under_way and under_way[0][0] <= time.monotonic() and not self.held.value:
                os.write(*heapq.heappop(under_way)[1:])


@contextmanager
def second_host() -> Iterator[Link]:
    """This process must be in a network namespace of its own, with nothing in it but loopback."""
    if len(subprocess.check_output(["ip", "-o", "link"]).splitlines()) > 1:
        raise SystemExit("run this under `unshare --net`")
    # With its own shared memory, or DDS could go around the link.
    script = "mount -t tmpfs none /dev/shm && echo up && exec cat"
    with subprocess.Popen(["unshare", "--net", "--mount", "sh", "-c", script], stdin=-1, stdout=-1) as host:
        host.stdout.readline()
        link, taps = Link(), [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
        link.prefix = ["nsenter", f"--target={host.pid}", "--net", "--mount", f"--wd={os.getcwd()}"]  # noqa: PTH109
        for number, tap in enumerate(taps):
            fcntl.ioctl(tap, _TUNSETIFF, struct.pack("16sH", f"wlan{number}".encode(), _TAP_WITHOUT_HEADER))
        subprocess.run(["ip", "link", "set", "wlan1", "netns", str(host.pid)], check=True)
        for number, prefix in enumerate(([], link.prefix)):
            steps = f"link set lo up\naddr add 192.0.2.{number + 1}/24 dev wlan{number}\n"
            steps += f"link set wlan{number} up\nroute add 224.0.0.0/4 dev wlan{number}\n"
            subprocess.run([*prefix, "ip", "-batch", "-"], input=steps, text=True, check=True)
        relay = multiprocessing.Process(target=link.relay, args=(taps,), daemon=True)
        relay.start()
        try:
            yield link
        finally:
            relay.kill()
