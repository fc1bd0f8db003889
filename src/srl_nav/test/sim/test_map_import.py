import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from srl_nav.errors import InputError
from srl_nav.geometry.poses import from_frame
from srl_nav.sim.collision import clearances
from srl_nav.sim.generated import generate_room
from srl_nav.sim.world import load_world

# As Nav2 writes it. Its free_thresh would read the grey of unknown cells as free.
MAP = """image: carte é.pgm
mode: trinary
resolution: 5e-2
origin: {}
negate: 0
occupied_thresh: 0.65
free_thresh: 0.25
"""


def save_map(folder, pixels, origin=(-1, -1, 0), text=MAP):
    Image.fromarray(pixels.astype(np.uint8)).save(folder / "carte é.pgm")
    (folder / "map.yaml").write_text(text.format(list(origin)), encoding="utf-8-sig", newline="\r\n")
    return folder / "map.yaml"


@pytest.mark.parametrize("seed", range(100, 104))
def test_a_mapped_room_comes_back_where_it_was(tmp_path, cli, seed):
    room = generate_room(seed)
    origin = (*(room.bounds.mean(axis=0) - (4.0, 8.0)).tolist(), 0.3)
    centres = from_frame(origin, (np.moveaxis(np.indices((260, 260)), 0, -1)[..., ::-1] + 0.5) * 0.05)
    distance = clearances(room.scene.shapes, centres.reshape(-1, 2)).reshape(260, 260)
    regions, _ = ndimage.label(distance > 0.03)
    floor = regions == regions.flat[np.linalg.norm(centres - room.home[:2], axis=-1).argmin()]
    pixels = np.where(floor, 254, np.where(np.abs(distance) <= 0.03, 0, 205))
    cli("world", "import", save_map(tmp_path, pixels[::-1], origin), "--out", tmp_path / "world.yaml")

    imported, places = load_world(tmp_path / "world.yaml", 0.24), centres[floor & (distance > 0.3)]
    errors = clearances(imported.scene.shapes, places) - clearances(room.scene.shapes, places)
    assert -0.13 < errors.min() <= errors.max() < 0.05
    assert room.free_space.contains(imported.home)
    assert len(imported.layout.walls) < 120


def test_keys_of_other_tools_and_any_letter_case_are_taken(tmp_path, cli):
    text = MAP.replace("trinary", "Trinary") + "octomap_file: home.ot\nmax_height: 0\n"
    assert "4 walls" in cli(
        "world",
        "import",
        save_map(tmp_path, np.pad(np.full((58, 58), 254), 1), text=text),
        "--out",
        tmp_path / "w.yaml",
    )


def test_a_ragged_slam_map_loses_its_streaks_and_keeps_its_walls(tmp_path, cli):
    pixels, rng = np.full((1000, 1000), 205), np.random.default_rng(0)
    pixels[100:900, 100:900] = 254
    for turn in range(4):
        for row in range(100, 900, 2):
            np.rot90(pixels, turn)[row, 100 - rng.integers(5, 60) : 100] = 254
    cli("world", "import", save_map(tmp_path, pixels, (-25, -25, 0)), "--out", tmp_path / "world.yaml")
    world = load_world(tmp_path / "world.yaml", 0.24)
    assert len(world.layout.walls) < 50
    assert clearances(world.scene.shapes, np.array([[19.0, 0.0]])) == pytest.approx(1.0, abs=0.06)


def test_home_is_the_origin_a_leg_is_kept_and_an_unknown_speck_is_not(tmp_path, cli):
    pixels = np.pad(np.full((58, 58), 254), 1)
    pixels[10, 50], pixels[30:32, 30] = 0, 205
    cli("world", "import", save_map(tmp_path, pixels), "--out", tmp_path / "world.yaml")
    world = load_world(tmp_path / "world.yaml", 0.24)
    assert (world.home, len(world.layout.walls)) == ((0, 0, 0), 8)
    assert clearances(world.scene.shapes, np.array([[1.525, 1.3]])) == pytest.approx(0.15, abs=0.005)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("negate: 0", "negate: 1", "no free spot"),
        ("carte é", "elsewhere", "No such file"),
        ("resolution", "resolusion", "did you mean resolution"),
        ("mode: trinary", "negate: 0", "duplicate key"),
    ],
)
def test_a_bad_map_is_refused_with_the_cause(tmp_path, cli, old, new, cause):
    file = save_map(tmp_path, np.pad(np.full((58, 58), 254), 1), text=MAP.replace(old, new))
    with pytest.raises(InputError, match=cause):
        cli("world", "import", file, "--out", tmp_path / "world.yaml")
    assert not (tmp_path / "world.yaml").exists()
