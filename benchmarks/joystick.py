"""A bag as an owner would record it: joystick driving, an LDS-02, JPEG frames and unsynchronised topics."""

from pathlib import Path

import numpy as np
from rosbags.rosbag2 import Writer

from srl_nav.bags.writer import HUMBLE_VERSION, SensorWriter
from srl_nav.geometry.poses import between
from srl_nav.params.loading import load_params
from srl_nav.sim.collision import sweep
from srl_nav.sim.simulator import Simulator
from srl_nav.sim.world import World

TICK = 0.04  # odometry at 25 Hz; scans and images at 5 Hz, two ticks apart
EPOCH = 1_750_000_000 * 10**9


def record(world: World, minutes: float, seed: int, out: Path, image_scale: int = 5) -> dict[int, np.ndarray]:
    """Write the bag, and return the true pose in the home frame at each scan's stamp."""
    settings = {
        "sim.lidar": "lds02",
        "sim.lidar_beams": 1440,
        "sim.image_scale": image_scale,
        "sim.wheel_mismatch": 0.01,
    }
    rng, robot, truth = np.random.default_rng(seed), Simulator(world, load_params(overrides=settings)), {}
    build = load_params().robot
    robot.reset(world.home, rng)
    wish, held, swerve = (0.0, 0.0), 1.0, 1.0
    with Writer(out, version=HUMBLE_VERSION) as bag:
        writer = SensorWriter(bag)
        for tick in range(round(minutes * 60 / TICK)):
            stamp = EPOCH + round(tick * TICK * 1e9)
            writer.odometry(stamp, robot.odom, robot.velocity)
            if tick % 5 == 0:
                writer.image(stamp, robot.image(), jpeg=True)
            held -= TICK
            if held <= 0:  # a thumb holds the stick for a few seconds, and rests now and then
                moving = rng.random() > 0.1
                wish, held = (moving * rng.uniform(0.1, 0.26), moving * rng.normal(0, 0.4)), rng.uniform(1, 4)
            # The driver can see the room, and turns away from what is coming.
            blocked = sweep(world.scene.shapes, 0.29, *robot.pose, 0.0, 0.0)[1]
            blocked = sweep(world.scene.shapes, 0.25 if blocked else 0.3, *robot.pose, 0.25, 0.0)[1]
            swerve = swerve if blocked else rng.choice([-0.9, 0.9])
            speed, turn_rate = (0.0, swerve) if blocked else build.as_guarded(*wish)
            robot.drive(speed, turn_rate, TICK / 2)
            if tick % 5 == 2:
                writer.scan(stamp + round(TICK * 5e8), robot.scan())
                truth[stamp + round(TICK * 5e8)] = between(world.home, robot.pose)
            robot.drive(speed, turn_rate, TICK / 2)
    assert not robot.crashed
    return truth
