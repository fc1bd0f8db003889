"""Declares a node's parameters from the one schema, and turns them back into it."""

from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from srl_nav.errors import InputError
from srl_nav.params.loading import check_value, load_params, override
from srl_nav.params.reference import Entry, entries
from srl_nav.params.schema import Params
from srl_nav.storage.annotations import NO_ANNOTATIONS, Annotations
from srl_nav.storage.model import Model
from srl_nav.storage.run_folder import Run, annotations_at, model_at
from srl_nav_nodes.common.rclpy_private import parameter_overrides

_UNSET = "unset"  # `ros2 param load` fails on an empty text
_LAUNCH_KEYS = {
    "mode": ("drive", "train, or drive"),
    "run": (_UNSET, "The run folder to train into, or the run or model to drive with"),
    "world": (_UNSET, "A world's name or file; by default the run's own to drive, and otherwise small"),
    "from": (_UNSET, "To train: a run whose map to extend, or whose weights to start from"),
    "places": (_UNSET, "To train: a file of places and keep-out zones"),
    "simulator": ("builtin", "builtin, gazebo, or none for a robot"),
    "autostart": (False, "Configure and activate without a manager"),
}
_CHOICES = {"mode": ("train", "drive"), "simulator": ("builtin", "gazebo", "none")}


@dataclass(frozen=True)
class Settings:
    params: Params
    training: bool
    run: str
    world: str
    simulator: str
    source: str = ""
    places: str = ""

    def start(self) -> Model | None:
        """The model that training begins from. A run that is resumed has its own copy."""
        if Path(self.run, "run.json").exists():
            return Run.open(self.run).load_start()
        return model_at(self.source) if self.source else None

    def annotations(self) -> Annotations:
        if not self.training or Path(self.run, "run.json").exists():
            return annotations_at(self.run)
        if self.places:
            return Annotations.load(Path(self.places))
        return annotations_at(self.source) if self.source else NO_ANNOTATIONS

    @property
    def lockstep(self) -> bool:
        return self.params.graph.clock == "lockstep"

    @property
    def navigates(self) -> bool:
        """Whether a navigator drives, at every scan."""
        return self.params.makes_map and not self.training

    @property
    def explores(self) -> bool:
        """Whether training is one drive with no goal."""
        return self.params.makes_map and self.training

    @property
    def observation_topic(self) -> str:
        """For all but the encoder, as each reader of the robot's own topic gets a copy over the link."""
        return "observation/relayed" if self.on_robot else "observation"

    @property
    def on_robot(self) -> bool:
        return self.simulator == "none"


class NodeParameters:
    """A bad value at start-up does not kill the node: it fails `configure` until it is set right."""

    def __init__(self, node: Node) -> None:
        self.locked = False
        self._node = node
        self._given: dict[str, Any] = {}
        self._refused: dict[str, str] = {}
        for key, (default, description) in _LAUNCH_KEYS.items():
            node.declare_parameter(
                key, default, ParameterDescriptor(description=description), ignore_override=True
            )
        for entry in entries():
            node.declare_parameter(entry.key, entry.default, _descriptor(entry), ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)
        for key, parameter in parameter_overrides(node).items():
            if key != "use_sim_time" and not key.startswith("qos_overrides."):
                fault = self._fault(key, parameter.value) or node.set_parameters([parameter])[0].reason
                if fault:
                    self._refused[key] = fault

    def settings(self) -> Settings:
        """To drive, the run's own parameters stand in for the defaults."""
        if self._refused:
            raise InputError("; ".join(self._refused.values()))
        values = (self._node.get_parameter(key).value for key in _LAUNCH_KEYS)
        mode, run, world, source, places, simulator, _ = (
            "" if value == _UNSET else value for value in values
        )
        stored = mode == "drive" and run and Path(run).is_dir()
        base = Run.open(run).load_params().with_graph_of(Params()) if stored else load_params()
        if not world:
            world = str(Path(run, "world.yaml")) if stored else "small"
        params = override(base, self._given, "parameters")
        return Settings(params, mode == "train", run, world, simulator, source, places)

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        ours = {
            parameter.name: parameter.value for parameter in parameters if parameter.name != "use_sim_time"
        }
        for key, value in ours.items():
            changes = self.locked and _plain(value) != _plain(self._node.get_parameter(key).value)
            fault = f"{key}: clean the node up first" if changes else self._fault(key, value)
            if fault:
                return SetParametersResult(successful=False, reason=fault)
        for key, value in ours.items():
            self._refused.pop(key, None)
            if key not in _LAUNCH_KEYS and not self.locked:
                self._given[key] = value
        return SetParametersResult(successful=True)

    @staticmethod
    def _fault(key: str, value: Any) -> str:
        if key in _CHOICES and value not in _CHOICES[key]:
            return f"{key}: expected {' or '.join(_CHOICES[key])}, not {value!r}"
        if key == "autostart":
            return "" if isinstance(value, bool) else f"autostart: expected true or false, not {value!r}"
        if key in _LAUNCH_KEYS:
            return "" if isinstance(value, str) else f"{key}: expected text, not {value!r}"
        try:
            check_value(key, value, "parameters")
        except InputError as error:
            return str(error)
        return ""


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, array) else value


def _descriptor(entry: Entry) -> ParameterDescriptor:
    # Dynamic typing lets `5` stand for `5.0`; the schema checks the type.
    descriptor = ParameterDescriptor(description=entry.description, dynamic_typing=True)
    descriptor.additional_constraints = ", ".join(entry.choices)
    if entry.limits and isinstance(entry.default, float):
        low, high = map(float, entry.limits)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif entry.limits:
        descriptor.integer_range = [
            IntegerRange(from_value=int(entry.limits[0]), to_value=int(entry.limits[1]))
        ]
    return descriptor
