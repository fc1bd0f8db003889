"""Many robots in one world, for `gymnasium.make_vec`. One compiled call steps them all."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from srl_nav.errors import InputError
from srl_nav.geometry.poses import to_frame
from srl_nav.params.sim import SimParams
from srl_nav.sensing.image import IMAGE_SHAPE
from srl_nav.sensing.scan import BEAM_DIRECTIONS, BEAMS, MAX_RANGE
from srl_nav.sim.env import NavigationEnv, Obs
from srl_nav.sim.fleet import drive_all, sense_all
from srl_nav.sim.robot import NOISE_OFFSETS, noise_table
from srl_nav.sim.scene import build_backdrop
from srl_nav.task.episode import Episode

_SUPPORTED = {"lidar_beams", "wheel_noise", "range_noise", "pixel_noise", "light", "tint", "randomise"}


class NavigationVectorEnv(VectorEnv):
    """The same task as `NavigationEnv`, but with random numbers of its own. It resets on the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        self._one = one = NavigationEnv(**options)
        self.params, self.world, self.num_envs = one.params, one.world, num_envs
        sim, task = self.params.sim, self.params.task
        unusual = [
            f"sim.{key}" for key, value in sim if key not in _SUPPORTED and value != getattr(SimParams(), key)
        ]
        unusual = [key for key in unusual if key != "sim.lidar_range" or sim.lidar_range < MAX_RANGE]
        unusual += [f"robot.{key}" for key in ("camera_y", "camera_yaw") if getattr(self.params.robot, key)]
        unusual += ["people"] if self.world.layout.people else []
        unusual += [key for key in options.keys() - {"world", "params", "start", "goal"} if options[key]]
        if unusual or task.action_mode != "timed" or self.params.sees_true_pose:
            one.close()
            what = unusual[0] if unusual else "this task"
            raise InputError(
                f'{what}: the compiled vector environment lacks it; pass vectorization_mode="sync"'
            )
        self.single_observation_space: gymnasium.Space = one.observation_space
        self.single_action_space: gymnasium.Space = one.action_space
        self.observation_space = batch_space(one.observation_space, num_envs)
        self.action_space = batch_space(one.action_space, num_envs)
        self._poses, self._odoms = np.zeros((num_envs, 3)), np.zeros((num_envs, 3))
        self._goals, self._episodes = np.zeros((num_envs, 2)), dict[int, Episode]()
        self._ended = np.zeros(num_envs, bool)
        self._backdrop = build_backdrop(self.world.layout, 0.0, self.np_random)
        self._gain = np.float32(sim.light) * np.array(sim.tint, np.float32)
        self._noises = (
            noise_table(math.prod(IMAGE_SHAPE), 255 * sim.pixel_noise),
            noise_table(BEAMS, sim.range_noise),
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Obs, dict]:
        super().reset(seed=seed)
        self._place(np.arange(self.num_envs), options or {})
        self._ended[:] = False
        return self._observe(), {"pose": self._poses.copy(), "goal": self._goals.copy()}

    def step(self, actions: np.ndarray) -> tuple[Obs, np.ndarray, np.ndarray, np.ndarray, dict]:
        robot, task, fresh = self.params.robot, self.params.task, self._ended
        if np.shape(actions) != (self.num_envs, 2) or not np.isfinite(actions).all():
            raise InputError(f"actions: expected {self.num_envs} finite pairs of (v, w)")
        moves = (
            np.array([robot.as_guarded(*action) for action in np.asarray(actions).tolist()])
            * task.step_interval
        )
        gains = self.np_random.normal(1.0, self.params.sim.wheel_noise, (self.num_envs, 2))
        shapes = self.world.scene.shapes
        crashed = drive_all(
            shapes, robot.radius, robot.wheel_separation / 2, self._poses, self._odoms, moves, gains
        )
        self._place(np.flatnonzero(fresh), {})
        judged = [
            (0.0, None) if is_fresh else episode.judge(pose, has_crashed)
            for episode, pose, has_crashed, is_fresh in zip(
                self._episodes.values(), self._poses.tolist(), crashed.tolist(), fresh.tolist(), strict=True
            )
        ]
        rewards, outcomes = zip(*judged, strict=True)
        ends = np.array(outcomes, object)
        self._ended, timed_out = ends.astype(bool), ends == "timeout"
        info = {"pose": self._poses.copy(), "outcome": ends, "_outcome": self._ended.copy()}
        return self._observe(), np.array(rewards), self._ended & ~timed_out, timed_out, info

    def _place(self, robots: np.ndarray, options: dict[str, Any]) -> None:
        for index in robots.tolist():
            self._poses[index], goal = self._one.placement(self.np_random, options)
            self._goals[index], self._episodes[index] = (
                goal,
                Episode(self.params.task, goal, self.world.diagonal),
            )
        self._odoms[robots] = 0.0

    def _observe(self) -> Obs:
        robot, offsets = self.params.robot, self.np_random.integers(NOISE_OFFSETS, size=(self.num_envs, 2))
        mounts = robot.camera_x, robot.camera_z, robot.camera_fov, *robot.lidar, robot.lidar_z
        looks = self._backdrop, self.world.ground, self._gain, BEAM_DIRECTIONS.T.copy()
        images, scans = sense_all(self.world.scene, self._poses, mounts, looks, self._noises, offsets)
        goals = to_frame(self.world.frame(self.params), self._goals).astype(np.float32)
        return {"image": images, "scan": scans, "odom": self._odoms.astype(np.float32), "goal": goals}
