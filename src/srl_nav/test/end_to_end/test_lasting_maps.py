"""Maps in and out, and maps that are extended."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from rooms import as_options, train
from srl_nav_rigs.drives import BIN, drive, partition, robot_at
from srl_nav_rigs.worlds import square, world_of

import srl_nav
from srl_nav.errors import FitError, InputError
from srl_nav.geometry.poses import from_frame, to_frame
from srl_nav.mapping.map_server import read_map
from srl_nav.params.loading import load_params
from srl_nav.sim.collision import clearances
from srl_nav.sim.world import load_world
from srl_nav.storage.run_folder import Run
from srl_nav.yaml_file import to_yaml

QUICK = as_options({"training.check_episodes": 0, "motion.batches": 300})
DOOR, CHAIR = {"box": [0.04, 0.9], "at": [1, 0.5]}, {"box": [0.4, 0.4], "at": [-1.2, -1.0]}
CORNER = {"from": [-2, 0.9], "to": [-1.2, 0.9]}


def flat(*obstacles):
    return square(2.0, obstacles=[BIN, *obstacles], walls=[*partition(0.9), CORNER])


def saved(folder, name, content):
    (folder / name).write_text(to_yaml(content))
    return folder / name


def own_map(folder, resolution, origin):
    """A room of 5 by 3 m with a cupboard, far from the frame's zero."""
    grey = np.full((round(3.4 / resolution), round(5.4 / resolution)), 0, np.uint8)
    y, x = (np.indices(grey.shape) + 0.5) * resolution
    grey[(abs(x - 2.7) < 2.5) & (abs(y - 1.7) < 1.5) & ~((x < 1.4) & (y < 1.0))] = 254
    Image.fromarray(grey[::-1]).save(folder / "own.pgm")
    return saved(folder, "own.yaml", {"image": "own.pgm", "resolution": resolution, "origin": list(origin)})


@pytest.mark.parametrize(("resolution", "yaw"), [(0.02, 0.0), (0.05, 0.6), (0.1, -2.0), (0.2, 0.0)])
def test_a_map_is_read_in_its_own_frame(tmp_path, resolution, yaw):
    place = read_map(own_map(tmp_path, resolution, (7, -3, yaw)), (0.0, 0.0))
    x, y = to_frame((7, -3, yaw), place.surfaces.points).T
    off = np.abs([x - 0.2, x - 5.2, y - 0.2, y - 3.2, x - 1.4, y - 1.0]).min(axis=0)
    assert len(off) > 250
    assert np.percentile(off, 95) < 0.02
    assert place.floor_area == pytest.approx(15 - 1.2 * 0.8, rel=0.03)


def test_it_drives_on_a_user_s_map_at_once_and_learns_from_a_later_drive(tmp_path, cli):
    first, later, goal = tmp_path / "first", tmp_path / "later", from_frame((7, -3, 0.6), (4.5, 2.5))
    cli("train", "--map", own_map(tmp_path, 0.05, (7, -3, 0.6)), "--out", first)
    assert Run.open(first).manifest["steps"] == 0
    assert json.loads(cli("eval", first, "--episodes", 5, "--json"))["success"] == 1
    cli("places", "add", first, "desk", *goal)
    cli("train", "--from", first, "--out", later, *QUICK)
    world = load_world(first / "world.yaml", 0.24)
    for run in (first, later):
        navigator, robot = srl_nav.load_navigator(run), robot_at(world, world.home)
        navigator.go_to(*navigator.places["desk"])
        assert drive(navigator, robot) == "arrived"
        assert robot.pose[:2] == pytest.approx(goal, abs=0.06)
    assert "told_apart" in Run.open(later).read_table("fits")[-1]
    assert "report.html" in cli("report", first)


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    params = load_params("classical", overrides={"training.check_episodes": 0})
    return train(world_of(flat(DOOR, CHAIR)), params, tmp_path_factory.mktemp("runs") / "before")


def test_an_exported_map_lies_on_the_walls_and_comes_back(before, tmp_path, cli):
    cli("map", "export", before.path, "--out", out := tmp_path / "map.yaml")
    shapes = world_of(flat(DOOR, CHAIR)).scene.shapes
    assert np.mean(clearances(shapes, read_map(out, (0.0, 0.0)).surfaces.points) < 0.05) > 0.95
    cli("train", "--map", out, "--world", before.world_file, "--out", tmp_path / "again")
    assert json.loads(cli("eval", tmp_path / "again", "--episodes", 5, "--json"))["success"] == 1
    with pytest.raises(InputError, match=r"map\.pgm: already exists"):
        cli("map", "export", before.path, "--out", tmp_path / "map.yml")


def test_a_map_is_extended_in_its_frame_and_the_old_run_stays(before, tmp_path, cli):
    moved = CHAIR | {"at": [-0.2, 1.4]}
    now = flat(moved) | {"start": [-1.0, -0.2, 2.0]}  # it sets off from elsewhere, too
    content = (before.path / "model.npz").read_bytes()
    said = cli(
        "train", "--from", before.path, "--world", saved(tmp_path, "now.yaml", now), "--out", tmp_path / "run"
    )
    assert "Extended the map" in said
    assert (before.path / "model.npz").read_bytes() == content
    agent = srl_nav.load_agent(tmp_path / "run")
    assert np.mean(clearances(world_of(now).scene.shapes, agent.map.surfaces.points) < 0.04) > 0.98
    assert [bool(agent.costmap.refusal(np.array(at))) for at in ((1.5, -1), CHAIR["at"], (-0.2, 1.1))] == [
        False,
        False,
        True,
    ]


def test_places_are_never_carried_into_another_frame(before, tmp_path, cli):
    hall = saved(tmp_path, "hall.yaml", square(1.2, walls=[{"from": [0.7, 1.2], "to": [1.2, 0.5]}]))
    assert "afresh" in cli("train", "--from", before.path, "--world", hall, "--out", tmp_path / "anew")
    places = saved(tmp_path, "places.yaml", {"places": {"door": [0.5, 0.5]}})
    with pytest.raises(FitError, match="would move"):
        cli("train", "--from", before.path, "--world", hall, "--places", places, "--out", tmp_path / "never")


def test_keep_out_zones_last_through_a_fit_to_a_bag(before, tmp_path, cli):
    old = shutil.copytree(before.path, tmp_path / "old")
    cli("places", "keep-out", old, "stairs", 1.2, -2, 2, -2, 2, -1)
    cli("collect", "--world", before.world_file, "--steps", 100, "--out", tmp_path / "bag")
    cli("fit-encoder", tmp_path / "bag", "--like", old, "--out", tmp_path / "new.npz")
    cli("fit-policy", tmp_path / "bag", "--encoder", tmp_path / "new.npz", "--out", tmp_path / "run")
    assert (tmp_path / "run" / "places.yaml").read_text() == (old / "places.yaml").read_text()
