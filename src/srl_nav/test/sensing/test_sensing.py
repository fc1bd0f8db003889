import math

import cv2
import numpy as np
import pytest

from srl_nav.errors import InputError
from srl_nav.params.schema import RobotParams
from srl_nav.sensing.decoding import decode_compressed, decode_raw
from srl_nav.sensing.image import reduce_image
from srl_nav.sensing.scan import BEAM_ANGLES, RawScan, reduce_scan
from srl_nav.sensing.synchroniser import SECOND, Synchroniser

ORANGE = (200, 100, 20)


def room(angles):
    return 2 + np.sin(angles) + 0.3 * np.cos(2 * angles)


def test_any_beam_count_start_and_direction_give_the_same_scan():
    rng = np.random.default_rng(0)
    for _ in range(100):
        count, start = int(rng.integers(200, 1500)), rng.uniform(-math.tau, math.tau)
        increment = rng.choice([-1, 1]) * math.tau / count
        scan = RawScan(room(start + increment * np.arange(count)), start, increment)
        assert reduce_scan(scan) == pytest.approx(room(BEAM_ANGLES), abs=0.03)


@pytest.mark.parametrize(
    ("value", "expected"), [(0.0, 5.0), (np.nan, 5.0), (np.inf, 5.0), (-np.inf, 0.12), (40.0, 5.0)]
)
def test_special_ranges(value, expected):
    ranges = np.ones(360)
    ranges[85:96] = value
    assert reduce_scan(RawScan(ranges, 0.0, math.tau / 360, 100.0))[9:12] == pytest.approx([1, expected, 1])


@pytest.mark.parametrize("gap", [0.0, np.nan])
def test_a_short_gap_takes_the_nearest_echo(gap):
    ranges = 1 + np.arange(360) / 1000
    ranges[89:93] = gap
    assert reduce_scan(RawScan(ranges, 0.0, math.tau / 360))[10] == pytest.approx(1.088)


def test_directions_outside_the_lidar_s_view_read_as_open():
    scan = reduce_scan(RawScan(np.ones(181), -math.pi / 2, math.pi / 180))
    assert scan.tolist() == 11 * [1.0] + 19 * [5.0] + 10 * [1.0]


@pytest.mark.parametrize(
    "scan", [RawScan(np.zeros(0), 0, 0.1), RawScan(np.ones(9), 0, 0), RawScan(np.ones(9), np.nan, 1)]
)
def test_a_meaningless_scan_is_refused(scan):
    with pytest.raises(InputError, match="scan"):
        reduce_scan(scan)


def test_an_image_is_averaged_down():
    rgb = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
    assert reduce_image(rgb) == pytest.approx(rgb.reshape(24, 20, 32, 20, 3).mean(axis=(1, 3)), abs=0.51)


@pytest.mark.parametrize(
    ("encoding", "tile", "expected"),
    [
        ("rgb8", [[200, 100, 20]], ORANGE),
        ("bgr8", [[20, 100, 200]], ORANGE),
        ("rgba8", [[200, 100, 20, 255]], ORANGE),
        ("bgra8", [[20, 100, 200, 255]], ORANGE),
        ("rgb16", [[0, 200, 0, 100, 0, 20]], ORANGE),
        ("mono8", [[77]], (77, 77, 77)),
        ("yuv422", [[78, 120, 178, 120]], ORANGE),
        ("yuv422_yuy2", [[120, 78, 120, 178]], ORANGE),
        ("bayer_rggb8", [[200, 100], [100, 20]], ORANGE),
        ("bayer_bggr8", [[20, 100], [100, 200]], ORANGE),
        ("bayer_grbg8", [[100, 200], [20, 100]], ORANGE),
        ("bayer_gbrg8", [[100, 20], [200, 100]], ORANGE),
    ],
)
def test_raw_encodings_with_padded_rows(encoding, tile, expected):
    rows = np.tile(np.array(tile, np.uint8), (8, 12))[:8]
    rgb = decode_raw(rows.ravel(), 8, 8, rows.shape[1], encoding, big_endian=False)
    assert rgb.shape == (8, 8, 3)
    assert rgb[4, 4] == pytest.approx(expected, abs=3)


def test_bad_images_are_named():
    png = cv2.imencode(".png", np.full((4, 4, 3), ORANGE[::-1], np.uint8))[1]
    assert tuple(decode_compressed(png, "png")[0, 0]) == ORANGE
    with pytest.raises(InputError, match="not a readable"):
        decode_compressed(png[:20], "png")
    with pytest.raises(InputError, match="do not make 8x8 rgb8"):
        decode_raw(np.zeros(9, np.uint8), 8, 8, 24, "rgb8", False)
    with pytest.raises(InputError, match="32FC1"):
        decode_raw(np.zeros(4, np.uint8), 1, 1, 4, "32FC1", False)


def synchronise(events, live=False):
    synchroniser, found = Synchroniser(RobotParams(), with_camera=True, live=live), []
    for kind, stamp in events:
        if kind == "scan":
            synchroniser.add_scan(stamp, RawScan(np.ones(40), 0.0, math.tau / 40))
        elif kind == "odom":
            synchroniser.add_odometry(stamp, (stamp / SECOND, 0.0, 0.0))
        else:
            synchroniser.add_image(stamp, lambda shade=stamp // 10**8: np.full((2, 2, 3), shade, np.uint8))
        found += [
            (at, int(seen.image[0, 0, 0]), round(float(seen.odom[0]), 5)) for at, seen in synchroniser.ready()
        ]
    return found, synchroniser.dropped


def test_a_camera_s_hiccup_does_not_hold_live_scans_back():
    stamps = [SECOND + tenth * SECOND // 10 for tenth in range(10)]
    events = [("image", SECOND), *((kind, stamp) for stamp in stamps for kind in ("odom", "scan"))]
    assert [at for at, *_ in synchronise(events, live=True)[0]] == stamps
    assert [at for at, *_ in synchronise(events)[0]] == stamps[:1]


def test_the_order_of_arrival_between_topics_does_not_matter():
    ms = SECOND // 1000
    events = [("scan", t * ms) for t in range(130, 4000, 200)]
    events += [("odom", t * ms) for t in range(0, 4200, 40)] + [
        ("image", t * ms) for t in range(0, 4200, 100)
    ]
    expected = [(t * ms, t // 100, t / 1000) for t in range(130, 4000, 200)]
    for seed in range(20):
        delays = dict(
            zip(
                ("scan", "odom", "image"), np.random.default_rng(seed).integers(800 * ms, size=3), strict=True
            )
        )
        assert synchronise(sorted(events, key=lambda event: event[1] + delays[event[0]]))[0] == expected


def test_repeated_late_and_unmatched_scans_are_dropped_and_counted():
    def moment(seconds):
        return [(kind, int(seconds * SECOND)) for kind in ("odom", "image", "scan")]

    found, dropped = synchronise(
        [*moment(5), *moment(5), *moment(4.5), ("scan", 7 * SECOND), *moment(9), *moment(1)]
    )
    assert [stamp // SECOND for stamp, *_ in found] == [5, 9, 1]
    assert dropped == {"late or repeated": 2, "no odometry around it": 1}
