"""Everything that a report says of one run, as numbers."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from srl_nav.analysis.samples import Sample, along_trips, drive_held_out
from srl_nav.analysis.state_metrics import (
    component_count,
    correlation,
    first_half,
    principal_components,
    probes,
)
from srl_nav.errors import InputError
from srl_nav.evaluation.trial import Trial, summarise
from srl_nav.geometry.poses import pose_to_state, to_frame
from srl_nav.mapping.map import Map
from srl_nav.navigation.map_agent import MapAgent
from srl_nav.navigation.state_agent import StateAgent
from srl_nav.params.schema import Params
from srl_nav.recipes import recipe_for
from srl_nav.sim.world import World, load_world
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run

_EPISODES = 200
_TRIPS = 50
_TABLES = ("episodes", "checks", "fits")


class States(NamedTuple):
    components: np.ndarray
    shares: np.ndarray  # of the variance
    properties: dict[str, np.ndarray]  # to colour and correlate them by


@dataclass
class Analysis:
    """A field stays empty when the run lacks what it takes: a model, a world or a drive."""

    manifest: dict[str, Any]
    has_model: bool
    name: str
    params: Params
    world: World | None
    tables: dict[str, list[dict[str, Any]]]
    visited: np.ndarray | None = None  # true positions in training, in the world's frame
    figures: dict[str, float] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    states: States | None = None
    q_map: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None  # positions, Q and the goal; home frame
    map: Map | None = None


def analyse(source: Run | Model, name: str, world_name: str | None = None) -> Analysis:
    if isinstance(source, Run):
        params, model = source.load_params(), source.load_model() if source.has_model else None
        tables = {table: _numbers(source, table) for table in _TABLES}
        result = Analysis({"sim": "builtin"} | source.manifest, source.has_model, name, params, None, tables)
        recipe = recipe_for(params, source.load_annotations())
        if not world_name and source.manifest.get("world") is not None:
            result.world = load_world(source.world_file, params.robot.radius)
            result.visited = source.load_arrays("poses").get("pose")
    else:
        params, model, tables = source.params, source, {table: [] for table in _TABLES}
        result, recipe = (
            Analysis({"status": "complete"}, True, name, params, None, tables),
            recipe_for(params),
        )
    if world_name:
        result.world = load_world(world_name, params.robot.radius)
        result.manifest["world"] = result.world.name
    world = result.world
    if isinstance(result.manifest.get("steps"), int):
        result.figures["robot steps"] = result.manifest["steps"]
    if model is None:
        return result

    agent = recipe.agent(model)
    if world and (agent.has_policy or params.makes_map):
        result.trials = list(recipe.trials(agent, world, _TRIPS if params.makes_map else _EPISODES))
        result.figures |= {key: value for key, value in summarise(result.trials).items() if key != "episodes"}
    if isinstance(agent, MapAgent):
        _of_map(result, agent.map)
    elif world and isinstance(agent, StateAgent):
        _against_truth(result, agent, drive_held_out(agent, world))
    if result.states:
        result.figures["components"] = component_count(result.states.shares)
        names, columns = result.states.properties, result.states.components.T[:6]
        tables["correlations"] = [
            {"component": number, "variance": share} | {key: correlation(column, names[key]) for key in names}
            for number, (column, share) in enumerate(zip(columns, result.states.shares, strict=False), 1)
        ]
    return result


def _against_truth(result: Analysis, agent: StateAgent, sample: Sample) -> None:
    x, y, heading = sample.poses.T
    shaped = sample.rewards[(sample.rewards < 0) & (sample.rewards > result.params.task.crash_reward)]
    properties = {
        "reward": np.clip(sample.rewards, shaped.min(initial=-1.0), 0),
        "x": x,
        "y": y,
        "heading": heading,
    }
    if agent.policy:  # one goal for all, or Q would show the goals more than the state
        goals = np.broadcast_to(sample.goals[0], sample.goals.shape)
        properties["max Q"] = agent.policy.q_values(sample.states, goals).max(axis=1)
        result.q_map = sample.poses, properties["max Q"], goals[0]
    properties["goal distance"] = np.linalg.norm(to_frame(sample.poses, sample.goals), axis=1)
    result.states = States(*principal_components(sample.states), properties)
    candidates = {"this run": sample.states, "ground truth": pose_to_state(sample.poses)}
    if not result.params.sees_true_pose:
        from srl_nav.training.learners.trainable import TrainableAgent

        candidates["untrained encoder"] = TrainableAgent.blank(result.params).encoder.states(
            sample.observations
        )
    _probe(result, candidates, sample.poses, sample.episodes)


def _of_map(result: Analysis, place: Map) -> None:
    result.map, result.figures["floor mapped, m2"] = place, round(place.floor_area)
    if result.world:
        states, poses, trips = along_trips(result.trials, result.world.frame(result.params))
        result.states = States(
            *principal_components(states), dict(zip(("x", "y", "heading"), poses.T, strict=True))
        )
        _probe(result, {"this run": states, "ground truth": pose_to_state(poses)}, poses, trips)


def _probe(
    result: Analysis, candidates: dict[str, np.ndarray], poses: np.ndarray, episodes: np.ndarray
) -> None:
    train = first_half(episodes)
    result.tables["probes"] = [
        {"state": name, **probes(each, poses, train)} for name, each in candidates.items()
    ]
    result.figures |= {key: value for key, value in result.tables["probes"][0].items() if key != "state"}


def _numbers(run: Run, table: str) -> list[dict[str, Any]]:
    try:
        return [
            {
                key: value if key in ("outcome", "error") else int(value) if value.isdigit() else float(value)
                for key, value in row.items()
                if value
            }
            for row in run.read_table(table)
        ]
    except (ValueError, TypeError) as error:
        raise InputError(f"{run.path / table}.csv: damaged: {error}") from None
