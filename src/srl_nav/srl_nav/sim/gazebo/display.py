"""A virtual X display: Fortress renders only on one, even with no window.

As a program, it runs its arguments on the user's display or, if there is none, on a virtual one.
"""

import os
import subprocess
import sys
from typing import Any

from srl_nav.errors import SimulatorError
from srl_nav.sim.gazebo.install import require_program


def spawn_dependent(command: list[Any], **options: Any) -> subprocess.Popen:
    """The kernel ends it when we end. It has its own session, so Ctrl-C leaves that moment to us."""
    guard = [require_program("setpriv", "util-linux"), "--pdeathsig", "KILL"]
    return subprocess.Popen(
        [*guard, *map(str, command)], stdin=subprocess.DEVNULL, start_new_session=True, **options
    )


def start_display() -> tuple[subprocess.Popen, str]:
    """The X server, and its name for `DISPLAY`."""
    options = ["-displayfd", 1, "-screen", 0, "64x64x24", "-nolisten", "tcp", "-noreset"]
    server = spawn_dependent(
        [require_program("Xvfb", "xvfb"), *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    assert server.stdout
    if not (number := server.stdout.readline().strip()):
        raise SimulatorError("Xvfb, on which Gazebo renders, did not start")
    return server, f":{int(number)}"


if __name__ == "__main__":
    try:
        if not os.environ.get("DISPLAY"):
            _server, os.environ["DISPLAY"] = start_display()
    except SimulatorError as error:
        sys.exit(f"error: {error}")
    os.execvp("setpriv", ["setpriv", "--pdeathsig", "KILL", *sys.argv[1:]])
