"""Everything that a report says of one run, as numbers."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from srl_nav.analysis.samples import Sample, drive_held_out
from srl_nav.analysis.state_metrics import (
    component_count,
    correlation,
    knn_mse,
    principal_components,
    probe_r2,
)
from srl_nav.errors import InputError
from srl_nav.evaluation.trial import Trial, summarise
from srl_nav.evaluation.trials import run_trials
from srl_nav.experience.drive import Drive
from srl_nav.geometry.poses import pose_to_state, to_frame
from srl_nav.localization.pose_encoder import PoseEncoder
from srl_nav.navigation.agent import Agent
from srl_nav.params.schema import Params
from srl_nav.policy.goal_policy import GoalPolicy
from srl_nav.sensing.observation import Observation
from srl_nav.sim.world import World, load_world
from srl_nav.storage.run_folder import Run

_EPISODES = 200
_VIEWS = 2000
_Q_POSES = 3000


class States(NamedTuple):
    components: np.ndarray
    shares: np.ndarray  # of the variance
    properties: dict[str, np.ndarray]  # to colour and correlate them by


@dataclass
class Analysis:
    """A field stays empty when the run lacks what it takes: a model, a world or a drive."""

    run: Run
    name: str
    params: Params
    world: World | None
    tables: dict[str, list[dict[str, Any]]]
    visited: np.ndarray | None = None  # true positions in training, in the world's frame
    figures: dict[str, float] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    states: States | None = None
    q_map: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None  # positions, Q and the goal; home frame
    learned: tuple[np.ndarray, np.ndarray] | None = None  # poses and scans, as the robot believes them
    surfaces: np.ndarray | None = None  # of the room model, in the home frame


def analyse(run: Run, name: str) -> Analysis:
    params = run.load_params()
    world = load_world(run.world_file, params.robot.radius) if run.manifest.get("world") is not None else None
    tables = {table: _numbers(run, table) for table in ("episodes", "checks", "fits")}
    result = Analysis(run, name, params, world, tables, run.load_arrays("poses").get("pose"))
    if isinstance(run.manifest.get("steps"), int):
        result.figures["robot steps"] = run.manifest["steps"]
    if not run.has_model:
        return result
    agent = Agent.from_model(run.load_model())
    if world:
        result.trials = run_trials(agent, world, params, _EPISODES)
        result.figures |= {key: value for key, value in summarise(result.trials).items() if key != "episodes"}
        sample = drive_held_out(agent, world)
        _against_truth(result, agent, sample)
    if isinstance(agent.policy, GoalPolicy):
        _in_room_model(result, agent, agent.policy)
    if result.states:
        result.figures["components"] = component_count(result.states.shares)
        names, columns = result.states.properties, result.states.components.T[:6]
        tables["correlations"] = [
            {"component": number, "variance": share} | {key: correlation(column, names[key]) for key in names}
            for number, (column, share) in enumerate(zip(columns, result.states.shares, strict=False), 1)
        ]
    return result


def _against_truth(result: Analysis, agent: Agent, sample: Sample) -> None:
    # One goal for all, or Q would show the goals more than the state. It also takes one route search.
    goals = np.broadcast_to(sample.goals[0], sample.goals.shape)
    q = agent.policy.q_values(sample.states, sample.observations.scan, goals).max(axis=1)
    x, y, heading = sample.poses.T
    shaped = sample.rewards[(sample.rewards < 0) & (sample.rewards > result.params.task.crash_reward)]
    properties = {
        "reward": np.clip(sample.rewards, shaped.min(initial=-1.0), 0),
        "x": x,
        "y": y,
        "heading": heading,
    }
    properties |= {"max Q": q, "goal distance": np.linalg.norm(to_frame(sample.poses, sample.goals), axis=1)}
    result.states, result.q_map = (
        States(*principal_components(sample.states), properties),
        (sample.poses, q, goals[0]),
    )

    train = sample.episodes < np.median(sample.episodes)
    train = train if train.sum() > 1 else sample.episodes % 2 == 0
    untrained = Agent.blank(result.params).encoder
    if isinstance(untrained, PoseEncoder):  # its last layer starts at zero, which would make a poor control
        weights = untrained.network.get_weights()
        weights[-2] = np.random.default_rng(0).normal(size=weights[-2].shape)
        untrained.network.set_weights(weights)
    candidates = {"this run": sample.states, "ground truth": pose_to_state(sample.poses)}
    if not result.params.sees_true_pose:
        candidates["untrained encoder"] = untrained.outputs(sample.observations)[:, : untrained.state_size]
    result.tables["probes"] = [
        {"state": name, "KNN-MSE": knn_mse(states, sample.poses, train)}
        | {f"linear R2 {key}": value for key, value in probe_r2(states, sample.poses, train, True).items()}
        | {
            f"nonlinear R2 {key}": value
            for key, value in probe_r2(states, sample.poses, train, False).items()
        }
        for name, states in candidates.items()
    ]
    result.figures |= {key: value for key, value in result.tables["probes"][0].items() if key != "state"}


def _in_room_model(result: Analysis, agent: Agent, policy: GoalPolicy) -> None:
    """What the robot itself believes, which needs no true pose."""
    room, rng, arrays = policy.room, np.random.default_rng(0), result.run.load_arrays("drive")
    result.surfaces = room.points
    if arrays and isinstance(agent.encoder, PoseEncoder):
        drive = Drive.from_arrays(arrays)
        seen: Observation = drive.observations.take(slice(None, None, 1 + len(drive.stretch) // _VIEWS))
        estimates = agent.encoder.estimates(seen)
        sure = np.array([estimate.sure for estimate in estimates])
        result.learned = np.array([estimate.pose for estimate in estimates])[sure], seen.scan[sure]
        result.figures["views placed"] = float(sure.mean())
    if result.world:
        return
    poses = room.random_poses(rng, _Q_POSES, policy.radius)
    goal = poses[np.linalg.norm(poses[:, :2], axis=1).argmin(), :2]
    goals = np.broadcast_to(goal, (len(poses), 2))
    result.q_map = poses, policy.q_values(pose_to_state(poses), room.scans_at(poses), goals).max(axis=1), goal
    if result.learned and len(result.learned[0]) > 10:
        poses, scans = result.learned
        q = policy.q_values(pose_to_state(poses), scans, goals[: len(poses)]).max(axis=1)
        properties = dict(zip(("learned x", "learned y", "learned heading"), poses.T, strict=True)) | {
            "max Q": q
        }
        result.states = States(*principal_components(pose_to_state(poses)), properties)


def _numbers(run: Run, table: str) -> list[dict[str, Any]]:
    try:
        return [
            {
                key: value if key in ("outcome", "error") else float(value)
                for key, value in row.items()
                if value
            }
            for row in run.read_table(table)
        ]
    except (ValueError, TypeError) as error:
        raise InputError(f"{run.path / table}.csv: damaged: {error}") from None
