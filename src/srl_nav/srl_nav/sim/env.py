"""`srl_nav/Navigation-v0`: the simulator and the task behind Gymnasium's interface."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces

from srl_nav.errors import InputError
from srl_nav.geometry.poses import to_frame
from srl_nav.params.loading import dotted, load_params, override
from srl_nav.params.relevance import require_values_read
from srl_nav.params.schema import Params, Placement
from srl_nav.sensing.image import IMAGE_SHAPE
from srl_nav.sensing.scan import BEAMS, MAX_RANGE
from srl_nav.sim.gazebo.process import start_gazebo
from srl_nav.sim.robot import SimulatedRobot
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World, load_world, world_name
from srl_nav.task.actions import action_commands
from srl_nav.task.episode import Episode

Obs = dict[str, np.ndarray]
SimulatorName = Literal["builtin", "gazebo"]
_ANYWHERE = 1e6


def start_robot(
    world: World, params: Params, sim: SimulatorName, randomise: bool = False, per_scan: bool = False
) -> SimulatedRobot:
    """With `per_scan` it will be given a command at every scan, and not at every step."""
    return (
        start_gazebo(world, params, not per_scan) if sim == "gazebo" else Simulator(world, params, randomise)
    )


def _params_of(settings: Mapping[str, Any]) -> Params:
    """Changes to the defaults, dotted or nested. The environment reads all of `task`, whatever the recipe."""
    params = override(Params(), values := dotted(settings), "params")
    others = {key: value for key, value in values.items() if not key.startswith("task.")}
    require_values_read(others, [params], "params: ")
    return params


class NavigationEnv(gymnasium.Env[Obs, np.ndarray]):
    """Actions are (v, w). With `explore`, there is no goal and no time limit: one drive from home.

    With `randomise`, the built-in simulator varies what `sim.randomise` names.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}  # noqa: RUF012

    def __init__(
        self,
        world: str | Path | World = "small",
        params: str | Path | Params | Mapping[str, Any] = "default",
        start: Placement | None = None,
        goal: Placement | None = None,
        explore: bool = False,
        render_mode: str | None = None,
        sim: SimulatorName = "builtin",
        randomise: bool = False,
    ) -> None:
        if isinstance(params, Mapping):
            params = _params_of(params)
        elif not isinstance(params, Params):
            params = load_params(params, world_name(world.path if isinstance(world, World) else world))
        self.params = params
        self.world = world if isinstance(world, World) else load_world(world, params.robot.radius)
        self._start: Placement = "fixed" if explore else start or params.task.start
        self._goal: Placement = goal or params.task.goal
        for name, placement in (("start", self._start), ("goal", self._goal)):
            if placement not in ("fixed", "random"):
                raise InputError(f"{name}: expected fixed or random, not {placement!r}")
        self._explores, self._sees_true_pose = explore, params.sees_true_pose
        self.render_mode = render_mode
        if sim not in ("builtin", "gazebo"):
            raise InputError(f"sim: expected builtin or gazebo, not {sim!r}")
        self.sim = sim
        # `obs` has no floor view, so only an explorer needs the larger frames.
        sensing = params if explore else override(params, {"navigation.low_things": False})
        self.simulator = start_robot(self.world, sensing, sim, randomise)
        limits = np.array([params.robot.max_speed, params.robot.max_turn_rate], np.float32)
        self.action_space = spaces.Box(-limits, limits)
        parts: dict[str, spaces.Space] = {
            "image": spaces.Box(0, 255, IMAGE_SHAPE, np.uint8),
            "scan": spaces.Box(0.0, MAX_RANGE, (BEAMS,)),
            "odom": spaces.Box(-_ANYWHERE, _ANYWHERE, (3,)),
            "goal": spaces.Box(-_ANYWHERE, _ANYWHERE, (2,)),
        }
        if self._sees_true_pose:
            parts["true_pose"] = spaces.Box(-_ANYWHERE, _ANYWHERE, (3,))
        self.observation_space: spaces.Space = spaces.Dict(parts)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Obs, dict]:
        super().reset(seed=seed)
        pose, goal = self.placement(self.np_random, options or {})
        self.simulator.reset(pose, self.np_random)
        self._episode = Episode(self.params.task, None if self._explores else goal, self.world.diagonal)
        self._home_goal = to_frame(self.world.frame(self.params), goal).astype(np.float32)
        return self._observe(), {"pose": np.array(self.simulator.pose), "goal": np.array(goal)}

    def step(self, action: np.ndarray) -> tuple[Obs, float, bool, bool, dict]:
        speed, turn_rate = float(action[0]), float(action[1])
        if not math.isfinite(speed + turn_rate):
            raise InputError(f"action: ({speed}, {turn_rate}) is not finite")
        simulator = self.simulator
        simulator.execute(*self.params.robot.as_guarded(speed, turn_rate))
        reward, outcome = self._episode.judge(simulator.pose, simulator.crashed)
        info: dict[str, Any] = {"pose": np.array(simulator.pose)}
        if outcome:
            info["outcome"] = outcome
        return self._observe(), reward, outcome in ("success", "crash"), outcome == "timeout", info

    def placement(self, rng: np.random.Generator, options: dict[str, Any]) -> tuple[tuple, tuple]:
        """An episode's start pose and goal."""
        given = self._checked_options(options)
        goal = self.world.home[:2] if self._explores else given.get("goal", self._goal)
        return self.world.place(rng, given.get("pose", self._start), goal)

    def render(self) -> Any:
        return self.simulator.sensed[0] if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self.simulator.close()

    def _observe(self) -> Obs:
        seen = self.observation = self.simulator.observe(whole=self._explores)
        obs = {"image": seen.image, "scan": seen.scan, "odom": seen.odom, "goal": self._home_goal.copy()}
        if seen.true_pose is not None:
            obs["true_pose"] = seen.true_pose
        return obs

    def _checked_options(self, options: dict[str, Any]) -> dict[str, tuple[float, ...]]:
        sizes, checked = {"pose": 3, "goal": 2}, {}
        for key, value in options.items():
            if key not in sizes:
                raise InputError(f"options: {key}: unknown key; expected pose or goal")
            if np.shape(value) != (sizes[key],) or not np.isfinite(value).all():
                raise InputError(f"options: {key}: expected {sizes[key]} finite numbers")
            checked[key] = tuple(map(float, value))
        if "pose" in checked:
            self.world.require_clear(checked["pose"], "options: pose")
        return checked


class DiscreteActions(gymnasium.ActionWrapper):
    """Offers the recipe's actions by number, for libraries that need a discrete set."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._commands = action_commands(env.get_wrapper_attr("params").task)
        self.action_space = spaces.Discrete(len(self._commands))

    def action(self, action: int) -> np.ndarray:
        return self._commands[action]
