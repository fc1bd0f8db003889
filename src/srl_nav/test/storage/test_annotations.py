import pytest

from srl_nav.errors import InputError
from srl_nav.storage.annotations import Annotations

TYPED = """# Our flat
places:
  kitchen: [1, -2.5, 3.14]  # by the sink
  101: [0, 0]
patrols:
  night: [kitchen, 101]
keep_out:
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_command_edits_a_typed_file_and_keeps_its_comments(tmp_path, cli, encoding, newline):
    (file := tmp_path / "places.yaml").write_bytes(TYPED.replace("\n", newline).encode(encoding))
    cli("places", "add", file, "küche: #2", -1.5, -2)
    cli("places", "add", file, "101", 4, 4)
    cli("places", "keep-out", file, "stairs", -1, -1, -1, 1, 0.5, 1)
    cli("places", "patrol", file, "no", "101", "küche: #2")
    cli("places", "remove", file, "night")
    annotations = Annotations.load(file)
    assert annotations.stops_of("no") == [[4, 4], [-1.5, -2]]
    assert annotations.stops_of("kitchen") == [[1, -2.5, 3.14]]
    assert annotations.keep_out == {"stairs": [(-1, -1), (-1, 1), (0.5, 1)]}
    assert all(comment in file.read_text() for comment in ("# Our flat", "# by the sink"))
    assert "night" not in cli("places", "list", file)


@pytest.mark.parametrize("content", ["", "# Nothing yet\n", "places: {}\n"])
def test_an_empty_file_takes_a_first_entry(tmp_path, cli, content):
    (file := tmp_path / "places.yaml").write_text(content)
    cli("places", "keep-out", file, "glass", 0, 0, 1, 0)
    assert list(Annotations.load(file).keep_out) == ["glass"]
    assert content in file.read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("keepout: {stairs: [[0, 0], [1, 1]]}", "did you mean keep_out"),
        ("places: {door: [1, 2, 90]}", "in radians"),
        ("places: {door: [1, .nan]}", "places.door"),
        ("patrols: {night: [hall]}", "no place named hall"),
        ("keep_out: {stairs: [[0, 0], [1, 1], [1, 0], [0, 1]]}", "edges cross"),
        ("keep_out: {stairs: [[0, 0]]}", "at least 2"),
        ("places:\n  a: [0, 0]\n  a: [1, 1]", "duplicate key"),
        ("- a", "expected the keys"),
    ],
)
def test_a_fault_is_named_and_an_edit_leaves_the_file_alone(tmp_path, cli, content, cause):
    (file := tmp_path / "places.yaml").write_text(content)
    with pytest.raises(InputError, match=cause):
        cli("places", "add", file, "new", 0, 0)
    assert file.read_text() == content


def test_a_place_that_a_patrol_needs_stays(tmp_path, cli):
    (file := tmp_path / "places.yaml").write_text(TYPED)
    with pytest.raises(InputError, match="night"):
        cli("places", "remove", file, "kitchen")
    assert file.read_text() == TYPED
