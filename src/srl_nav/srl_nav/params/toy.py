"""Settings of an experiment in one of Jonschkowski and Brock's tasks."""

from typing import Literal

from pydantic import Field

from srl_nav.yaml_file import Section


class ToyParams(Section):
    task: Literal["navigation_top", "navigation_egocentric", "extended_navigation", "slot_cars"]
    method: Literal["priors", "raw_pixels", "pca", "slow_features", "autoencoder", "ground_truth"] = "priors"
    state_size: int = Field(2, ge=1, le=50)
    steps: int = Field(5000, ge=400, le=100_000)
