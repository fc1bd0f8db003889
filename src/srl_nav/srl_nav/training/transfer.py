"""Whether training may start from another run's weights."""

from srl_nav.errors import InputError
from srl_nav.params.loading import to_flat
from srl_nav.params.schema import Params
from srl_nav.storage.model import Model

_ENCODER_KEYS = ("method", "sensors", "network", "state_size")


def require_transferable(start: Model | None, params: Params) -> None:
    if start is None:
        if params.representation.frozen:
            raise InputError("--freeze-encoder: it needs --from, a run whose encoder to keep")
        return
    theirs, ours = to_flat(start.params), to_flat(params)
    for key in (f"representation.{name}" for name in _ENCODER_KEYS):
        if theirs[key] != ours[key]:
            raise InputError(f"--from: its encoder needs {key}={theirs[key]}, not {ours[key]}")


def transferred(start: Model, params: Params) -> Model:
    """The encoder, and the Q-network too if it has the same inputs, layers and actions."""

    def build(each: Params) -> tuple:
        return each.recipe, each.policy.hidden, each.task.goal, each.task.speeds, each.task.turn_rates

    return start if build(start.params) == build(params) else start.encoder_only()
