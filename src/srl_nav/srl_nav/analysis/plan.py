"""A world seen from above."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon
from PIL import ImageColor

from srl_nav.sim.scene import box_corners
from srl_nav.sim.world import World
from srl_nav.sim.world_file import Look, Obstacle


def draw_plan(axes: Axes, world: World) -> None:
    def colour(surface: Look) -> np.ndarray:
        if surface.picture:
            return world.pictures[surface.picture].mean(axis=(0, 1)) / 255
        return np.array(ImageColor.getrgb(surface.color)[:3]) / 255

    for rug in world.layout.rugs:
        outline = Polygon(box_corners(Obstacle(box=rug.size, at=rug.at, yaw=rug.yaw)), zorder=0, alpha=0.4)
        axes.add_patch(outline).set(facecolor=colour(rug))
    for wall in world.layout.walls:
        xs, ys = zip(wall.start, wall.to, strict=True)
        axes.plot(xs, ys, color="black", linewidth=5, zorder=1)  # an outline, so that white walls show
        axes.plot(xs, ys, color=colour(wall), linewidth=3.5, zorder=2)
    for obstacle in world.layout.obstacles:
        patch = (
            Circle(obstacle.at, obstacle.cylinder) if obstacle.cylinder else Polygon(box_corners(obstacle))
        )
        patch.set(facecolor=colour(obstacle), edgecolor="black")
        axes.add_patch(patch)
    (left, bottom), (right, top) = world.bounds[0] - 0.1, world.bounds[1] + 0.1
    axes.set(aspect="equal", xlim=(left, right), ylim=(bottom, top), xlabel="x (m)", ylabel="y (m)")
