"""`srl-nav pair`."""

import shlex

from srl_nav.errors import InputError


def pair() -> None:
    """Make the keys with which a robot and this workstation trust each other, and nobody else."""
    from srl_nav.storage.atomic import require_writable
    from srl_nav.storage.keys import keystore, make_keystores

    ours = keystore()
    theirs = ours.with_name(f"{ours.name}_for_robot")
    for folder in (ours, theirs):
        if folder.exists():
            raise InputError(f"{folder}: already exists; to pair anew, remove the keys from both machines")
    require_writable(ours)
    make_keystores({"robot": theirs, "workstation": ours})
    print(
        f"Made this workstation's keys in {ours}. Copy the robot's to it:\n\n"
        f"    scp -r {shlex.quote(str(theirs))} USER@ROBOT:.ros/{ours.name}\n\n"
        "Then, on both machines, run `ros2 daemon stop` and source tools/activate.bash again."
    )
