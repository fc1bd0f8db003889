import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from srl_nav.errors import InputError
from srl_nav.params.loading import load_params, params_to_yaml, parse_settings
from srl_nav.params.schema import Params
from srl_nav.sim.world import load_world
from srl_nav.yaml_file import DATA

SMALL = (DATA / "worlds" / "small.yaml").read_text()
NESTED_MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{level + 1}: &a{level + 1} {{<<: [{9 * f'*a{level},'}]}}\n" for level in range(9)
)
MANY_PICTURES = "obstacles:\n" + "".join(
    f"  - {{box: [{3 + side % 50 / 25}, 1], at: [9, 9], height: {3 + side // 50 / 25}, texture: a.png}}\n"
    for side in range(600)
)
HEAD = "/**:\n  ros__parameters:\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("goal: [0.7, -0.7]", "goal: [3, 0]", "goal: (3, 0) cannot be reached"),
        ("start: [0, 0, 0]", "start: [1, 0, 0]", "start: (1, 0) is 0.00 m from a wall"),
        ("start:", "obstacles: [{box: [1, 1], at: [0, 0]}]\nstart:", "start: (0, 0) is inside obstacles[0]"),
        ("start:", "obstacles: [{at: [0, 0]}]\nstart:", "obstacles[0]: needs either"),
        ("color: green", "texture: gone.png", "walls[1].texture"),
        ("color: green", "colour: green", "walls[1].colour: unknown key; did you mean color?"),
        ("color: green", "color: greem", "walls[1].color: 'greem' is not a CSS colour"),
        ("start:", "floor: #808080\nstart:", "floor: empty; YAML reads # as a comment"),
        ("height: 0.5, color: red", "height: .nan", "walls[0].height"),
        ("to: [1, 1]", "to: [1, 200]", "walls: with start and goal they span 201 m"),
        ("start:", "goal: [0, 0.5]\nstart:", 'line 9: found duplicate key "goal"'),
        ("start: [0, 0, 0]", "start: !!python/object/apply:os.getcwd []", "line 7: could not determine"),
        *(
            ("start: [0, 0, 0]", f"start: !!{tag} maybe", "a value does not fit its YAML type")
            for tag in ("bool", "int", "float")
        ),
        ("start:", NESTED_MERGES + "start:", "past the limit of 200,000 values"),
        ("start:", MANY_PICTURES + "start:", "its textured surfaces need over"),
        ("start: [0, 0, 0]", "start: " + 5000 * "[", ""),
        ("start:", 1_100_000 * "#\n" + "start:", "larger than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_world_gets_one_line_with_the_file_key_and_cause(tmp_path, old, new, message):
    file = tmp_path / "room.yaml"
    file.write_text(SMALL.replace(old, new))
    Image.new("RGB", (2, 2)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match=re.escape(f"{file}: {message}")) as caught:
        load_world(file, 0.24)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEAD + "    policy: {gama: 0.9}", "policy.gama: unknown key; did you mean gamma?"),
        (HEAD + "    polcy: {gamma: 0.9}", "polcy: unknown key; did you mean policy?"),
        (HEAD + "    epsilon: 0.9", "epsilon: unknown key; did you mean policy.epsilon?"),
        (HEAD + "    policy: {gamma: 2}", "policy.gamma: Input should be less than"),
        (HEAD + "    policy: {gamma: 0.5}\n    policy.gamma: 0.6", "policy.gamma: given twice"),
        (HEAD + "    task: {speeds: [0.1, 0.2]}", "task.turn_rates: 10 values for 2 speeds"),
        (HEAD + "/world/other:\n  ros__parameters: {task: {start: cake}}", "/world/other: task.start"),
        ("policy: {gamma: 0.9}", "policy: unknown key; parameters go under `/**:`"),
        ("", "expected lines of"),
    ],
)
def test_a_bad_parameter_file_gets_one_line_with_the_file_key_and_cause(tmp_path, content, message):
    file = tmp_path / "params.yaml"
    file.write_text(content)
    with pytest.raises(InputError, match=re.escape(f"{file}: {message}")):
        load_params(file)


def test_files_as_people_save_them(tmp_path):
    file = tmp_path / "réglages à moi.yaml"
    text = (
        HEAD
        + "    policy:\n      learning_rate: 1e-4\n      hidden: 64\n    task.step_interval: 1\n    sim:\n"
    )
    file.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    expected = parse_settings(
        ["policy.learning_rate=0.0001", "policy.hidden=[64]", "task.step_interval:=1.0"]
    )
    assert load_params(file) == load_params(overrides=expected)


def test_the_default_recipe_is_the_schema_s_defaults_and_parameters_survive_saving(tmp_path):
    assert load_params("default") == Params()
    thesis = load_params("thesis", "small")
    (tmp_path / "saved.yaml").write_text(params_to_yaml(thesis))
    assert load_params(tmp_path / "saved.yaml") == thesis


@pytest.mark.parametrize(
    ("world", "protocol"),
    [
        ("small", (5, 3, 125, 0.5, False)),
        ("large", (10, 5, 200, 0.2, False)),
        ("l_shape", (10, 5, 200, 0.15, True)),
    ],
)
def test_the_thesis_recipe_follows_each_room_s_protocol(world, protocol):
    params = load_params("thesis", world)
    schedule = params.representation
    found = schedule.state_size, schedule.updates, schedule.update_every, params.task.reward_scale
    assert (*found, params.policy.lidar_aid) == protocol


def test_the_command_refuses_bad_input_in_one_line_before_it_writes_or_loads_tensorflow(tmp_path):
    script = "import atexit, sys; atexit.register(lambda: print('tensorflow' in sys.modules))\n"
    script += "from srl_nav.cli.app import main; main()"
    command = [sys.executable, "-c", script, "train", "--set", "policy.gama=1"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "False\n")
    assert result.stderr == "error: override: policy.gama: unknown key; did you mean gamma?\n"
    assert not list(tmp_path.iterdir())


def test_the_parameter_page_is_up_to_date():
    tool = runpy.run_path(str(Path(__file__).parents[4] / "tools" / "write_parameter_docs.py"))
    assert tool["PAGE"].read_text() == tool["page"](), "run python tools/write_parameter_docs.py"
