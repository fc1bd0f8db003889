"""Double DQN by practice in the room model. Rewards come from that model, never from the true pose."""

from collections.abc import Callable

import numpy as np

from srl_nav.experience.replay import PrioritisedReplay
from srl_nav.geometry.poses import arc, compose
from srl_nav.params.schema import Params
from srl_nav.policy.double_dqn import DoubleDqn
from srl_nav.policy.goal_policy import GoalPolicy, goal_features
from srl_nav.task.actions import NO_ACTION, action_commands

_ROBOTS = 512
_BATCH = 256
_UPDATES_PER_ROUND = 10
_TARGET_EVERY = 8  # rounds
_EPSILON = 0.3
_RESTART_CHANCE = 0.1
_REPLAY_ROUNDS = 200
_LEARNING_RATE = 0.002
_CRASH_REWARD = -12.0
_ROUTE_CELLS = 4_000_000  # bounds the memory of the routes to the practice goals


class Practice:
    """Many imagined robots drive to a set of goals. A step earns 0 at best, and -1 if it gains no ground."""

    def __init__(self, policy: GoalPolicy, params: Params, rng: np.random.Generator) -> None:
        self._policy, self._params, self._rng = policy, params, rng
        self._dqn = DoubleDqn(policy.network, policy.new_network(rng), _LEARNING_RATE, l2=0.0)
        self.variables = self._dqn.variables
        self._moves = action_commands(params.task).astype(float) * params.task.step_interval

    def run(self, updates: int, progress: Callable[[float], None]) -> float:
        """Practise in the policy's room, and return the last mean squared error."""
        rng, room = self._rng, self._policy.room
        self._dqn.copy_to_target()
        self._draw_goals()
        self._replay = PrioritisedReplay(_ROBOTS * _REPLAY_ROUNDS)
        self._starts = room.random_poses(rng, 50_000, self._policy.radius)
        poses, which = self._new_starts(_ROBOTS)
        scans, rounds, loss = self._scans_at(poses), -(-updates // _UPDATES_PER_ROUND), 0.0
        for done in range(rounds):
            progress(done / rounds)
            poses, scans, which = self._drive(poses, scans, which)
            self._dqn.optimiser.learning_rate.assign(
                _LEARNING_RATE * min(1.0, 0.02 + 2 * (1 - done / rounds))
            )
            loss = self._learn()
            if done % _TARGET_EVERY == 0:
                self._dqn.copy_to_target()
        return loss

    def rehearse(self, poses: np.ndarray) -> float:
        """The share of greedy trips from these poses to fresh goals that arrive, in the room model."""
        self._draw_goals()
        which = self._rng.integers(len(self._goals), size=len(poses))
        running, arrived = np.ones(len(poses), bool), np.zeros(len(poses), bool)
        actions = [NO_ACTION] * len(poses)
        for _ in range(self._params.task.max_steps):
            q_values = self._policy.q_of_features(self._features(poses, self._scans_at(poses), which))
            actions = [self._policy.choose(*choice) for choice in zip(q_values, actions, strict=True)]
            poses, crashed = self._move(poses, np.array(actions))
            arrived |= running & ~crashed & self._arrived(poses, which)
            running &= ~(crashed | arrived)
            if not running.any():
                break
        return float(arrived.mean())

    def _draw_goals(self) -> None:
        rng, room = self._rng, self._policy.room
        count = int(np.clip(_ROUTE_CELLS / room.floor.size, 16, 150))
        self._goals = room.random_poses(rng, count, self._policy.radius + 0.02)[:, :2]
        self._routes = self._policy.finder.to(self._goals)

    def _new_starts(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        poses = self._rng.choice(self._starts, count)
        anywhere = self._rng.integers(len(self._goals), size=count)
        return poses, np.where(self._rng.random(count) < 0.25, self._nearest_goal(poses), anywhere)

    def _nearest_goal(self, poses: np.ndarray) -> np.ndarray:
        return (np.square(self._goals).sum(axis=1) - 2 * poses[:, :2] @ self._goals.T).argmin(axis=1)

    def _scans_at(self, poses: np.ndarray) -> np.ndarray:
        scans = self._policy.room.scans_at(poses)
        return scans + 0.01 * self._rng.standard_normal(scans.shape, np.float32)

    def _drive(self, poses: np.ndarray, scans: np.ndarray, which: np.ndarray) -> tuple[np.ndarray, ...]:
        """One step of every robot."""
        rng = self._rng
        greedy = self._policy.q_of_features(self._features(poses, scans, which)).argmax(axis=1)
        actions = np.where(
            rng.random(_ROBOTS) < _EPSILON, rng.integers(len(self._moves), size=_ROBOTS), greedy
        )
        reached, crashed = self._move(poses, actions)
        next_scans = self._scans_at(reached)
        step = {
            "pose": poses,
            "scan": scans,
            "action": actions,
            "next_pose": reached,
            "next_scan": next_scans,
        }
        self._replay.add(step | {"crashed": crashed, "goal": which, "near_goal": self._nearest_goal(reached)})
        over = crashed | self._arrived(reached, which) | (rng.random(_ROBOTS) < _RESTART_CHANCE)
        which = which.copy()
        reached[over], which[over] = self._new_starts(int(over.sum()))
        next_scans[over] = self._scans_at(reached[over])
        return reached, next_scans, which

    def _move(self, poses: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the actions lead with slipping wheels, and which of them crash."""
        rng, room = self._rng, self._policy.room
        distance, turn = self._moves[actions].T
        distance = distance * rng.normal(1.0, 0.03, len(poses))
        turn = turn * rng.normal(1.0, 0.03, len(poses)) + distance * rng.normal(0.0, 0.2, len(poses))
        halfway, reached = (compose(poses, arc(share * distance, share * turn)) for share in (0.5, 1.0))
        closest = np.minimum(room.clearance_at(halfway), room.clearance_at(reached))
        # Inside the margin, only a step that closes in is a crash: the robot must learn to get out.
        crashed = closest < np.minimum(self._policy.radius, room.clearance_at(poses) - 1e-6)
        return reached, crashed

    def _learn(self) -> float:
        replay, rng, finder = self._replay, self._rng, self._policy.finder
        rows, weights = replay.sample_by_priority(rng, _BATCH * _UPDATES_PER_ROUND)
        # Relabelling: a step teaches as much about the goal that it came nearest to, and about any other.
        options = (
            replay["goal"][rows],
            replay["near_goal"][rows],
            rng.integers(len(self._goals), size=len(rows)),
        )
        which = np.choose(rng.choice(3, len(rows), p=(0.6, 0.15, 0.25)), options)
        before, after, crashed = replay["pose"][rows], replay["next_pose"][rows], replay["crashed"][rows]
        gained = finder.cost_at(self._routes, which, before) - finder.cost_at(self._routes, which, after)
        arrived = self._arrived(after, which)
        r_t = np.clip(gained / np.abs(self._moves[:, 0]).max(), -2.0, 1.0) - 1
        r_t = np.where(crashed, _CRASH_REWARD, np.where(arrived, 0.0, r_t))
        discount_t = self._params.practice.gamma * ~(crashed | arrived)
        s_tm1 = self._features(before, replay["scan"][rows], which)
        s_t = self._features(after, replay["next_scan"][rows], which)
        a_tm1 = replay["action"][rows]
        errors = self._dqn.update([s_tm1], a_tm1, r_t, discount_t, [s_t], weights, _UPDATES_PER_ROUND)
        replay.set_errors(rows, errors)
        return float(np.mean(weights * errors**2))

    def _features(self, poses: np.ndarray, scans: np.ndarray, which: np.ndarray) -> np.ndarray:
        waypoints = self._policy.finder.waypoints(self._routes, which, poses)
        return goal_features(poses, scans, self._goals[which], waypoints)

    def _arrived(self, poses: np.ndarray, which: np.ndarray) -> np.ndarray:
        return np.linalg.norm(poses[:, :2] - self._goals[which], axis=1) < self._params.task.arrival_radius
