import csv
import os
import re
import shutil

import numpy as np
import pytest
from rooms import train_briefly

from srl_nav.analysis.state_metrics import component_count, knn_mse, principal_components, probe_r2
from srl_nav.analysis.training_metrics import found_goal_at
from srl_nav.geometry.poses import pose_to_state
from srl_nav.storage.run_folder import Run

MARKUP = '=1+1<img src=x onerror="document.title=1"> $\\x$ & é'


@pytest.fixture
def page():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        assert not os.environ.get("SRL_NAV_TEST_ALL")
        pytest.skip("it needs Chromium on the path")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser.new_context(offline=True).new_page()
        browser.close()


def test_measures_of_a_state_whose_meaning_is_known():
    rng = np.random.default_rng(0)
    poses, train = rng.uniform(-3, 3, (1000, 3)), np.arange(1000) < 500
    mixed, noise = (
        pose_to_state(poses) @ np.linalg.qr(rng.normal(size=(9, 9)))[0][:4],
        rng.normal(size=(1000, 4)),
    )
    assert [component_count(principal_components(states)[1]) for states in (mixed, np.ones((9, 1)))] == [4, 0]
    assert min(probe_r2(mixed, poses, train, linear=True).values()) > 0.999
    assert max(probe_r2(noise, poses, train, linear=True).values()) < 0.05
    assert knn_mse(mixed, poses, train) < 1 < knn_mse(noise, poses, train)
    assert [found_goal_at(["crash"] * 30 + ["success"] * count) for count in (9, 10)] == [None, 40]


def test_several_runs_on_one_offline_page_and_markup_stays_text(default_run, tmp_path, cli, page):
    thesis = train_briefly(tmp_path / MARKUP)
    thesis.note(world="<script>document.title=1</script>")
    on_robot = Run.open(
        shutil.copytree(
            default_run.path, tmp_path / "robot", ignore=shutil.ignore_patterns("poses*", "world*")
        )
    )
    on_robot.note(world=None, sim="robot")
    cli("report", thesis.path, default_run.path, on_robot.path)

    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((thesis.path / "report.html").as_uri())
    verdicts = page.locator(".verdict").all_inner_texts()
    assert verdicts[0].startswith(f"{MARKUP}. It has not learned the task")
    assert "It has learned the task" in verdicts[1]
    assert "no true pose" in verdicts[2]
    assert MARKUP in page.title()
    assert page.locator("script").count() == len(complaints) == 0
    assert sum(not url.startswith("data:") for url in requests) == 1
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 10
    assert min(widths) > 100
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400

    rows = list(csv.DictReader((thesis.path / "report.csv").read_text("utf-8").splitlines()))
    assert rows[0]["run"] == f"'{MARKUP}"
    r2 = {
        row["row"]: float(row["value"])
        for row in rows
        if (row["run"], row["measure"]) == ("small", "linear R2 x")
    }
    assert (
        0 < r2["this run"] < 0.99 < r2["ground truth"]
    )  # its first guesses in this room are a quarter turn off


def test_a_map_s_page_opens_with_the_map_and_has_no_training_curves(default_run, tmp_path, cli):
    run = Run.open(shutil.copytree(default_run.path, tmp_path / "run"))
    run.note(world=None)
    cli("report", run.path)
    assert re.findall('alt="(.{20})', (run.path / "report.html").read_text()) == ["The map that the rob"]


def test_a_run_with_no_model_says_so(default_run, tmp_path, cli):
    run = shutil.copytree(default_run.path, tmp_path / "run", ignore=shutil.ignore_patterns("model.npz"))
    for _ in range(2):  # a report replaces an earlier one
        assert "There is no agent" in cli("report", run)
    assert (run / "report.html").exists()
