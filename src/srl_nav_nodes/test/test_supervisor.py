"""The supervisor's rules, on a clock that the test winds. No node runs."""

from unittest.mock import create_autospec

import numpy as np
import pytest
from lifecycle_msgs.msg import State
from srl_nav_interfaces.msg import Heartbeat

from srl_nav.errors import InputError
from srl_nav.navigation.checks import Goal
from srl_nav.navigation.route import Outcome, Route
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.task.decision import Decision, Status
from srl_nav_nodes.supervisor.goals import Goals
from srl_nav_nodes.supervisor.mission import Moment, Phase
from srl_nav_nodes.supervisor.readiness import Hindrance, Readiness
from srl_nav_nodes.supervisor.reports import Reports
from srl_nav_nodes.supervisor.step_clock import ClockState, StepClock

NODES = ("manager", "guard", "preprocessor", "encoder", "policy")


def route_to(*xs, stops=False):
    return Route([Goal(np.array([x, 0.0]), 1.0) for x in xs], stops)


def require_reachable(point):
    if point[0] < 0:
        raise InputError("in a wall")


class Bench:
    def __init__(self, interval=0.6):
        self.now, self.sent, self.reports = 100.0, [], create_autospec(Reports, instance=True)
        self.readiness, self.goals = (
            Readiness(not interval, lambda: self.now),
            Goals(self.reports, require_reachable),
        )
        self.clock = StepClock(self.goals, self.readiness, interval, self.note, lambda: self.now)
        self.beats = {
            name: Heartbeat(node=name, instance=1, state=State.PRIMARY_STATE_ACTIVE, models=["a"])
            for name in NODES
        }
        self.run(0.2)

    def note(self):
        self.sent.append((self.clock.state, self.goals.steps))

    def run(self, seconds, silent=(), status=None):
        """A scan every 0.1 s. The policy answers each step with `status`."""
        for _ in range(round(10 * seconds)):
            self.now += 0.1
            for name, beat in self.beats.items():
                if name not in silent and self.readiness.hear(beat):
                    self.goals.on_restart(name)
            if status and (step := self.clock.step):
                step.note_action(step.number, step.stamp, Decision((0.0, 0.0), status, "why"))
                step.note_executed(step.stamp, (0.0, 0.0))
            if "scans" not in silent:
                self.clock.add(Moment(round(self.now * SECOND)))
            if "echoes" not in silent:
                self.readiness.hear_echo()
            self.clock.tick()

    def follow(self, *xs, stops=False):
        self.goals.follow(route := route_to(*xs, stops=stops))
        return route

    @property
    def outcomes(self):
        return [call.args[3] for call in self.reports.end.call_args_list]


@pytest.fixture
def bench():
    return Bench()


def test_it_idles_until_a_goal_and_then_steps_at_the_interval(bench):
    bench.run(1.0)
    assert (bench.goals.phase, set(bench.sent)) == (Phase.WAITING, {(ClockState.IDLE, 0)})
    route = bench.follow(1.0)
    bench.run(6.1)
    assert (bench.goals.phase, bench.sent[-1]) == (Phase.RUNNING, (ClockState.STEPPING, 10))
    bench.run(0.7, status=Status.ARRIVED)
    assert (route.outcome, bench.goals.phase, bench.sent[-1][0]) == (
        Outcome.ARRIVED,
        Phase.WAITING,
        ClockState.IDLE,
    )


def test_lockstep_waits_for_the_answer_but_not_for_ever():
    bench = Bench(interval=None)
    bench.follow(1.0)
    bench.run(0.3)
    bench.run(1.5, silent=["scans"])
    assert bench.goals.steps == 0
    bench.run(0.6, silent=["scans"])
    assert bench.goals.steps == 1


def test_a_new_goal_ends_the_old_and_takes_a_new_step_number(bench):
    old = bench.follow(1.0)
    bench.run(0.2)
    with pytest.raises(InputError, match="in a wall"):
        bench.follow(-1.0)
    assert old.outcome is None
    bench.follow(2.0)
    bench.run(0.1)
    assert (old.outcome, bench.clock.step.number, bench.goals.goal[0]) == (Outcome.CANCELLED, 1, 2.0)


@pytest.mark.parametrize("silent", ["scans", "echoes"])
def test_after_a_break_it_does_not_set_off_again_by_itself(bench, silent):
    route = bench.follow(1.0)
    bench.run(1.8, silent=[silent])
    assert route.outcome is None
    bench.run(0.4, silent=[silent])
    bench.run(1.0)
    assert (route.outcome, bench.clock.state) == (Outcome.CANCELLED, ClockState.IDLE)
    assert "has not answered" in route.reason


def test_the_emergency_stop_ends_a_whole_patrol(bench):
    route = bench.follow(1.0, 2.0, stops=True)
    bench.beats["guard"].held, bench.beats["guard"].fault = True, "the emergency stop is on"
    bench.run(0.1)
    assert (route.outcome, route.reason) == (Outcome.CANCELLED, "the emergency stop is on")
    assert bench.readiness.refusal().hindrance is Hindrance.HELD


def test_without_the_manager_it_pauses(bench):
    bench.follow(1.0)
    bench.run(0.5, silent=["manager"])
    assert bench.sent[-1][0] is ClockState.PAUSED
    bench.run(0.7, silent=["manager"])
    assert bench.readiness.pause().hindrance is Hindrance.MANAGER_DEAD
    bench.run(0.2)
    assert bench.sent[-1][0] is ClockState.STEPPING


def test_a_restarted_policy_ends_the_goal_and_must_reach_the_guard_again(bench):
    route = bench.follow(1.0)
    bench.run(1.2, silent=["policy"])
    assert bench.readiness.refusal() == (Hindrance.NODE_AWAY, "policy")
    bench.beats["policy"] = Heartbeat(node="policy", instance=2, state=State.PRIMARY_STATE_ACTIVE)
    bench.run(0.1, silent=["echoes"])
    assert (route.reason, bench.readiness.refusal().hindrance) == ("policy was restarted", Hindrance.UNLINKED)
    bench.run(0.1)
    assert bench.readiness.refusal() is None


def test_a_second_node_of_one_name_stops_everything(bench):
    route = bench.follow(1.0)
    bench.readiness.hear(Heartbeat(node="encoder", instance=2))
    bench.clock.tick()
    assert (route.outcome, bench.clock.state) == (Outcome.CANCELLED, ClockState.PAUSED)


def test_a_model_serves_from_the_first_step_after_both_nodes_hold_it(bench):
    bench.follow(1.0)
    bench.beats["encoder"].models = ["a", "b"]
    bench.run(0.7)
    bench.beats["policy"].models = ["a", "b"]
    bench.run(0.2)
    assert bench.clock.model_id == "a"
    bench.run(0.5)
    assert bench.clock.model_id == "b"


def test_a_clock_that_jumps_back_ends_the_goal(bench):
    route = bench.follow(1.0)
    bench.clock.add(Moment(SECOND))
    assert route.reason == "the robot's clock jumped back"


def test_a_through_pose_is_passed_within_70_cm_and_only_the_last_heading_counts(bench):
    route = bench.follow(1.0, 3.0)
    bench.goals.see(0, np.array([0.25, 0.0, 0.0]))
    assert (route.index, bench.goals.heading, bench.goals.distance_left) == (0, None, 2.75)
    bench.goals.see(0, np.array([0.35, 0.0, 0.0]))
    assert (route.index, bench.goals.heading, bench.outcomes) == (1, 1.0, [])
    bench.run(0.8, status=Status.GAVE_UP)
    assert route.outcome is Outcome.GAVE_UP


def test_waypoints_that_fail_are_listed_and_skipped(bench):
    route = bench.follow(1.0, -1.0, 2.0, stops=True)
    bench.run(0.7, status=Status.GAVE_UP)
    bench.run(0.7, status=Status.ARRIVED)
    assert (route.outcome, route.missed) == (Outcome.ARRIVED, {0: "why", 1: "in a wall"})
    assert bench.outcomes == ["gave_up", "refused", "arrived"]
