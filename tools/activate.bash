# Source this after `make setup` to use srl-nav, colcon and the nodes.
_srl_nav_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$_srl_nav_root/.venv/bin/activate"
if [ -d "$VIRTUAL_ENV/share/ament_index" ]; then  # the ROS wheels
    export AMENT_PREFIX_PATH="$VIRTUAL_ENV${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}"
    export CMAKE_PREFIX_PATH="$VIRTUAL_ENV${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
elif [ -d "${ROS_HOME:-$HOME/.ros}/srl_nav_keys" ]; then  # from `srl-nav pair`; the wheels cannot use them
    export ROS_SECURITY_ENABLE="${ROS_SECURITY_ENABLE:-true}" ROS_SECURITY_STRATEGY=Enforce
    export ROS_SECURITY_KEYSTORE="${ROS_SECURITY_KEYSTORE:-${ROS_HOME:-$HOME/.ros}/srl_nav_keys}"
fi
if [ -f "$_srl_nav_root/install/local_setup.bash" ]; then
    source "$_srl_nav_root/install/local_setup.bash"
fi
export PATH="$_srl_nav_root/tools/bin:$PATH"  # ros2 and colcon, under this Python
unset _srl_nav_root
