"""A client that knows only Nav2. Its argument is the namespace."""

import sys

import rclpy
from geometry_msgs.msg import PoseStamped
from nav2_simple_commander.robot_navigator import BasicNavigator

rclpy.init(args=[])
navigator = BasicNavigator(namespace=sys.argv[1])


def at(x, y):
    pose = PoseStamped()
    pose.header.frame_id, pose.header.stamp = "map", navigator.get_clock().now().to_msg()
    pose.pose.position.x, pose.pose.position.y = x, y
    return pose


def finish(cancels=False):
    while not navigator.isTaskComplete():
        if cancels and navigator.getFeedback() and getattr(navigator.getFeedback(), "navigation_time", None):
            navigator.cancelTask()
    print(navigator.getResult().name)


navigator.waitUntilNav2Active()  # it sends the origin, which is not even on this map
navigator.goToPose(at(6.0, 2.6))
finish()
navigator.setInitialPose(at(6.0, 2.6))
navigator.waitUntilNav2Active()
navigator.goThroughPoses([at(7.0, 2.5), at(6.6, 3.3)])
finish()
navigator.followWaypoints([at(6.6, 2.8), at(6.2, 2.6)])
finish()
navigator.goToPose(at(7.5, 2.5))
finish(cancels=True)
