"""What Nav2's clients look for: its actions, and the services by which they wait for it."""

from importlib import import_module
from importlib.util import find_spec

from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from std_srvs.srv import Trigger

from srl_nav_nodes.common.lifecycle import SrlNode
from srl_nav_nodes.supervisor.actions import Actions, Backend
from srl_nav_nodes.supervisor.readiness import Readiness


class Nav2:
    def __init__(self, node: SrlNode, readiness: Readiness, backend: Backend) -> None:
        self._node, self._readiness, self._backend = node, readiness, backend
        if "actions" not in node.kept:
            packages = {"srl_nav/": import_module("srl_nav_interfaces.action")}
            if find_spec("nav2_msgs"):
                packages[""] = import_module("nav2_msgs.action")
            else:
                node.get_logger().warning("nav2_msgs is not installed, so Nav2's clients cannot send goals")
            node.kept["actions"] = Actions(node, packages)
        self._actions: Actions = node.kept["actions"]
        for name in ("amcl", "bt_navigator"):
            node.serve(GetState, f"{name}/get_state", self._serve_state)
        for name in ("navigation", "localization"):
            node.serve(Trigger, f"lifecycle_manager_{name}/is_active", self._serve_is_active)
        node.every(0.2, self._actions.give_feedback)

    def take_goals(self, takes: bool) -> None:
        self._actions.backend = self._backend if takes else None

    def _serve_state(self, request: GetState.Request, response: GetState.Response) -> GetState.Response:
        """Active only once a goal would be taken."""
        is_ready = self._node.active and not self._readiness.refusal()
        response.current_state.id = State.PRIMARY_STATE_ACTIVE if is_ready else State.PRIMARY_STATE_INACTIVE
        response.current_state.label = "active" if is_ready else "inactive"
        return response

    def _serve_is_active(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = self._node.active  # RViz asks once, and offers no goal tool after a no
        return response
