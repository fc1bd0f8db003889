import rclpy
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode

from srl_nav_nodes.common import rclpy_private as private


def test_this_rclpy_has_what_the_nodes_reach_into():
    rclpy.init(context=(context := rclpy.Context()), args=["--ros-args", "-p", "undeclared:=3"])
    node, wrapped = LifecycleNode("private", context=context), []
    assert private.parameter_overrides(node)["undeclared"].value == 3
    assert private.current_state(node) == (State.PRIMARY_STATE_UNCONFIGURED, "unconfigured")
    assert (Transition.TRANSITION_CONFIGURE, "configure") in private.offered_transitions(node)

    private.wrap_change_state(node, lambda own, *call: wrapped.append(call) or own(*call))
    (service,) = (each for each in node.services if each.srv_type is ChangeState)
    assert service.callback(
        ChangeState.Request(transition=Transition(label="configure")), ChangeState.Response()
    ).success
    assert (len(wrapped), private.current_state(node)[1]) == (1, "inactive")
    node.destroy_node()
    private.destroy_state_machine(node)
    rclpy.shutdown(context=context)
