#!/usr/bin/env bash
set -e
source /opt/ros/humble/setup.bash
source /srl_nav/tools/activate.bash
exec "$@"
