"""Import it before rclpy, to stay on loopback, in a domain of our own."""

import os

os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
os.environ.pop("TURTLEBOT3_MODEL", None)
# These settings force shared memory on the nodes, so a network that has only loopback does without them.
if not os.environ.get("SRL_NAV_TEST_ISOLATED"):
    os.environ |= {"ROS_LOCALHOST_ONLY": "1", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
