"""Mends the Fast DDS 2.14.5 of the ROS wheels, with which a process now and then never exits.

Deleting a participant waits in `DomainParticipant::set_listener`, until `time_point::max()`, for any
discovery callback to return. The wheel's toolchain converts that to the system clock, where it overflows, so
the wait spins without releasing the mutex that the callback needs. Humble's Fast DDS 2.6 has no such wait.
"""

import sys
from pathlib import Path

READ_THE_CLOCK = bytes.fromhex("e8d880d5ff")  # the next instruction, which makes the place unique
FOR_EVER = bytes.fromhex("4839c1 740f") + READ_THE_CLOCK  # cmp rcx, rax; je: keep the largest deadline
FOR_A_DAY = bytes.fromhex("bb80510100") + READ_THE_CLOCK  # mov ebx, 86400: the timeout in seconds


def mend(library: Path) -> None:
    code = library.read_bytes()
    if code.count(FOR_EVER) == 1:
        library.write_bytes(code.replace(FOR_EVER, FOR_A_DAY))
    elif FOR_A_DAY not in code:
        sys.exit(f"{library} is not the build that {Path(__file__).name} knows")


if __name__ == "__main__":
    mend(Path(sys.prefix, "lib", "libfastrtps.so.2.14"))
