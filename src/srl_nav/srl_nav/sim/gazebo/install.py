"""Finds Gazebo Fortress, and builds the small program that steps it."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from srl_nav.errors import SimulatorError

_SOURCE = Path(__file__).with_name("stepper.cc")
_HEADERS = "cmake2 common4 gazebo6 math6 msgs8 plugin1 sdformat12 transport11 utils1"


def find_gazebo() -> Path:
    """The install prefix: `SRL_NAV_GAZEBO`, or that of `make gazebo`, or that of `ign` on the path."""
    chosen, on_path = os.environ.get("SRL_NAV_GAZEBO"), shutil.which("ign")
    usual = [Path(sys.prefix, "gazebo"), *([Path(on_path).parents[1]] if on_path else [])]
    for prefix in [Path(chosen)] if chosen else usual:
        if (prefix / "include/ignition/gazebo6").is_dir():
            return prefix.absolute()
    where = f" in SRL_NAV_GAZEBO={chosen}" if chosen else ""
    raise SimulatorError(f"Gazebo Fortress is not installed{where}; run `make gazebo`")


def gazebo_environment(prefix: Path, partition: str) -> dict[str, str]:
    """What Gazebo's processes need in order to find their files, and to hear each other alone."""
    environment = {"IGN_PARTITION": partition, "IGN_IP": "127.0.0.1"}
    # At some grazing views, Mesa's software renderer spends minutes on one pixel's anisotropic filter.
    environment["MESA_EXTENSION_OVERRIDE"] = (
        "-GL_EXT_texture_filter_anisotropic -GL_ARB_texture_filter_anisotropic"
    )
    if (prefix / "conda-meta").is_dir():  # as activating the environment would
        environment |= {
            "OGRE_RESOURCE_PATH": str(prefix / "lib/OGRE"),
            "OGRE2_RESOURCE_PATH": str(prefix / "lib/OGRE-Next"),
            "IGN_RENDERING_RESOURCE_PATH": str(prefix / "share/ignition/ignition-rendering6"),
            "IGN_CONFIG_PATH": str(prefix / "share/ignition"),
            "PATH": os.environ.get("PATH", "") + os.pathsep + str(prefix / "bin"),
        }
    return environment


def require_program(name: str, package: str) -> str:
    if not (path := shutil.which(name)):
        raise SimulatorError(f"Gazebo needs {name} here; install the package {package}")
    return path


def build_stepper(prefix: Path) -> Path:
    """It is compiled once for each install, into the user's cache."""
    libraries = sorted(map(str, prefix.glob("lib/**/libignition-gazebo6.so.6.*")))
    key = hashlib.sha256(_SOURCE.read_bytes() + str(libraries).encode()).hexdigest()[:16]
    program = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "srl_nav", f"stepper-{key}")
    if program.exists():
        return program
    program.parent.mkdir(parents=True, exist_ok=True)
    draft = program.with_suffix(f".{os.getpid()}")
    command = [require_program("g++", "g++"), "-std=c++17", "-pthread", str(_SOURCE), "-o", str(draft)]
    command += [f"-I{prefix}/include", *(f"-I{prefix}/include/ignition/{name}" for name in _HEADERS.split())]
    command += [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-Wl,--copy-dt-needed-entries"]
    built = subprocess.run(
        [*command, "-Wl,--allow-shlib-undefined", "-lignition-gazebo6"], capture_output=True, text=True
    )
    if built.returncode:
        cause = next((line for line in built.stderr.splitlines() if "error" in line), "")
        raise SimulatorError(f"{_SOURCE.name} does not build against the Gazebo in {prefix}: {cause}")
    return draft.replace(program)


if __name__ == "__main__":
    try:
        require_program("Xvfb", "xvfb")
        print(f"Built {build_stepper(find_gazebo())}")
    except SimulatorError as error:
        sys.exit(f"error: {error}")
