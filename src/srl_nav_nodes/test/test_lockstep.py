from itertools import pairwise

import numpy as np
import pytest
from conftest import QUICK
from nav_msgs.msg import OccupancyGrid
from srl_nav_interfaces.msg import Action, Episode, GroundTruth, Progress, Transition

import srl_nav
from srl_nav.evaluation.rollout import Trip
from srl_nav.evaluation.trial import summarise
from srl_nav.evaluation.trials import drive_trip
from srl_nav.params.loading import load_params
from srl_nav.planning.keep_out import KeepOut
from srl_nav.recipes import recipe_for
from srl_nav.sensing.ros_fields import planar_pose
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import load_world
from srl_nav.storage.annotations import edit
from srl_nav.storage.run_folder import Run
from srl_nav.task.seeds import Purpose, episode_seed
from srl_nav.training.loop import train
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.messages import command_in


def settings(values):
    return ";".join(f"{key}={value}" for key, value in values.items())


def test_the_graph_takes_the_same_actions_as_the_cli_loop(graph, trained_run):
    transitions, episodes = (
        graph.record(Transition, "transition", qos.RELIABLE),
        graph.record(Episode, "episode"),
    )
    graph.launch(mode="drive", run=trained_run.path, episodes=10)
    assert graph.exit_status("manager", 400) == 0

    agent, expected = srl_nav.load_agent(trained_run.path), []
    world = load_world("small", 0.24)
    robot = Simulator(world, agent.params)
    for episode in range(10):
        rng = np.random.default_rng(episode_seed(Purpose.EVALUATION, 0, episode))
        pose, goal = world.place(rng, "random", "random", for_trip=True)
        robot.reset(pose, rng)
        expected += [
            each.command for each in drive_trip(agent.new_pilot(), Trip(robot, world, agent.params, goal))
        ]
    assert np.array([command_in(step.executed) for step in transitions]) == pytest.approx(
        np.array(expected), abs=1e-4
    )
    assert [step.step for step in transitions] == list(range(len(expected)))
    assert [episode.outcome for episode in episodes].count("success") >= 9


def test_separate_processes_train_the_same_agent_as_the_cli_loop(graph, trained_run, tmp_path):
    graph.launch(run=tmp_path / "run", set=settings(QUICK))
    assert graph.exit_status("manager", 400) == 0

    run = Run.open(tmp_path / "run")
    assert run.manifest["status"] == "complete"
    assert run.load_model().id == trained_run.load_model().id
    agent = srl_nav.load_agent(run.path)
    world = load_world(run.world_file, agent.params.robot.radius)
    assert summarise(list(recipe_for(agent.params).trials(agent, world, 20)))["success"] >= 0.95


def test_an_encoder_and_its_q_network_take_over_together(graph, tmp_path):
    actions, transitions = graph.record(Action, "action"), graph.record(Transition, "transition", qos.HISTORY)
    quick = {"representation.update_every": 2, "representation.batches": 5, "task.max_steps": 25}
    graph.launch(run=tmp_path / "run", params="thesis", episodes=8, set=settings(quick))
    assert graph.exit_status("manager", 400) == 0

    assert all(action.model_id == action.state_model_id for action in actions)
    assert [step.step for step in transitions] == list(range(Run.open(tmp_path / "run").manifest["steps"]))
    model_of = {action.step: action.model_id for action in actions}
    by_episode = [
        {model_of[step.step] for step in transitions if step.episode == number} for number in range(8)
    ]
    assert by_episode[:2] == [{""}, {""}]
    assert all(len(models) == 1 for models in by_episode)
    assert len(set.union(*by_episode)) == 7
    for earlier, later in pairwise(transitions):
        assert earlier.outcome or earlier.next_observation.header == later.observation.header


def test_training_outlives_a_killed_learner_and_ctrl_c_saves_every_step(graph, tmp_path):
    transitions = graph.record(Transition, "transition", qos.HISTORY)
    progress = graph.record(Progress, "progress", qos.LATCHED)
    graph.launch(run=tmp_path / "run", steps=1500)
    graph.wait(lambda: len(transitions) > 50, "the first steps")
    graph.kill("learner")
    at_death = len(transitions)
    graph.wait(lambda: len(transitions) > at_death + 100, "more steps")
    graph.start("learner")
    graph.wait(lambda: progress[-1].steps > at_death + 100, "the learner to catch up")
    seen = progress[-1].steps
    assert set(graph.interrupt().values()) == {0}

    run = Run.open(tmp_path / "run")
    assert run.manifest["status"] == "interrupted"
    drive = run.load_arrays("drive")
    assert not drive["stretch"].any()
    assert np.array_equal(drive["scan"][:seen], [step.observation.scan for step in transitions[:seen]])


def test_the_graph_extends_a_map_that_grows_in_rviz_and_keeps_out_of_its_zone(graph, tmp_path):
    params = load_params("classical", overrides=QUICK)
    old = train(load_world("l_shape", 0.24), recipe_for(params), tmp_path / "old")
    corners = [[0.7, -0.2], [1.0, -0.2], [1.0, 0.2], [0.7, 0.2]]
    edit(old.path / "places.yaml", "keep_out", "stairs", corners)
    maps, truths = graph.record(OccupancyGrid, "map", qos.LATCHED), graph.record(GroundTruth, "ground_truth")
    graph.launch(run=tmp_path / "run", **{"from": old.path})
    assert graph.exit_status("manager", 400) == 0
    run, floors = Run.open(tmp_path / "run"), [each.data.count(0) for each in maps]
    assert run.read_table("fits")[-1]["old_floor"]
    assert run.load_annotations() == old.load_annotations()
    assert 0 < floors[0] < floors[-1]
    assert not any(KeepOut({"stairs": corners}).touched(planar_pose(each.pose), 0.24) for each in truths)
