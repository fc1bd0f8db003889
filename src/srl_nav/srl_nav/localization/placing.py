"""Finds where a recorded stretch of driving lies on a map."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from srl_nav.geometry.poses import state_to_pose
from srl_nav.localization.localizer import Localizer
from srl_nav.sensing.observation import Observation

_CONFIRMING_ROWS = 15


def first_sure_pose(
    localizer: Localizer, observations: Sequence[Observation]
) -> tuple[int, np.ndarray] | str:
    """A row and its pose, from which the localizer then stays sure for a while or to the end.

    If there is none, it gives the commonest cause.
    """
    found, troubles = None, Counter[str]()
    for row, observation in enumerate(observations):
        estimate = localizer.update(observation)
        troubles.update(filter(None, [estimate.trouble]))
        found = None if estimate.trouble else found or (row, state_to_pose(estimate.state))
        if found and row - found[0] >= _CONFIRMING_ROWS:
            break
    return found or troubles.most_common(1)[0][0]
