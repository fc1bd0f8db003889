"""What a command writes costs the user no other file, and a failure to write comes early and clearly."""

import resource
import subprocess

import pytest
from PIL import Image
from rooms import COMMAND

from srl_nav.errors import InputError
from srl_nav.yaml_file import DATA


def test_a_report_leaves_a_csv_that_is_not_its_own(default_run, tmp_path, cli):
    (tmp_path / "notes.csv").write_text("day,metres\n")
    with pytest.raises(InputError, match=r"notes\.csv: the report's numbers would replace it"):
        cli("report", default_run.path, "--out", tmp_path / "notes.html")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["day,metres\n"]


def test_a_picture_never_replaces_a_texture(default_run, tmp_path, cli):
    world, poster = tmp_path / "room.yaml", tmp_path / "poster.png"
    world.write_text(
        (DATA / "worlds" / "small.yaml").read_text().replace("color: green", "texture: poster.png")
    )
    Image.new("RGB", (2, 2)).save(poster)
    for command in (
        ("world", "show", world, "--out"),
        ("eval", default_run.path, "--world", world, "--picture"),
    ):
        with pytest.raises(InputError, match="is a texture of"):
            cli(*command, poster)
    assert Image.open(poster).size == (2, 2)


@pytest.mark.parametrize(
    "command",
    [
        "fit-encoder no_bag --out",
        "fit-policy no_bag --encoder none --out",
        "encode none no_bag --out",
        "eval none --picture",
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_any_input_is_read(cli, command):
    with pytest.raises(InputError, match="cannot be written"):
        cli(*command.split(), "/proc/out.png")


def test_collecting_on_a_full_disk_says_so_and_leaves_nothing(tmp_path):
    done = subprocess.run(
        [*COMMAND, "collect", "--out", "bag"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
    )
    assert done.stderr.splitlines()[-1].startswith("error: bag: cannot be written")
    assert not any(tmp_path.iterdir())
