"""The state, flattened to two dimensions."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from srl_nav.analysis.report.analysis import Analysis
from srl_nav.analysis.state_metrics import COMPONENT_SHARE

_TSNE_POINTS = 800
_BARS = 20


def embeddings(analysis: Analysis) -> Figure | None:
    if not analysis.states:
        return None
    components, shares, properties = analysis.states
    properties = {name: values for name, values in properties.items() if name != "goal distance"}
    some = np.random.default_rng(0).permutation(len(components))[:_TSNE_POINTS]
    maps: dict[str, tuple[np.ndarray, np.ndarray | slice]] = {"PCA": (components, slice(None))}
    if shares.any():
        tsne = TSNE(perplexity=min(30, len(some) / 4), random_state=0)
        maps["t-SNE"] = tsne.fit_transform(components[some]), some
    figure = Figure(figsize=(2.6 * len(properties), 2.5 * len(maps) + 0.5), layout="constrained")
    grid = figure.subplots(len(maps), len(properties), squeeze=False)
    for column, (name, values) in zip(grid.T, properties.items(), strict=True):
        colours = {
            "cmap": "twilight" if "heading" in name else "viridis",
            "vmin": values.min(),
            "vmax": values.max(),
        }
        for axes, (method, (points, rows)) in zip(column, maps.items(), strict=True):
            dots = axes.scatter(points[:, 0], points[:, 1], c=values[rows], s=4, **colours)
            axes.set(title=f"{method}: {name}", xticks=[], yticks=[])
        figure.colorbar(dots, ax=column, location="bottom")
    return figure


def explained_variance(analysis: Analysis) -> Figure | None:
    if not analysis.states:
        return None
    shares = analysis.states.shares[:_BARS]
    figure = Figure(figsize=(5, 2.6), layout="constrained")
    axes = figure.subplots()
    axes.bar([str(number + 1) for number in range(len(shares))], 100 * shares)
    axes.axhline(100 * COMPONENT_SHARE, color="black", linewidth=0.8)
    axes.set(xlabel="Principal component", ylabel="Variance (%)")
    return figure
