"""The service call behind `srl-nav swap`. Arguments: a namespace, and a path or nothing to undo."""

import sys
import time

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from srl_nav_interfaces.srv import LoadModel

from srl_nav_nodes.common import qos

_DISCOVERY_LIMIT, _ANSWER_LIMIT = 15.0, 180.0  # s


def swap(namespace: str, path: str) -> str | None:
    """What went wrong, if anything did."""
    rclpy.init(args=[])
    try:
        node = rclpy.create_node("swap_client", namespace=namespace, start_parameter_services=False)
    except InvalidNamespaceException:
        return f"error: --namespace {namespace}: not a valid ROS namespace"
    client = node.create_client(LoadModel, "load_encoder", qos_profile=qos.RELIABLE)
    if not client.wait_for_service(_DISCOVERY_LIMIT):
        return f"error: no learner is running in {node.get_namespace()}; check --namespace and ROS_DOMAIN_ID"
    time.sleep(1.0)  # the learner would drop a quick answer to a client that it has not discovered yet
    call = client.call_async(LoadModel.Request(path=path, undo=not path))
    rclpy.spin_until_future_complete(node, call, timeout_sec=_ANSWER_LIMIT)
    if not call.done():
        return f"error: the learner did not answer within {_ANSWER_LIMIT:.0f} s"
    answer = call.result()
    if not answer.success:
        return f"error: refused, and the old model drives on: {answer.message}"
    print(f"Model {answer.model_id} drives from step {answer.step}: {answer.message}")
    return None


if __name__ == "__main__":
    sys.exit(swap(*sys.argv[1:]))
