FROM ros:humble-ros-base

SHELL ["/bin/bash", "-c"]
WORKDIR /srl_nav
COPY . .
RUN apt-get update \
    && rosdep update --rosdistro humble \
    && rosdep install --from-paths src --ignore-src --rosdistro humble -y \
    && apt-get install -y --no-install-recommends libgl1-mesa-dri procps \
    && rm -rf /var/lib/apt/lists/*
RUN source /opt/ros/humble/setup.bash && make setup

ENTRYPOINT ["/srl_nav/docker/entrypoint.bash"]
CMD ["ros2", "launch", "srl_nav_bringup", "sim.launch.py"]
