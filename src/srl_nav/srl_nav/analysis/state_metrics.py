"""How many dimensions a state uses, and what they mean."""

import warnings

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from srl_nav.geometry.poses import pose_to_state

COMPONENT_SHARE = 0.01
_NEIGHBOURS = 5


def principal_components(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The states along their principal axes, at least two, and the share of the variance on each."""
    padded = np.pad(states.astype(float), [(0, max(0, 2 - size)) for size in states.shape])
    with np.errstate(invalid="ignore", divide="ignore"):  # a collapsed state has no variance
        pca = PCA(svd_solver="full").fit(padded)
    return pca.transform(padded)[: len(states)], np.nan_to_num(pca.explained_variance_ratio_)


def component_count(shares: np.ndarray) -> int:
    return int((shares >= COMPONENT_SHARE).sum())


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's, and zero for a constant."""
    spread = first.std() * second.std()
    return (
        float(np.mean((first - first.mean()) * (second - second.mean())) / spread) if spread > 1e-12 else 0.0
    )


def knn_mse(states: np.ndarray, poses: np.ndarray, train: np.ndarray) -> float:
    """The mean squared distance, m^2, from a held-out position to those of its nearest training states."""
    count = min(_NEIGHBOURS, int(train.sum()))
    rows = NearestNeighbors(n_neighbors=count).fit(states[train]).kneighbors(states[~train])[1]
    return float(np.square(poses[train][rows, :2] - poses[~train, None, :2]).sum(axis=-1).mean())


def probe_r2(states: np.ndarray, poses: np.ndarray, train: np.ndarray, linear: bool) -> dict[str, float]:
    """R^2 of x, y and heading on the rows outside `train`."""
    small = MLPRegressor(hidden_layer_sizes=(64,), learning_rate_init=0.01, max_iter=100, random_state=0)
    regressor = make_pipeline(StandardScaler(), LinearRegression() if linear else small)
    probe, targets = TransformedTargetRegressor(regressor, transformer=StandardScaler()), pose_to_state(poses)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        probe.fit(states[train].astype(float), targets[train].astype(float))
    x, y, cos, sin = r2_score(targets[~train], probe.predict(states[~train]), multioutput="raw_values")
    return {"x": float(x), "y": float(y), "heading": float(cos + sin) / 2}


def probes(states: np.ndarray, poses: np.ndarray, train: np.ndarray) -> dict[str, float]:
    found = {"KNN-MSE": knn_mse(states, poses, train)}
    for kind in ("linear", "nonlinear"):
        found |= {
            f"{kind} R2 {key}": r2 for key, r2 in probe_r2(states, poses, train, kind == "linear").items()
        }
    return found


def first_half(episodes: np.ndarray) -> np.ndarray:
    """The rows on which to fit a probe."""
    train = episodes < np.median(episodes)
    return train if train.sum() > 1 else episodes % 2 == 0


def state_measures(states: np.ndarray, poses: np.ndarray, train: np.ndarray) -> dict[str, float]:
    components, shares = principal_components(states)
    found = probes(states, poses, train) | {"components": component_count(shares)}
    # The best direction in the plane of the first two components, since the thesis rotates them by hand.
    plane = np.column_stack([components[:, :2], np.ones(len(components))])
    for name, truth in zip("xy", poses.T, strict=False):
        found[f"correlation_{name}"] = correlation(
            truth, plane @ np.linalg.lstsq(plane, truth, rcond=None)[0]
        )
    return found
