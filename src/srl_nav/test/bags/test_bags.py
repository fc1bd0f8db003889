import hashlib
import json
import math
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
import zstandard
from rooms import score
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import get_types_from_msg
from srl_nav_rigs.worlds import square

from srl_nav.bags.drives import read_drive
from srl_nav.bags.topics import TopicChoice
from srl_nav.bags.types import ros2_types
from srl_nav.bags.writer import SensorWriter
from srl_nav.cli.bag_input import open_bags
from srl_nav.errors import FitError, InputError
from srl_nav.experience.drive import Drive
from srl_nav.params.loading import load_params
from srl_nav.recipes import agent_of, recipe_for
from srl_nav.sensing.observation import Observation
from srl_nav.sensing.scan import RawScan
from srl_nav.sim.world import load_world
from srl_nav.storage.model import Model
from srl_nav.training.learners.trainable import TrainableAgent
from srl_nav.yaml_file import to_yaml

TICK = 200_000_000
PARAMS = load_params()


@contextmanager
def new_bag(path, storage=StoragePlugin.SQLITE3, compression=None):
    bag = Writer(path, version=8, storage_plugin=storage)
    if compression:
        bag.set_compression(compression, CompressionFormat.ZSTD)
    with bag:
        yield bag


def write_ticks(bag, ticks, namespace="", shift=0, origin=0, speed=0.08, echo=1.0, size=(24, 32), jpeg=False):
    """A straight drive whose every message tells its tick, from a lidar whose beam count changes."""
    writer = bag if isinstance(bag, SensorWriter) else SensorWriter(bag, namespace)
    for tick in ticks:
        stamp, beams = (100 + tick + shift) * TICK, 240 + tick % 13
        writer.odometry(stamp, (speed * (tick - origin), 0.0, 0.0), (0.0, 0.0))
        writer.image(stamp, np.full((*size, 3), tick % 256, np.uint8), jpeg)
        writer.scan(stamp, RawScan(np.full(beams, echo + tick / 1000), 0.01, math.tau / beams, 100.0))


def read(*paths, **choice):
    with open_bags(paths) as bags:
        return read_drive(bags, PARAMS, TopicChoice(**choice))


def ticks_of(drive):
    seen = Observation.stack(drive.observations)
    ticks = np.rint((seen.scan[:, 0] - 1) * 1000).astype(int)
    assert seen.image[:, 0, 0, 0] == pytest.approx(ticks % 256, abs=1)
    return ticks.tolist()


def fingerprint(folder):
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.iterdir()}


@pytest.mark.parametrize("storage", [StoragePlugin.SQLITE3, StoragePlugin.MCAP])
@pytest.mark.parametrize("compression", [None, CompressionMode.FILE, CompressionMode.MESSAGE])
def test_every_storage_reads_the_same_and_is_left_untouched(tmp_path, storage, compression):
    with new_bag(tmp_path / "bag", storage, compression) as bag:
        write_ticks(bag, range(50), namespace="/tb3_1", size=(60, 100), jpeg=True)
        types = ros2_types()
        types.register(get_types_from_msg("int32 level", "vendor_msgs/msg/Dust"))
        bag.write(bag.add_connection("/dust", "vendor_msgs/msg/Dust", typestore=types), TICK, b"\0\1\0\0abcd")
    path = shutil.move(tmp_path / "bag", tmp_path / "mon sac #1 à 100%?")
    before = fingerprint(path)
    assert ticks_of(read(path)) == list(range(50))
    assert fingerprint(path) == before


@pytest.mark.parametrize(
    ("storage", "suffix"), [(StoragePlugin.SQLITE3, "db3"), (StoragePlugin.MCAP, "mcap")]
)
@pytest.mark.parametrize("packed", [False, True])
def test_splits_with_no_metadata_and_a_truncated_last_one(tmp_path, capsys, storage, suffix, packed):
    (tmp_path / "bag").mkdir()
    for number, ticks in ((2, range(50)), (9, range(50, 100)), (10, range(100, 500))):
        with new_bag(tmp_path / str(number), storage) as bag:
            write_ticks(bag, ticks, size=(48, 64))
        content = (tmp_path / str(number) / f"{number}.{suffix}").read_bytes()
        content = content[: len(content) * 3 // 4] if number == 10 else content
        name = f"drive_{number}.{suffix}{'.zstd' * packed}"
        (tmp_path / "bag" / name).write_bytes(zstandard.compress(content) if packed else content)
    drive = read(tmp_path / "bag")
    assert len(drive.stretch) > 250
    assert ticks_of(drive) == list(range(len(drive.stretch)))
    assert not drive.stretch.any()
    assert f"drive_10.{suffix}" in capsys.readouterr().out


def test_a_bag_cut_anywhere_gives_a_true_beginning_or_one_line(tmp_path):
    with new_bag(tmp_path / "whole") as bag:
        write_ticks(bag, range(60))
    content = (tmp_path / "whole" / "whole.db3").read_bytes()
    lengths = []
    for cut in [0, *np.random.default_rng(0).integers(len(content), size=15)]:
        (tmp_path / "cut.db3").write_bytes(content[:cut])
        try:
            ticks = ticks_of(read(tmp_path / "cut.db3"))
        except InputError as error:
            ticks = []
            assert "\n" not in str(error)  # noqa: PT017
        assert ticks == list(range(len(ticks)))
        lengths.append(len(ticks))
    assert min(lengths) == 0 < max(lengths)


@pytest.mark.parametrize("receive_times", ["zero", "in order"])
def test_no_stretch_spans_a_gap_a_clock_jump_an_odometry_reset_or_two_bags(tmp_path, capsys, receive_times):
    with new_bag(tmp_path / "first") as bag:
        write, written = bag.write, iter(range(10**6))
        bag.write = lambda connection, _, data: write(
            connection, next(written) * (receive_times != "zero"), data
        )
        writer_for_all = SensorWriter(bag)
        for ticks, options in [
            (range(20), {}),
            (range(20, 40), {"shift": 50}),
            (range(40, 60), {"shift": -90}),
            (range(60, 80), {"shift": -90, "origin": 60}),
        ]:
            write_ticks(writer_for_all, ticks, **options)
    with new_bag(tmp_path / "second") as bag:
        write_ticks(bag, range(80, 100), shift=-90, origin=60)
    drive = read(tmp_path / "first", tmp_path / "second")
    assert ticks_of(drive) == list(range(100))
    assert drive.stretch.tolist() == [tick // 20 for tick in range(100)]
    report = capsys.readouterr().out
    assert "cut at: a gap (1), a clock jump (1), an odometry reset (1)" in report
    assert "/scan: 80 sensor_msgs/msg/LaserScan at 5.0 Hz" in report


def test_a_robot_that_is_moved_while_at_rest_starts_a_new_stretch(tmp_path):
    with new_bag(tmp_path / "bag") as bag:
        writer = SensorWriter(bag)
        write_ticks(writer, range(20))
        write_ticks(writer, range(20, 40), origin=1, echo=2.0)
    assert read(tmp_path / "bag").stretch.tolist() == 20 * [0] + 20 * [1]


def test_where_several_topics_fit_the_flag_is_named(tmp_path):
    with new_bag(tmp_path / "bag") as bag:
        write_ticks(bag, range(20), "/left")
        write_ticks(bag, range(20, 40), "/right")
    with pytest.raises(InputError, match="/left/scan, /right/scan; choose one with --scan-topic"):
        read(tmp_path / "bag")
    chosen = read(tmp_path / "bag", scan="right/scan", odom="/right/odom", image="/right/camera/image_raw")
    assert ticks_of(chosen) == list(range(20, 40))


@pytest.mark.parametrize(
    ("ticks", "options", "cause"),
    [
        (0, {}, "holds no messages"),
        (50, {"speed": 0}, "drove only 0.00 m"),
        (50, {"echo": np.inf}, "no echoes"),
    ],
)
def test_a_useless_bag_gets_one_line(tmp_path, cli, ticks, options, cause):
    with new_bag(tmp_path / "bag") as bag:
        write_ticks(bag, range(ticks), **options)
    with pytest.raises(InputError, match=cause):
        cli("fit-encoder", tmp_path / "bag", "--out", tmp_path / "model.npz")
    assert not (tmp_path / "model.npz").exists()


def test_from_a_recording_to_a_run_that_drives(tmp_path, cli):
    bag, model, run = tmp_path / "bag", tmp_path / "encoder.npz", tmp_path / "run"
    cli("collect", "--world", "small", "--steps", 150, "--out", bag)
    assert "version: 8" in (bag / "metadata.yaml").read_text()
    assert "Held-out views" in cli("fit-encoder", bag, "--out", model, "--set", "motion.batches=400")
    assert "The map explains" in cli("fit-policy", bag, "--encoder", model, "--out", run)
    assert json.loads(cli("eval", run, "--world", "small", "--episodes", 20, "--json"))["success"] >= 0.9
    cli("encode", model, bag, "--out", tmp_path / "states.csv")
    states = np.genfromtxt(tmp_path / "states.csv", delimiter=",", names=True)
    assert states.dtype.names == ("stamp", "s0", "s1", "s2", "s3", "sure")
    assert states["stamp"] == pytest.approx(1 + 0.2 * np.arange(451))
    assert list(states[states["sure"] == 1][0])[1:3] == pytest.approx(
        [0, 0], abs=0.03
    )  # it turns at home first
    assert states["sure"][0] == 0
    assert states["sure"][100:].all()
    with pytest.raises(InputError, match="already exists"):
        cli("encode", model, bag, "--out", tmp_path / "states.csv")


def test_like_keeps_a_run_s_frame_and_swap_refuses_what_would_not_serve(default_run, tmp_path, cli):
    def record(name, layout):
        (tmp_path / f"{name}.yaml").write_text(to_yaml(layout))
        cli("collect", "--world", tmp_path / f"{name}.yaml", "--steps", 100, "--out", tmp_path / name)
        return tmp_path / name

    def fit(bag, name, *options):
        cli("fit-encoder", bag, "--out", tmp_path / name, *options)
        return Model.load(tmp_path / name)

    small = load_world("small", 0.24)
    layout = small.layout.model_dump(mode="json", by_alias=True, exclude_none=True)
    elsewhere, bigger = (
        record("elsewhere", layout | {"start": [0.4, -0.3, 2.0]}),
        record("bigger", square(1.5)),
    )
    current, views = (
        default_run.load_model(),
        Drive.from_arrays(default_run.load_arrays("drive")).observations,
    )

    def vet(running, candidate, recent):
        return recipe_for(running.params).vet(running, candidate, recent)

    accepted, _ = vet(current, fit(elsewhere, "like.npz", "--like", default_run.path), views)
    assert score(agent_of(accepted), small, PARAMS, 10)["success"] == 1
    assert np.array_equal(accepted.arrays["q.hidden0.kernel"], current.arrays["q.hidden0.kernel"])

    with pytest.raises(InputError, match="--like RUN"):
        vet(current, fit(elsewhere, "own_frame.npz", "--set", "motion.batches=250"), views)
    with pytest.raises(InputError, match="another room"):
        vet(current, fit(bigger, "bigger.npz", "--set", "motion.batches=250"), views)
    with pytest.raises(FitError, match="another room"):
        fit(bigger, "never.npz", "--like", default_run.path)
    doubting = {**current.arrays, "encoder.patch_states": current.arrays["encoder.patch_states"][::-1]}
    with pytest.raises(InputError, match=r"it is worse|frame differs"):
        vet(current, Model(current.params, doubting), views)
    five, ten = (
        TrainableAgent.blank(load_params("thesis", world)).to_model() for world in ("small", "large")
    )
    with pytest.raises(InputError, match="has 10 values, and the policy needs 5"):
        vet(five, ten, views)
