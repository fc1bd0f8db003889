import csv
import os
import secrets
import signal
import subprocess
import time
from pathlib import Path

import pytest
from rooms import BRIEF, COMMAND

from srl_nav.analysis.study_summary import summary_rows
from srl_nav.errors import InputError, SrlNavError
from srl_nav.experiments.study import jobs
from srl_nav.storage.run_folder import Run
from srl_nav.yaml_file import DATA, to_yaml

SHORT = {key: value for key, value in BRIEF.items() if not key.startswith("representation.")}
QUICK_RUNS = {"params": "thesis", "set": SHORT | {"representation.method": "ground_truth"}}


def plan_study(name, seeds, overrides):
    return jobs.plan_study(*jobs.load_study(name), seeds, overrides)


def write(folder, **content):
    (folder / "my study.yaml").write_text(to_yaml(QUICK_RUNS | content), encoding="utf-8-sig", newline="\r\n")
    return folder / "my study.yaml"


def results(out):
    return list(csv.DictReader((out / "my study.csv").read_text().splitlines()))


def test_every_shipped_study_can_be_planned_and_equal_runs_are_shared():
    plans = {file.stem: plan_study(file.stem, None, {}) for file in (DATA / "studies").glob("*.yaml")}
    assert all(len({job.key for job in jobs}) == len(jobs) >= 3 for jobs in plans.values())
    assert len({job.key for job in plans["sensors"]} & {job.key for job in plans["state_size"]}) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"grid": {"policy.epsilom": [0.1]}}, "did you mean epsilon"),
        ({"grid": {"policy.epsilon": []}}, "at least 1 item"),
        ({"variants": {"a": {"wrld": "large"}}}, "did you mean world"),
        ({"variants": {"a": {"encoder_from": "b"}}}, "not an earlier variant"),
        ({"grid": {"representation.state_size": [2, 3]}}, "state_size: it is not read by .*ground_truth"),
        ({"variants": {"a": {"set": {"motion.batches": 9}}}}, "motion.batches: it is not read"),
        ({"bags": ["drive"]}, "bags: it is not read"),
        ({"grid": {key: list(range(100)) for key in "abcdef"}}, "past the limit"),
    ],
)
def test_a_bad_study_is_refused_before_anything_runs(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        plan_study(write(tmp_path, **content), None, {})


def test_aliases_that_stand_for_a_huge_value_are_refused(tmp_path):
    value = [0]
    for _ in range(12):
        value = [value] * 10
    with pytest.raises(InputError, match="aliases included"):
        plan_study(write(tmp_path, grid={"policy.hidden": value}), None, {})


def test_the_interval_is_student_s_and_a_missing_value_is_counted():
    rows = [{"cell": "a", "seed": seed, "found": value} for seed, value in enumerate([1.0, 2.0, 3.0, None])]
    (row,) = summary_rows(rows)
    assert (row["seeds"], row["of"], row["mean"]) == (3, 4, 2.0)
    assert row["high_95"] == pytest.approx(2 + 4.303 / 3**0.5, abs=1e-3)
    (row,) = summary_rows([{"cell": "a", "success": value} for value in (1.0, 0.1, 0.9)])
    assert (row["low_95"], row["high_95"]) == (0, 1)


def test_an_interrupted_study_resumes_and_a_failure_spares_the_rest(tmp_path, cli):
    variants = {"=1+1": {}, "broken": {"set": {"task.reward": "absent"}}, "next": {"encoder_from": "=1+1"}}
    arguments = [
        "study",
        write(tmp_path, seeds=1, variants=variants),
        "--jobs",
        "1",
        "--out",
        tmp_path / "out",
    ]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as first:
        assert any("done" in line for line in first.stderr)
        first.terminate()  # as for Ctrl-C, which a suite in the background would ignore
        assert "Traceback" not in first.stderr.read()
    (finished,) = (tmp_path / "out").glob("runs/*/result.json")
    written_at = finished.stat().st_mtime_ns

    with pytest.raises(SrlNavError, match="1 of 3 runs failed"):
        cli(*arguments)
    rows = results(tmp_path / "out")
    assert [(row["cell"], row["steps"]) for row in rows] == [("'=1+1", "48"), ("broken", ""), ("next", "48")]
    assert "absent is not built in" in rows[1]["error"]
    assert finished.stat().st_mtime_ns == written_at
    assert rows[2]["run"].startswith("next-seed0-")
    assert float(rows[2]["linear R2 x"]) > 0.99


def test_a_two_node_ray_cluster_outlives_a_killed_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # so that Ray keeps to loopback
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        second = cluster.add_node(**node).all_processes["raylet"][0].process.pid
        arguments = [
            "study",
            write(tmp_path, seeds=2),
            "--cluster",
            cluster.address,
            "--out",
            tmp_path / "out",
        ]
        with subprocess.Popen([*COMMAND, *arguments]) as study:
            deadline, busy = time.monotonic() + 300, b""
            while not busy and time.monotonic() < deadline and study.poll() is None:
                busy = subprocess.run(["pgrep", "-P", str(second), "-f", "ray::_work"], stdout=-1).stdout
                time.sleep(0.2)
            os.kill(int(busy.split()[0]), signal.SIGKILL)
        assert study.returncode == 0
    finally:
        cluster.shutdown()
    runs = [Run.open(Path(tmp_path, "out", "runs", row["run"])) for row in results(tmp_path / "out")]
    assert [run.load_model().params.training.seed for run in runs] == [0, 1]
