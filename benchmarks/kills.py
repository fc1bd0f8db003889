"""Kills `srl-nav train` 20 times at random and resumes it. Usage: python benchmarks/kills.py"""

import random
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from results import keep, read_results

from srl_nav.storage.run_folder import Run

KILLS = 20
RECIPES = {
    "default": "--steps 900 --set motion.refit_every=300 --set motion.batches=400",
    "thesis": "--params thesis --episodes 90 --set representation.update_every=15"
    " --set representation.batches=20",
}
COMMON = "--set training.save_every=0.5 --set training.check_episodes=0"


def train(options: str, out: Path) -> list[str]:
    return ["srl-nav", "train", *options.split(), *COMMON.split(), "--out", str(out), "--resume"]


def compare(recipe: str, folder: Path, rng: random.Random) -> None:
    """Each wait is drawn so that kills fall in start-up, in fits and in saves, and the run still goes on."""
    began = time.monotonic()
    subprocess.run(train(RECIPES[recipe], folder / "whole"), check=True, capture_output=True)
    whole, length = Run.open(folder / "whole"), time.monotonic() - began
    out, kills, steps, same = folder / "killed", 0, [], []
    while True:
        with suppress(subprocess.TimeoutExpired):
            limit = rng.uniform(0.2, 0.8) * length if kills < KILLS else None
            subprocess.run(train(RECIPES[recipe], out), check=True, capture_output=True, timeout=limit)
            run = Run.open(out)
            same.append(
                (run.load_model().id, run.read_table("episodes"))
                == (whole.load_model().id, whole.read_table("episodes"))
            )
            if kills == KILLS:
                break
            # It ended too soon, so another run takes the remaining kills, and gets less time.
            out, length = folder / f"killed_{len(same)}", 0.95 * length
            continue
        kills += 1
        steps.append(Run.open(out).manifest.get("steps", 0) if out.exists() else 0)
    keep("kills", recipe=recipe, kills=kills, saved_steps=steps, same_agent=same)


if __name__ == "__main__":
    for name in RECIPES.keys() - {row["recipe"] for row in read_results("kills")}:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, Path(scratch), random.Random(0))
