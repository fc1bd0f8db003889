"""Observations to states, each naming its model."""

import time
from collections import deque

import numpy as np
from geometry_msgs.msg import PoseWithCovariance, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image
from srl_nav_interfaces.msg import GroundTruth, Observation, State, Step

from srl_nav.geometry.poses import state_to_pose
from srl_nav.localization.belief import REMEMBERED, Hint
from srl_nav.localization.localizer import Localizer
from srl_nav.navigation.agent import Agent, Tracker
from srl_nav.representation.encoder import Estimate
from srl_nav.sensing.image import IMAGE_SHAPE, OBSERVED_CAMERA
from srl_nav.sensing.ros_fields import nanoseconds, observation_of, planar_pose, stamp_of
from srl_nav.sensing.synchroniser import is_late
from srl_nav_nodes.common import qos
from srl_nav_nodes.common.frames import Broadcaster, home_link
from srl_nav_nodes.common.lifecycle import SrlNode, run_node
from srl_nav_nodes.common.messages import (
    HOME_FRAME,
    floats,
    header,
    image_message,
    pose_message,
    time_message,
)
from srl_nav_nodes.common.parameters import Settings
from srl_nav_nodes.driving.last_pose import LastPose
from srl_nav_nodes.driving.models import ModelJob

_AMCL_EVERY = 0.5  # s


class Encoder(ModelJob):
    def __init__(self, node: SrlNode, settings: Settings) -> None:
        super().__init__(node, settings)
        # Until a step names a model, the run's own serves: replaying a bag needs no supervisor.
        self._model_id = node.status.models[0] if node.status.models else ""
        self._placed_at = 0
        self._last_pose = (
            LastPose(node.get_namespace(), self._model_id)
            if settings.on_robot and settings.navigates
            else None
        )
        remembered = self._last_pose.pose if self._last_pose else None
        self._hint = None if remembered is None else Hint(remembered, REMEMBERED)
        self._amcl_due = 0.0
        self._amcl = node.publisher(PoseWithCovarianceStamped, "amcl_pose", qos.LATCHED)
        self._tracker: Tracker | None = None
        self._tracked_by = ""
        self._observation: Observation | None = None
        self._state: State | None = None
        self._truths: deque[GroundTruth] = deque(maxlen=20)
        self._states = node.publisher(State, "state", qos.RELIABLE)
        self._poses = node.publisher(Odometry, "learned_pose", qos.RELIABLE)
        self._frames = Broadcaster(node) if self.params.state_is_pose and not settings.training else None
        self._view = node.publisher(Image, OBSERVED_CAMERA, qos.NEWEST)
        self._relay = node.publisher(Observation, "observation/relayed", qos.RELIABLE)
        node.subscribe(Observation, "observation", self._on_observation, qos.across_link(settings.on_robot))
        node.subscribe(Step, "step", self._on_step, qos.RELIABLE)
        node.subscribe(PoseWithCovarianceStamped, "initialpose", self._on_hint, qos.RELIABLE)
        if self.params.sees_true_pose:
            node.subscribe(GroundTruth, "ground_truth", self._on_truth, qos.RELIABLE)

    def _warm_up(self, agent: Agent) -> None:
        agent.warm_up_tracker()

    def _on_observation(self, observation: Observation) -> None:
        if self._relay.get_subscription_count():
            self._relay.publish(observation)
        newest = stamp_of(self._observation) if self._observation else None
        if stamp_of(observation) == newest and self._state:
            self._states.publish(self._state)
        elif not is_late(stamp_of(observation), newest):
            self._observation = observation
            self._encode()
            if self._view.get_subscription_count():  # for RViz, which must pull no frames over Wi-Fi
                self._view.publish(
                    image_message(stamp_of(observation), observation.image.reshape(IMAGE_SHAPE))
                )

    def _on_truth(self, truth: GroundTruth) -> None:
        self._truths.append(truth)
        if self._state is None:
            self._encode()

    def _on_hint(self, hint: PoseWithCovarianceStamped) -> None:
        pose = np.array(planar_pose(hint.pose.pose))
        self._amcl_due = 0.0
        if not (stamp_of(hint) or pose.any()):  # BasicNavigator's stand-in for a pose that was never set
            self.node.get_logger().info("initialpose: the origin with no stamp is no hint", once=True)
        elif hint.header.frame_id.lstrip("/") in ("", HOME_FRAME) and np.abs(pose).max() < 1e4:
            self._hint = Hint(pose)
        else:
            self.node.get_logger().warning(f"initialpose: expected a finite pose in the frame {HOME_FRAME}")

    def _on_step(self, step: Step) -> None:
        placed_at = nanoseconds(step.placed_at)
        model_id = step.model_id or self._model_id
        if (model_id, placed_at) != (self._model_id, self._placed_at):
            if placed_at != self._placed_at:
                is_home = (self.params.task.start, self.params.task.frame) == ("fixed", "home")
                self._tracker, self._hint = None, Hint(np.zeros(3)) if is_home else None
            self._model_id, self._placed_at = model_id, placed_at
            self._encode()

    def _encode(self) -> None:
        """Publish the state of the newest observation, once all that it needs is here."""
        self._state, agent = None, self.slots.use(self._model_id)
        if self._observation is None or (self._model_id and agent is None):
            return
        stamp, observation = stamp_of(self._observation), observation_of(self._observation)
        if is_late(stamp, self._placed_at):
            return
        estimate = Estimate(np.zeros(0))
        if agent and self.params.sees_true_pose:
            truth = next((truth for truth in self._truths if stamp_of(truth) == stamp), None)
            if truth is None:
                return
            observation = observation._replace(true_pose=np.array(planar_pose(truth.pose), np.float32))
        if agent:
            if self._tracker is None or self._tracked_by != self._model_id:
                self._tracker, self._tracked_by = agent.new_tracker(self._tracker), self._model_id
            if self._hint is not None and isinstance(self._tracker, Localizer):
                self._tracker.set_pose(*self._hint)
            estimate, self._hint = self._tracker.update(observation), None
        self._state = State(
            header=self._observation.header,
            model_id=self._model_id,
            placed_at=time_message(self._placed_at),
            values=floats(estimate.state),
            scan=observation.scan,
            rays=self._observation.rays,
            covariance=estimate.covariance.ravel(),
            lookouts=floats(estimate.lookouts),
            likely=estimate.likely,
            hopeless=estimate.hopeless,
            wants_view=estimate.wants_view,
            odom=observation.odom,
            odom_frame=self._observation.odom_frame,
            floor=self._observation.floor,
            floor_odom=self._observation.floor_odom,
            trouble=estimate.trouble,
            blind=estimate.blind,
        )
        self._states.publish(self._state)
        if agent and self.settings.navigates and time.monotonic() > self._amcl_due:
            self._amcl_due = time.monotonic() + _AMCL_EVERY
            self._amcl.publish(
                PoseWithCovarianceStamped(header=header(stamp, HOME_FRAME), pose=_pose_of(estimate))
            )
        if agent and agent.params.state_is_pose and not estimate.trouble:
            self._publish_pose(self._observation, estimate)

    def _publish_pose(self, seen: Observation, estimate: Estimate) -> None:
        stamp, pose = stamp_of(seen), state_to_pose(estimate.state)
        if self._poses.get_subscription_count():
            message = Odometry(header=header(stamp, HOME_FRAME), child_frame_id=seen.header.frame_id)
            message.pose = _pose_of(estimate)
            self._poses.publish(message)
        if self._last_pose:
            self._last_pose.note(pose, time.monotonic())
        if self._frames:
            self._frames.publish(home_link(stamp, seen.odom_frame, pose, seen.odom))


def _pose_of(estimate: Estimate) -> PoseWithCovariance:
    """A guess is given at least a metre and a radian of doubt."""
    message = PoseWithCovariance(pose=pose_message(state_to_pose(estimate.state)))
    covariance = estimate.covariance + np.eye(3) * bool(estimate.trouble)
    message.covariance[[0, 1, 5, 6, 7, 11, 30, 31, 35]] = covariance.ravel()
    return message


def main() -> int:
    return run_node("encoder", Encoder)
