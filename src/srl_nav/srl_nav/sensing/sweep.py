"""When each beam of a scan was taken."""

import math

from srl_nav.params.schema import Sweep
from srl_nav.sensing.scan import RawScan

_SLOWEST = 0.35  # s a turn; scans that are further apart were thinned out


def sweep_time(scan: RawScan, sweep: Sweep, period: float) -> float:
    """Seconds from the scan's first beam to its last: negative if the newest is first.

    `period` is the time between scans, or 0. It overrules a driver that declares a tenth of it, as some do.
    """
    if sweep == "instant" or (sweep == "auto" and not scan.duration):
        return 0.0
    turn = min(abs(scan.angle_increment) * len(scan.ranges) / math.tau, 1.0) * period * (period < _SLOWEST)
    duration = scan.duration if scan.duration > 0.2 * turn else turn
    return duration if sweep == "oldest_first" else -duration
