"""Every parameter, with its meaning and range. The defaults are the `default` recipe."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from srl_nav.params.fields import Listed, Names
from srl_nav.params.graph import GraphParams, GuardParams
from srl_nav.params.priors import THESIS, Choice, choices_in
from srl_nav.params.sim import SimParams
from srl_nav.yaml_file import Section

Placement = Literal["fixed", "random"]
Sweep = Literal["auto", "newest_first", "oldest_first", "instant"]
Sensor = Literal["camera", "lidar"]
LayerSizes = Annotated[list[Annotated[int, Field(ge=1, le=4096)]], Listed, Field(min_length=1, max_length=8)]


class RobotParams(Section):
    """The robot's build, measured from the centre of the axle on the floor. Defaults: a Waffle Pi."""

    radius: float = Field(0.24, ge=0.05, le=1.0, description="Circle that the body sweeps, m")
    body_front: float = Field(0.076, ge=0.0, le=1.0, description="Body and camera ahead of the axle, m")
    body_back: float = Field(0.197, ge=0.03, le=1.0, description="Body behind the axle, m")
    body_width: float = Field(0.265, ge=0.03, le=2.0, description="Width of the body, m")
    wheel_separation: float = Field(0.287, ge=0.05, le=2.0, description="Distance between the wheels, m")
    max_speed: float = Field(0.26, ge=0.01, le=2.0, description="Speed limit of each wheel, m/s")
    max_turn_rate: float = Field(1.82, ge=0.01, le=10.0, description="Turn rate limit, rad/s")
    lidar_x: float = Field(-0.064, ge=-1.0, le=1.0, description="Lidar ahead of the axle, m")
    lidar_y: float = Field(0.0, ge=-1.0, le=1.0, description="Lidar left of the centre, m")
    lidar_yaw: float = Field(0.0, ge=-6.3, le=6.3, description="The lidar is turned left by this, rad")
    lidar_upside_down: bool = Field(False, description="Its angles then run clockwise")
    lidar_sweep: Sweep = Field(
        "auto",
        description="The order of beams; `auto` is a TurtleBot3's, newest first, if the scan has times",
    )
    lidar_z: float = Field(0.132, ge=0.01, le=2.0, description="Lidar above the floor, m")
    camera_x: float = Field(0.076, ge=-1.0, le=1.0, description="Camera ahead of the axle, m")
    camera_y: float = Field(0.0, ge=-1.0, le=1.0, description="Camera left of the centre, m")
    camera_yaw: float = Field(0.0, ge=-6.3, le=6.3, description="The camera is turned left by this, rad")
    camera_upside_down: bool = Field(False, description="Its frames are then turned half round")
    camera_z: float = Field(0.103, ge=0.01, le=2.0, description="Camera above the floor, m")
    camera_fov: float = Field(1.056, ge=0.1, le=3.0, description="Width of the camera's view, rad")

    @property
    def lidar(self) -> tuple[float, float]:
        return self.lidar_x, self.lidar_y

    @property
    def camera(self) -> tuple[float, float, float]:
        return self.camera_x, self.camera_y, self.camera_yaw

    def outside_body(self, x: Any, y: Any) -> np.ndarray:
        """By how far points lie outside the body's rectangle; negative inside."""
        return np.maximum(
            np.maximum(x - self.body_front, -x - self.body_back), np.abs(y) - self.body_width / 2
        )

    def faster_wheel(self, speed: float, turn_rate: float) -> float:
        return abs(speed) + abs(turn_rate) * self.wheel_separation / 2

    def within_limits(self, speed: float, turn_rate: float) -> tuple[float, float]:
        speed = min(max(speed, -self.max_speed), self.max_speed)
        return speed, min(max(turn_rate, -self.max_turn_rate), self.max_turn_rate)

    def within_wheel_limit(self, speed: float, turn_rate: float) -> tuple[float, float]:
        """The same arc, slowed until neither wheel passes `max_speed`."""
        wheel = self.faster_wheel(speed, turn_rate) / (0.99 * self.max_speed)
        excess = max(1.0, wheel, abs(turn_rate) / self.max_turn_rate)
        return speed / excess, turn_rate / excess

    def as_guarded(self, speed: float, turn_rate: float) -> tuple[float, float]:
        """The command itself if the wheels can follow it, and otherwise the same arc, slowed."""
        fits = self.faster_wheel(speed, turn_rate) <= self.max_speed and abs(turn_rate) <= self.max_turn_rate
        return (speed, turn_rate) if fits else self.within_wheel_limit(speed, turn_rate)


class TaskParams(Section):
    """Actions, rewards and the rules of an episode."""

    start: Placement = Field("random", description="Start at the world's home pose, or anywhere")
    goal: Placement = Field("random", description="Drive to the world's goal, or to anywhere")
    frame: Literal["home", "world"] = Field(
        "home", description="In simulation the map's frame is the world's start or, after `--map`, its own"
    )
    speeds: Annotated[list[float], Listed] = Field(
        [0.25, 0.204, 0.204, 0.1, 0.1, 0.1, 0.0, 0.0, 0.0, 0.0],
        min_length=2,
        max_length=100,
        description="Speed of each action, m/s. One that is too fast for a wheel is slowed on the same arc",
    )
    turn_rates: Annotated[list[float], Listed] = Field(
        [0.0, 0.368, -0.368, 0.0, 0.8, -0.8, 0.45, -0.45, 1.4, -1.4],
        description="Turn rate of each action, rad/s, positive to the left",
    )
    action_mode: Literal["timed", "setpoint"] = Field(
        "timed", description="Hold an action for the step interval, or until the speed is near its setpoint"
    )
    step_interval: float = Field(0.6, ge=0.05, le=5.0, description="Length of a timed action, s")
    max_steps: int = Field(300, ge=1, le=100_000, description="Steps after which an episode times out")
    goal_radius: float = Field(0.125, ge=0.01, le=0.45, description="Distance that counts as arrival, m")
    reward: str = Field("distance", description="The step penalty: by distance, by bearing, or a plug-in")
    reward_scale: float = Field(
        0.0, ge=0.0, le=5.0, description="The a in 1 - exp(a x); 0 fits it to the largest possible x"
    )
    goal_reward: float = Field(20.0, ge=0.0, le=1e4, description="Reward for reaching the goal")
    crash_reward: float = Field(-20.0, ge=-1e4, le=0.0, description="Reward for a crash")

    @property
    def arrival_radius(self) -> float:
        """Arrival by the learned pose. It is tighter than the goal, to leave room for that pose's error."""
        return 0.75 * self.goal_radius


class RepresentationParams(Section):
    """Where the state comes from, and how the thesis's encoder is fitted."""

    method: Literal[
        "motion", "priors", "classical", "ground_truth", "untrained", "end_to_end", "pca", "autoencoder"
    ] = Field("motion", description="The motion prior, the thesis's four priors, no network, or a baseline")
    sensors: Annotated[list[Sensor], Listed] = Field(
        ["camera", "lidar"], min_length=1, max_length=2, description="What the encoder sees"
    )
    network: str = Field("thesis", description="The encoder's layers: thesis, recurrent or a plug-in")
    frozen: bool = Field(False, description="Keep the encoder of the run that training starts from")
    state_size: int = Field(5, ge=1, le=1000, description="Length of the state, where it is not a pose")
    pairing: Literal["reward", "action"] = Field(
        "reward", description="Pair steps by change of reward (the thesis) or action (Jonschkowski and Brock)"
    )
    temporal_weight: float = Field(3.0, ge=0.0, le=1e4, description="Weight of temporal coherence")
    proportionality_weight: float = Field(15.0, ge=0.0, le=1e4, description="Weight of proportionality")
    repeatability_weight: float = Field(15.0, ge=0.0, le=1e4, description="Weight of repeatability")
    causality_weight: float = Field(15.0, ge=0.0, le=1e4, description="Weight of causality")
    priors: Annotated[str, Names] = Field(
        "thesis",
        description="What `method: priors` fits: the thesis's four, or any others, as NAME or NAME*WEIGHT",
    )
    extra_priors: Annotated[str, Names] = Field("none", description="More priors, for the default recipe too")
    extra_weight: float = Field(1.0, ge=0.0, le=1e4, description="Weight of each extra prior")
    sequence: int = Field(8, ge=2, le=100, description="Steps in a row, for a Prior or a recurrent encoder")
    similar_reward: float = Field(
        0.0001, ge=0.0, le=100.0, description="Changes of reward this close count as equal"
    )
    different_reward: float = Field(
        0.3, ge=0.0, le=100.0, description="Rewards further apart count as different in `reward` pairing"
    )
    learning_rate: float = Field(0.001, ge=1e-8, le=1.0, description="Adam's step size")
    l2: float = Field(0.003, ge=0.0, le=1.0, description="Weight of the sum of squared weights")
    batches: int = Field(120, ge=1, le=1_000_000, description="Batches in an update")
    batch_size: int = Field(256, ge=2, le=2048, description="Steps in a batch")
    buffer: int = Field(20_000, ge=10, le=1_000_000, description="Latest steps that an update draws on")
    updates: int = Field(6, ge=1, le=10_000, description="Number of updates")
    update_every: int = Field(
        40, ge=1, le=100_000, description="Episodes between updates; actions are random until the first"
    )
    stabilise: bool = Field(
        True, description="After an update, normalise the state and align it to the previous one"
    )

    @property
    def chosen_priors(self) -> list[Choice]:
        own = choices_in(self.priors, "representation.priors") if self.method == "priors" else []
        return own + choices_in(self.extra_priors, "representation.extra_priors", self.extra_weight)

    @field_validator("priors", "extra_priors")
    @classmethod
    def _readable(cls, value: str) -> str:
        choices_in(value, "")
        return value


class MotionParams(Section):
    """The default recipe's encoder."""

    batches: int = Field(1500, ge=1, le=1_000_000, description="Batches in a fit")
    refit_every: int = Field(
        5000, ge=100, le=1_000_000, description="Robot steps between fits; at least half of the drive so far"
    )
    refit_effort: float = Field(
        0.5, ge=0.01, le=10.0, description="Batches in a fit before the last, as a share"
    )


class PolicyParams(Section):
    """The double DQN that learns from the robot's own steps."""

    hidden: LayerSizes = Field([128, 128], description="Sizes of the hidden layers")
    learning_rate: float = Field(0.001, ge=1e-8, le=1.0, description="Adam's step size")
    l2: float = Field(0.0, ge=0.0, le=1.0, description="Weight of the sum of squared weights")
    gamma: float = Field(0.97, ge=0.0, le=0.9999, description="Discount a step")
    epsilon: float = Field(0.2, ge=0.0, le=1.0, description="Chance of starting a random action")
    max_repeat: int = Field(4, ge=1, le=100, description="A random action is held for up to this many steps")
    lidar_aid: bool = Field(False, description="Turn in place of a random action when the front is blocked")
    batch_size: int = Field(256, ge=1, le=8192, description="Steps in the batch that follows each robot step")
    buffer: int = Field(10_000, ge=10, le=1_000_000, description="Latest steps that a batch draws on")
    n_step: int = Field(3, ge=1, le=20, description="Rewards summed before bootstrapping")
    average_episodes: int = Field(
        10, ge=1, le=1000, description="The saved agent averages the weights of about this many last episodes"
    )
    offline_updates: int = Field(5000, ge=50, le=10_000_000, description="Q updates on a recorded drive")
    reencode: bool = Field(True, description="Encode the replay again after an encoder update")


class PracticeParams(Section):
    """The default recipe's double DQN. `srl-nav train-policy` reads all but the first two."""

    enabled: bool = Field(True, description="Let `ground_truth` drive with it too; `motion` always does")
    policy: str = Field("shipped", description="A new run's network: `shipped`, or a file from train-policy")
    hidden: LayerSizes = Field([256, 128], description="Sizes of the hidden layers")
    updates: int = Field(64_000, ge=1, le=10_000_000, description="Q updates in all")
    gamma: float = Field(0.87, ge=0.0, le=0.99, description="Discount a robot step")
    margin: float = Field(0.03, ge=0.0, le=0.1, description="Nearer than this to a surface costs reward, m")


class NavigationParams(Section):
    """Driving on a map."""

    margin: float = Field(0.02, ge=0.0, le=0.3, description="Kept between robot.radius and every echo, m")
    low_things: bool = Field(
        True, description="Let the camera find what lies below the lidar; not in `classical`"
    )
    latency: float = Field(0.1, ge=0.0, le=1.0, description="Expected from a scan to the wheels' answer, s")
    patience: float = Field(
        20.0, ge=1.0, le=3600.0, description="Give up after this long with no progress, s"
    )
    search_time: float = Field(
        60.0, ge=1.0, le=3600.0, description="Give up after this long with no sure pose, s"
    )


class TrainingParams(Section):
    """How long a run lasts."""

    seed: int = Field(0, ge=0, le=2**31 - 1, description="Seed of everything random in training")
    steps: int = Field(
        0,
        ge=0,
        le=100_000_000,
        description="Stop after this many steps. With 0 and no episodes: when the place is mapped, or after "
        "10,000 if the recipe makes no map",
    )
    episodes: int = Field(0, ge=0, le=10_000_000, description="Stop after this many episodes; 0 is no limit")
    save_every: float = Field(30.0, ge=0.0, le=1e6, description="Time between checkpoints, s")
    check_every: int = Field(25, ge=1, le=1_000_000, description="Episodes between greedy checks")
    check_episodes: int = Field(50, ge=0, le=10_000, description="Episodes in a check; 0 makes none")


class Groups(Section):
    robot: RobotParams = RobotParams()
    sim: SimParams = SimParams()
    task: TaskParams = Field(TaskParams(), validate_default=True)
    representation: RepresentationParams = RepresentationParams()
    motion: MotionParams = MotionParams()
    policy: PolicyParams = PolicyParams()
    practice: PracticeParams = PracticeParams()
    navigation: NavigationParams = NavigationParams()
    training: TrainingParams = TrainingParams()
    graph: GraphParams = GraphParams()
    guard: GuardParams = GuardParams()


class Params(Groups):
    @property
    def recipe(self) -> Literal["default", "classical", "thesis"]:
        """Which of `srl_nav.recipes` reads these."""
        method = self.representation.method
        if method == "motion" or (method == "ground_truth" and self.practice.enabled):
            return "default"
        return "classical" if method == "classical" else "thesis"

    @property
    def makes_map(self) -> bool:
        """Whether it explores with no goal, and then drives to any goal at the scan's rate."""
        return self.recipe != "thesis"

    @property
    def watches_floor(self) -> bool:
        return (
            self.recipe == "default"
            and self.navigation.low_things
            and "camera" in self.representation.sensors
        )

    @property
    def step_limit(self) -> int:
        """Of training; 0 is none."""
        unending = not self.makes_map and not self.training.episodes
        return self.training.steps or (10_000 if unending else 0)

    @property
    def state_is_pose(self) -> bool:
        return self.representation.method in ("motion", "classical", "ground_truth")

    @property
    def sees_true_pose(self) -> bool:
        return self.representation.method == "ground_truth"

    def with_graph_of(self, other: "Params") -> "Params":
        """How the graph runs is chosen at each launch, and is no part of an agent."""
        return self.model_copy(update={"graph": other.graph, "guard": other.guard})

    @field_validator("task")
    @classmethod
    def _within_wheel_limit(cls, task: TaskParams, info: ValidationInfo) -> TaskParams:
        """A servo refuses a speed past its limit and keeps its last, which turns the robot the wrong way."""
        robot, speeds, turn_rates = info.data.get("robot"), list(task.speeds), list(task.turn_rates)
        for index, action in enumerate(zip(speeds, turn_rates, strict=False) if robot else ()):
            if robot and (slowed := robot.as_guarded(*action)) != action:
                speeds[index], turn_rates[index] = (math.trunc(1000 * value) / 1000 for value in slowed)
        return task.model_copy(update={"speeds": speeds, "turn_rates": turn_rates})

    @model_validator(mode="after")
    def _check_together(self) -> "Params":
        speeds, turn_rates = self.task.speeds, self.task.turn_rates
        if len(speeds) != len(turn_rates):
            raise ValueError(f"task.turn_rates: {len(turn_rates)} values for {len(speeds)} speeds")
        spins = [turn for speed, turn in zip(speeds, turn_rates, strict=True) if speed == 0]
        maps = self.makes_map
        if (maps or self.policy.lidar_aid) and not min(spins, default=0) < 0 < max(spins, default=0):
            raise ValueError("task.turn_rates: exploring needs a left and a right turn at speed 0")
        if maps and self.training.episodes and not self.training.steps:
            raise ValueError("training.episodes: this recipe learns from one unbroken drive; give it steps")
        priors = [each.name for each in self.representation.chosen_priors]
        if self.representation.method == "priors" and not priors:
            raise ValueError("representation.priors: name at least one, or use the method untrained")
        if priors.count(THESIS) > (self.representation.method == "priors"):
            raise ValueError("representation.extra_priors: the thesis's four belong in representation.priors")
        if maps and self.task.action_mode != "timed":
            raise ValueError("task.action_mode: driving on a map needs timed actions")
        return self
