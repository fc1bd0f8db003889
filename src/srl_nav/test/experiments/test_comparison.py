import csv
import json

import numpy as np
import pytest
from rooms import as_options

from srl_nav.experiments.study.comparison import plan_comparison
from srl_nav.experiments.study.recorded import simulated_steps, split, steps_in_bags
from srl_nav.experiments.study.worker import run_job
from srl_nav.storage.run_folder import Run
from srl_nav.training.offline import fit_offline

BUDGET = {"representation.batches": 5, "policy.offline_updates": 50}


def test_every_method_gets_the_same_drive_and_only_ground_truth_sees_a_pose():
    jobs = plan_comparison(["inverse"], ["small"], [], "default", 1, BUDGET | {"training.steps": 400})
    assert [job.cell.partition(",")[0] for job in jobs] == ["ground_truth", "inverse", "untrained"]
    truth, steps = (simulated_steps(job.world, job.params) for job in jobs[:2])
    assert all(np.array_equal(truth[name], steps[name], equal_nan=True) for name in steps)
    moved = steps | {name: steps[name][::-1] for name in ("pose", "next_pose")}
    first, second = (fit_offline(*split(each), jobs[1].params)[0] for each in (steps, moved))
    assert first.encoder_only().id == second.encoder_only().id
    assert first.id != second.id


def test_ground_truth_learns_to_drive_to_any_goal_offline(tmp_path):
    job = plan_comparison(
        ["pca"], ["small"], [], "default", 1, {"training.steps": 8000, "policy.offline_updates": 3000}
    )[0]
    run_job(job, tmp_path / "run", None)
    assert json.loads((tmp_path / "run" / "result.json").read_text())["success"] > 0.8


def test_a_collected_bag_serves_fit_encoder_the_comparison_and_their_reports(tmp_path, cli):
    bag, out = tmp_path / "bag", tmp_path / "out"
    cli("collect", "--params", "thesis", "--steps", 300, "--out", bag)
    encoder = ("--params", "thesis", "--set", "representation.batches=2", "--out", tmp_path / "encoder.npz")
    assert "Held-out losses" in cli("fit-encoder", bag, *encoder)
    assert "An encoder with no policy" in cli("report", tmp_path / "encoder.npz", "--world", "small")

    options = ("--bag", bag, "--params", "thesis", "--seeds", 1, "--jobs", 1, "--out", out)
    assert "| end_to_end | " in cli("compare", "end_to_end", *options, *as_options(BUDGET))
    rows = list(csv.DictReader((out / "comparison.csv").read_text().splitlines()))
    assert float(rows[0]["linear R2 x"]) > 0.999 > float(rows[2]["linear R2 x"])
    assert Run.open(out / "runs" / rows[1]["run"]).load_model().has_policy
    cli("report", out)
    assert "<td>end_to_end</td>" in (out / "report.html").read_text()
    assert (out / "comparison.summary.png").stat().st_size > 5000


def test_a_bag_of_raw_sensors_gets_its_poses_from_a_map(tmp_path, cli):
    cli("collect", "--world", "l_shape", "--steps", 400, "--out", tmp_path / "bag")
    params = plan_comparison(["pca"], ["small"], [], "default", 1, {})[1].params
    steps = steps_in_bags([tmp_path / "bag"], params, print)
    assert len(steps["pose"]) > 250
    assert steps["pose"][0] == pytest.approx((0, 0, 0), abs=1e-6)
    speeds, travelled = (
        np.array(params.task.speeds)[steps["action"]],
        np.hypot(*(steps["next_pose"] - steps["pose"]).T[:2]),
    )
    assert np.median(np.abs(0.6 * speeds - travelled)) < 0.02
