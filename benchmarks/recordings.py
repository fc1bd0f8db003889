"""Real robots' recordings, with no flag and the defaults, beside MRPT.

Usage: python benchmarks/recordings.py FOLDER SUITE... FOLDER holds a bag for each recording, and `intel` must
be among them. A `reference.csv` in a bag's folder has stamp, x, y and yaw. Pictures are left in FOLDER/maps.
The suites are `fits`, `speed`, `placing` and `growth`.
"""

import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from mrpt import Mrpt
from results import keep

from srl_nav.bags.bag import Bag
from srl_nav.bags.drives import read_drive
from srl_nav.bags.topics import TopicChoice
from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import from_frame, state_to_pose
from srl_nav.params.loading import load_params
from srl_nav.recipes import agent_of, recipe_for

FOLDER, SRL_NAV = Path(sys.argv[1]), Path(sys.executable).with_name("srl-nav")
LIDAR_ALONE = {"representation.sensors": "lidar"}
STARTS, WITHIN, WRONG = 100, 5.0, 0.5  # m


def reference_at(bag, stamps):
    rows = np.loadtxt(bag / "reference.csv", delimiter=",", skiprows=1)
    return rows[np.abs(rows[:, 0] - np.array(stamps)[:, None]).argmin(axis=1), 1:3]


def alignment(ours, theirs):
    """The pose that best lays our positions on the reference's."""
    (a, mean_a), (b, mean_b) = (
        (z - z.mean(), z.mean()) for z in (each[:, :2] @ (1, 1j) for each in (ours, theirs))
    )
    turn = np.angle(b @ a.conj())
    shift = mean_b - mean_a * np.exp(1j * turn)
    return shift.real, shift.imag, turn


def rms(ours, theirs):
    return round(
        float(np.sqrt(np.mean(np.sum((from_frame(alignment(ours, theirs), ours) - theirs) ** 2, axis=1)))), 3
    )


def fit(bag, out):
    began = time.perf_counter()
    said = subprocess.run(
        [SRL_NAV, "fit-encoder", bag, "--out", out], check=True, capture_output=True, text=True
    ).stdout
    return round(time.perf_counter() - began, 1), said


def encoded(bag, model):
    subprocess.run(
        [SRL_NAV, "encode", model, bag, "--out", model.with_suffix(".csv")], check=True, capture_output=True
    )
    states = np.loadtxt(model.with_suffix(".csv"), delimiter=",", skiprows=1)
    sure, row = states[states[:, -1] == 1], {"sure": round(states[:, -1].mean(), 3)}
    return row | (
        {"rms_m": rms(sure[:, 1:3], reference_at(bag, sure[:, 0]))}
        if (bag / "reference.csv").exists()
        else {}
    )


def intel():
    with Bag(FOLDER / "intel") as bag:
        return read_drive([bag], load_params(overrides=LIDAR_ALONE), TopicChoice(), lambda line: None)


def fitted(recipe, drive, rows):
    part = Drive(drive.observations[:rows], drive.stretch[:rows], drive.robot)
    return recipe_for(load_params(recipe, overrides=LIDAR_ALONE)).fit_encoder(part, None, lambda *_: None)[0]


def fits(work):
    for bag in sorted(each for each in FOLDER.iterdir() if each.name != "maps"):
        model = FOLDER / "maps" / f"{bag.name}.npz"
        seconds, said = fit(bag, model)
        links = np.diff(np.load(model)["map.edges"][:, :2])
        facts = {
            "metres": float(re.search(r"([\d.]+) m driven", said)[1]),
            "used": int(re.search(r"using (\d+)%", said)[1]),
        }
        keep(
            "recordings",
            trial="fit",
            name=bag.name,
            **facts,
            loops=int((links > 60).sum()),
            seconds=seconds,
            **encoded(bag, model),
        )


def speed(work):
    """Each time is that of the whole command. The first of ours warms the cache of compiled code."""
    seen, mrpt, bag = intel().observations, Mrpt(work), FOLDER / "intel"
    rawlog, truth = mrpt.write("intel.rawlog", seen), reference_at(bag, [each.stamp for each in seen])
    seconds = np.median([fit(bag, work / f"{number}.npz")[0] for number in range(4)][1:])
    keep(
        "recordings",
        trial="speed",
        program="srl-nav",
        seconds=seconds,
        rms_m=encoded(bag, work / "0.npz")["rms_m"],
    )
    icp = [(mrpt.icp_slam, (every, 0.3, thinning)) for every in (0.5, 0.8, 1.2, 1.6) for thinning in (2, 5)]
    for program, settings in icp + [(mrpt.rbpf_slam, each) for each in ((1.0, 8), (0.5, 8), (1.0, 30))]:
        seconds, path = program(rawlog, *settings)
        keep(
            "recordings",
            trial="speed",
            program=program.__name__,
            settings=settings,
            seconds=round(seconds, 1),
            rms_m=rms(path, truth),
        )


def placing(work):
    """Each start is in the second half, within 1 m of the first half's path. It then drives on for 5 m."""
    drive, mrpt = intel(), Mrpt(work)
    seen, half = drive.observations, len(drive.observations) // 2
    truth = reference_at(FOLDER / "intel", [each.stamp for each in seen])
    driven = np.append(0, np.cumsum(np.linalg.norm(np.diff(truth, axis=0), axis=1)))
    on_map = np.linalg.norm(truth[half:, None] - truth[:half], axis=2).min(axis=1) < 1.0
    starts = half + np.flatnonzero(on_map & (driven[half:] < driven[-1] - WITHIN))
    starts = starts[np.linspace(0, len(starts) - 1, STARTS).astype(int)]
    spans = [range(start, np.searchsorted(driven, driven[start] + WITHIN)) for start in starts]
    for recipe in ("default", "classical"):
        agent = agent_of(fitted(recipe, drive, half))
        localizer = agent.new_localizer()
        poses = np.array([state_to_pose(localizer.update(each).state) for each in seen[:half]])
        frame, found, wrong = alignment(poses[10:], truth[10:half]), [], 0
        for span in spans:
            localizer = agent.new_localizer()
            estimates = [(row, localizer.update(seen[row])) for row in span]
            errors = {
                row: np.linalg.norm(from_frame(frame, each.state[:2]) - truth[row])
                for row, each in estimates
                if not each.trouble
            }
            wrong += max(errors.values(), default=0) > WRONG
            found += (
                [driven[min(errors)] - driven[span[0]]] if errors and max(errors.values()) <= WRONG else []
            )
        keep(
            "recordings",
            trial="placing",
            program=recipe,
            placed=len(found),
            sure_and_wrong=int(wrong),
            median_m=round(np.median(found), 2),
        )
    simplemap = mrpt.write("half.simplemap", seen[10:half:2], poses[10::2])
    bounds, placed = np.array([poses[:, :2].min(axis=0) - 3, poses[:, :2].max(axis=0) + 3]), 0
    for span in spans:
        end = mrpt.localize(
            simplemap, mrpt.write("part.rawlog", [seen[row] for row in span]), len(span), bounds
        )
        placed += np.linalg.norm(from_frame(frame, end) - truth[span[-1]]) <= WRONG
    keep("recordings", trial="placing", program="pf_localization", placed=int(placed))


def growth(work):
    drive = intel()
    fitted("classical", drive, 100)
    for rows in (len(drive.observations) // 10, len(drive.observations)):
        began = time.process_time()
        fitted("classical", drive, rows)
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        keep(
            "recordings",
            trial="growth",
            rows=rows,
            seconds=round(time.process_time() - began, 2),
            memory_mb=memory,
        )


if __name__ == "__main__":
    for suite in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            {"fits": fits, "speed": speed, "placing": placing, "growth": growth}[suite](Path(folder))
