"""A map with the path that made it."""

import io

import numpy as np
from matplotlib.figure import Figure

from srl_nav.mapping.map import Map


def map_figure(place: Map) -> Figure:
    figure = Figure(figsize=(7, 6.5))
    axes, corners = (
        figure.add_axes((0.1, 0.14, 0.87, 0.84)),
        place.grid.centre(np.array([(0, 0), place.grid.shape]) - 0.5),
    )
    axes.imshow(
        place.known.T,
        cmap="gray",
        vmin=-4,
        vmax=1,
        origin="lower",
        extent=tuple(corners.T.ravel()),
        interpolation="nearest",
    )
    seen = place.grid.centre(np.argwhere(place.known))
    low, high = seen.min(axis=0, initial=0) - 0.5, seen.max(axis=0, initial=0) + 0.5
    size = min(1.5, 15 / (high - low).max())
    axes.plot(*place.surfaces.points.T, ".", color="black", markersize=4 * size, markeredgewidth=0)
    axes.plot(*place.poses.T[:2], ".", markersize=2 * size, label="path")
    axes.plot(0, 0, "r^", label="home")
    axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)", xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    figure.legend(loc="lower center", ncols=2)
    return figure


def map_png(place: Map) -> bytes:
    content = io.BytesIO()
    map_figure(place).savefig(content, format="png", dpi=160, pil_kwargs={"compress_level": 1})
    return content.getvalue()
