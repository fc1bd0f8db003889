"""Episodes, for training and for scoring. How the robot is made ready for one is left to a subclass."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable

import numpy as np
from srl_nav_interfaces.msg import Progress, Transition

from srl_nav.experience.open_step import OpenStep
from srl_nav.navigation.route import Outcome
from srl_nav.safety.guard import STOP
from srl_nav.sensing.ros_fields import planar_pose
from srl_nav.sensing.synchroniser import SECOND
from srl_nav.task.episode import Episode
from srl_nav.task.trip import TripRules
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.common.messages import floats, twist
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.common.peers import Peers
from srl_nav_nodes.supervisor.mission import Mission, Moment, Phase
from srl_nav_nodes.supervisor.reports import Reports


class Episodes(Mission):
    needs_truth = True

    def __init__(
        self, node: SrlNode, settings: Settings, peers: Peers, reports: Reports, wake: Callable[[], None]
    ) -> None:
        super().__init__()
        self.node, self.settings, self.params, self.peers = node, settings, settings.params, peers
        self._reports, self._wake = reports, wake
        self._rules: Episode | None = None
        self._trip: TripRules | None = None  # they judge a navigator
        self._has_explored = False
        self._return, self._last_stamp = 0.0, 0
        self._cut_short = False  # the learner hears of such an end only from the next episode
        self._outcomes: Counter[str] = Counter()
        self._progress: Progress | None = None
        self._transitions = node.publisher(Transition, "transition", qos.HISTORY)
        node.subscribe(Progress, "progress", self._on_progress, qos.LATCHED, always=True)

    def cancel(self, reason: str) -> None:
        if self._rules:
            self._end(None, reason)

    def wants_step(self, newest: Moment | None, model_id: str) -> Moment | None:
        if self._is_spent():
            self.phase = Phase.WAITING
            return None
        if self.phase is not Phase.RUNNING:
            if self._may_begin(model_id):
                self._prepare(newest)
            return None
        return newest if newest and newest.stamp >= self._last_stamp else None

    def close_step(self, step: OpenStep, start: Moment, end: Moment) -> None:
        assert self._rules
        pose, crashed = (
            (planar_pose(end.truth.pose), end.truth.crashed) if end.truth else ((0.0, 0.0, 0.0), False)
        )
        outcome: str | None
        reward, outcome = self._rules.judge(pose, crashed)
        if self._trip and start.truth:
            duration = (end.stamp - start.stamp) / SECOND
            judged = self._trip.judge(planar_pose(start.truth.pose), pose, duration, crashed, step.status)
            outcome = judged and judged.value
        elif step.status.is_final and not outcome:
            outcome, self._has_explored = step.status.value, True
        timed = not (self.settings.lockstep or crashed)
        transition = Transition(
            step=self.steps,
            episode=self.episode,
            episode_step=self._rules.steps - 1,
            observation=start.observation,
            next_observation=end.observation,
            goal=self.goal.astype(np.float32),
            action=step.action,
            executed=twist(*[STOP, *step.executed_before(end.stamp)][-1]),
            exact=step.is_exact(end.stamp, self.params.task.step_interval if timed else None),
            reward=reward,
            outcome=outcome or "",
        )
        if self.params.sees_true_pose and start.truth:
            transition.true_poses = floats([*planar_pose(start.truth.pose), *pose])
        self._transitions.publish(transition)
        if end.truth:
            self._reports.extend_path(end.stamp, pose)
        self.steps, self._return, self._last_stamp = self.steps + 1, self._return + reward, end.stamp
        if outcome:
            self._end(outcome, step.reason)

    def _end(self, outcome: str | None, reason: str) -> None:
        """With no `outcome`, it was cancelled."""
        assert self._rules
        steps, self._cut_short, outcome = (
            self._rules.steps,
            outcome is None,
            outcome or Outcome.CANCELLED.value,
        )
        self._reports.end(self._last_stamp, self.episode, self.goal, outcome, reason, steps, self._return)
        self._rules, self.phase = None, Phase.WAITING
        if self._cut_short and not (self.settings.training and steps):
            return  # its number is free again
        self.episode += 1
        self._outcomes[outcome] += 1
        if not self.settings.training:
            tally = ", ".join(f"{count} {name}" for name, count in sorted(self._outcomes.items()))
            self.node.get_logger().info(
                f"episode {self.episode}: {outcome} after {steps} steps; so far {tally}"
            )
            self.node.status.finished = self._is_spent()

    def _is_spent(self) -> bool:
        if not self.settings.training:
            return 0 < self.params.graph.episodes <= self.episode
        limits = self.params.training
        if self._has_explored:
            return True
        return 0 < self.params.step_limit <= self.steps or (
            0 < limits.episodes <= self.episode and not self._cut_short
        )

    def _on_progress(self, progress: Progress) -> None:
        self._progress = progress
        if progress.steps > self.steps:  # this supervisor was restarted
            self.cancel("the supervisor was restarted")
            self.steps, self.episode, self._cut_short = progress.steps, progress.next_episode, True
        if self.node.active:
            self._wake()

    def _may_begin(self, model_id: str) -> bool:
        if not self.settings.training:
            return bool(model_id)
        if self._progress is None:
            return False
        waits = (
            self.settings.lockstep and self.params.graph.wait_for_learner and self.peers.is_active("learner")
        )
        caught_up = self._progress.steps == self.steps and self._progress.model_id in ("", model_id)
        return caught_up or not waits

    @abstractmethod
    def _prepare(self, newest: Moment | None) -> None:
        """Get the robot ready for an episode, and call `_open` once it is. It is asked again until then."""

    def _open(
        self, stamp: int, goal: np.ndarray | None, room_diagonal: float, shortest_path: float = 0.0
    ) -> None:
        """With no goal, the episode is an exploring drive."""
        self.placed_at = self._last_stamp = stamp
        self._rules, self._return = (
            Episode(self.params.task, None if goal is None else goal.tolist(), room_diagonal),
            0.0,
        )
        if self.settings.navigates and goal is not None:
            self._trip = TripRules(self.params, goal.tolist(), shortest_path)
        self.goal, self.phase = np.zeros(2) if goal is None else goal, Phase.RUNNING
        self._reports.begin(goal)
