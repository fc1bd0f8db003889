"""Runs MRPT on a drive with a 180-degree lidar. It needs Debian's `mrpt-apps` and `libmrpt-obs-dev`."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from srl_nav.sensing.observation import Observation
from srl_nav.sensing.rays import echoes

Sections = dict[str, dict[str, Any]]
_LIBRARIES = ("obs", "poses", "io", "serialization", "core", "math", "rtti")
_APP = "MappingApplication"
_QUIET = {"LOG_FREQUENCY": 10**6, "verbosity": "LVL_ERROR", "rawlog_offset": 0}
_QUIET |= dict.fromkeys(
    ("SAVE_POSE_LOG", "SAVE_3D_SCENE", "CAMERA_3DSCENE_FOLLOWS_ROBOT", "SAVE_MAP_IMAGES"), 0
)
_QUIET |= dict.fromkeys(("SHOW_PROGRESS_3D_REAL_TIME", "SHOW_PROGRESS_IN_WINDOW", "GENERATE_LOG_INFO"), 0)
_FIELD = {"likelihoodMethod": 4, "LF_maxCorrsDistance": 0.3, "LF_zHit": 0.95, "LF_zRandom": 0.05}


class Mrpt:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        includes = [f"-I{each}" for each in Path("/usr/include/mrpt").glob("*/include")]
        includes += [f"-I{each}" for each in Path("/usr/include").glob("*/mrpt")] + ["-I/usr/include/eigen3"]
        source, libraries = Path(__file__).with_name("rawlog.cc"), [f"-lmrpt-{name}" for name in _LIBRARIES]
        subprocess.run(
            ["g++", "-std=c++17", source, *includes, *libraries, "-o", folder / "rawlog"], check=True
        )

    def write(self, name: str, seen: Sequence[Observation], poses: np.ndarray | None = None) -> Path:
        rows = np.full((len(seen), 185), 81.0)
        for row, each in zip(rows, seen, strict=True):
            x, y = echoes(each.rays).T
            row[:4], row[np.rint(np.degrees(np.arctan2(y, x))).astype(int) + 94] = (
                (each.stamp, *each.odom),
                np.hypot(x, y),
            )
        rows[:, 1:4] = rows[:, 1:4] if poses is None else poses
        text = "\n".join(" ".join(f"{value:.4f}" for value in row) for row in rows)
        subprocess.run([self._folder / "rawlog", self._folder / name], input=text, text=True, check=True)
        return self._folder / name

    def icp_slam(self, rawlog: Path, every: float, reach: float, decimation: int) -> tuple[float, np.ndarray]:
        """Seconds, and the path. It inserts a scan `every` so many metres."""
        app = {"localizationLinDistance": 0.1, "localizationAngDistance": 3, "minICPgoodnessToAccept": 0.4}
        app |= {"insertionLinDistance": every, "insertionAngDistance": 30 * every, "pointsMap_count": 1}
        icp = {
            "maxIterations": 80,
            "thresholdDist": reach,
            "thresholdAng_DEG": 5,
            "smallestThresholdDist": 0.05,
        }
        icp |= {"ALFA": 0.8, "onlyUniqueRobust": 1, "corresponding_points_decimation": decimation}
        points = {"minDistBetweenLaserPoints": 0.05, "fuseWithExisting": 0, "isPlanarMap": 1}
        app |= _QUIET | {"rawlog_file": rawlog, "logOutput_dir": "out", "matchAgainstTheGrid": 0}
        seconds = self._run("icp-slam", {_APP: app, "ICP": icp, f"{_APP}_pointsMap_00_insertOpts": points})
        return seconds, np.loadtxt(self._folder / "out" / "log_estimated_path.txt")[:, 1:4]

    def rbpf_slam(self, rawlog: Path, every: float, particles: int) -> tuple[float, np.ndarray]:
        """Seconds, and the path as it was estimated at each step."""
        app = {
            "insertionLinDistance": every,
            "insertionAngDistance_deg": 30 * every,
            "occupancyGrid_count": 1,
        }
        app |= {"localizeLinDistance": 0.2, "localizeAngDistance_deg": 8, "RANDOM_SEED": 0}
        app |= {
            "PF_algorithm": 2,
            "adaptiveSampleSize": 0,
            "resamplingMethod": 0,
            "sampleSize": particles,
            "BETA": 0.5,
        }
        app |= {"pfOptimalProposal_mapSelection": 0, "maxIterations": 60, "thresholdDist": 0.25, "ALFA": 0.8}
        app |= {"thresholdAng_DEG": 5, "smallestThresholdDist": 0.05, "onlyUniqueRobust": 1}
        grid = f"{_APP}_occupancyGrid_00"
        sections = {
            _APP: app | _QUIET | {"rawlog_file": rawlog, "logOutput_dir": "out"},
            f"{grid}_creationOpts": {"resolution": 0.07},
            f"{grid}_insertOpts": {"maxDistanceInsertion": 25, "maxOccupancyUpdateCertainty": 0.7},
            f"{grid}_likelihoodOpts": _FIELD | {"LF_decimation": 5, "LF_stdHit": 0.3},
        }
        seconds = self._run("rbpf-slam", sections)
        return seconds, np.loadtxt(self._folder / "out" / "log_estimated_path.txt")[:, [1, 2, 4]]

    def localize(self, simplemap: Path, rawlog: Path, steps: int, bounds: np.ndarray) -> np.ndarray:
        """The mean of `pf-localization`'s particles after the last step, from anywhere on the map."""
        run = {
            "map_file": simplemap,
            "rawlog_file": rawlog,
            "logOutput_dir": "pf",
            "particles_count": 40_000,
        }
        run |= {
            f"init_PDF_{end}_{axis}": bounds[i, j]
            for i, end in enumerate(("min", "max"))
            for j, axis in enumerate("xy")
        }
        sampling = {"KLD_binSize_PHI_deg": 10, "KLD_binSize_XY": 0.1, "KLD_delta": 0.01, "KLD_epsilon": 0.01}
        sections = {
            "LocalizationExperiment": run | {"init_PDF_mode": 0, "3DSceneFrequency": steps},
            "KLD_options": sampling | {"KLD_maxSampleSize": 40_000, "KLD_minSampleSize": 500},
            "PF_options": {
                "PF_algorithm": 0,
                "resamplingMethod": 0,
                "adaptiveSampleSize": 1,
                "BETA": 0.5,
                "sampleSize": 1,
            },
            "MetricMap": {"occupancyGrid_count": 1},
            "MetricMap_occupancyGrid_00_creationOpts": {"resolution": 0.06},
            "MetricMap_occupancyGrid_00_insertOpts": {
                "maxDistanceInsertion": 15,
                "maxOccupancyUpdateCertainty": 0.6,
            },
            "MetricMap_occupancyGrid_00_likelihoodOpts": _FIELD | {"LF_decimation": 10, "LF_stdHit": 0.3},
        }
        self._run("pf-localization", sections)
        particles = np.loadtxt(max(self._folder.glob("pf_*/particles/particles_0*[0-9].txt")), comments="%")
        return np.average(particles[:, :2], axis=0, weights=np.exp(particles[:, 3] - particles[:, 3].max()))

    def _run(self, program: str, sections: Sections) -> float:
        lines = (
            f"[{name}]\n" + "".join(f"{key}={value}\n" for key, value in body.items())
            for name, body in sections.items()
        )
        (self._folder / "settings.ini").write_text("".join(lines))
        began = time.perf_counter()
        subprocess.run(
            [program, "settings.ini"], cwd=self._folder, check=True, capture_output=True, input=b""
        )
        return time.perf_counter() - began
