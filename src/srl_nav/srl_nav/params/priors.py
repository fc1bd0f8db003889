"""Reads the lists of priors in the parameters."""

import math
from typing import NamedTuple

from srl_nav.params.fields import names_in

THESIS = "thesis"  # stands for these four
THESIS_PRIORS = ("temporal", "proportionality", "repeatability", "causality")
SHIPPED_PRIORS = ("forward", "inverse", "reward", "vae", "time_contrastive", "motion")


class Choice(NamedTuple):
    name: str
    weight: float
    key: str  # the parameter that names it

    @property
    def label(self) -> str:
        """Of its loss."""
        return f"extra_{self.name}" if "extra" in self.key else self.name


def choices_in(value: str, key: str, weight: float = 1.0) -> list[Choice]:
    choices: list[Choice] = []
    for entry in names_in(value):
        name, _, factor = map(str.strip, entry.partition("*"))
        try:
            own = float(factor or 1)
        except ValueError:
            own = math.nan
        if not 0 <= own <= 1e4:
            raise ValueError(f"{entry:.60}: expected NAME or NAME*WEIGHT, with a weight from 0 to 10,000")
        if any(name == other.name for other in choices):
            raise ValueError(f"{name:.60} is given twice")
        choices.append(Choice(name, weight * own, key))
    return choices
