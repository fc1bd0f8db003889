"""The guard's rules on a simulated clock. Usage: python benchmarks/guard.py faults|wild|trips..."""

import sys

import numpy as np
from results import keep
from srl_nav_rigs.drives import REAL, agent_in
from srl_nav_rigs.faults import BLIND_UNDER, KINDS, STOPPING, Trial
from srl_nav_rigs.guarded import drive_wildly, guarded_trip

from srl_nav.params.loading import load_params
from srl_nav.sim.generated import generate_room
from srl_nav.sim.homes import generate_home

FAULTS, FIRST_SEED = 1000, 100  # for each lidar; the guard was developed on the first few seeds


def faults(lidar):
    for number, kind in enumerate(KINDS):
        trials = [
            Trial(kind, lidar, FIRST_SEED + seed).run()
            for seed in range(len(range(number, FAULTS, len(KINDS))))
        ]
        row = {"times": len(trials), "crashes": sum(bool(each.crashed) for each in trials)}
        row["least_room_m"] = round(min(each.least for each in trials), 3)
        if kind in (*STOPPING, "spinning_wheels"):
            row["longest_stop_s"] = max(each.stop_time for each in trials)
        keep("guard", trial=kind, lidar=lidar, **row)


def wild(lidar):
    robot, least = drive_wildly(
        generate_room(0), load_params(overrides=REAL | {"sim.lidar": lidar}), 5000, seed=1
    )
    keep(
        "guard",
        trial="wild",
        lidar=lidar,
        crashed=robot.crashed,
        metres=round(robot.travelled),
        least_clearance=round(least, 3),
    )


def trips(lidar):
    """`classical` on a true map, with the guard and without."""
    params, outcomes, times = load_params("classical", overrides=REAL | {"sim.lidar": lidar}), [], []
    for world in map(generate_home, range(5)):
        agent = agent_in(world)
        for seed in range(10):
            ends, seconds = zip(
                *(guarded_trip(agent, world, params, seed, each) for each in (False, True)), strict=True
            )
            outcomes.append([end == "success" for end in ends])
            times.append(seconds)
    (free, guarded), (free_time, guarded_time) = np.mean(outcomes, axis=0), np.sum(times, axis=0)
    keep(
        "guard",
        trial="trips",
        lidar=lidar,
        unguarded=free,
        guarded=guarded,
        time_share=round(guarded_time / free_time, 3),
    )


if __name__ == "__main__":
    for suite in sys.argv[1:]:
        for name in BLIND_UNDER:
            {"faults": faults, "wild": wild, "trips": trips}[suite](name)
