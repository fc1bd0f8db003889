"""Parameter files in ROS's `ros__parameters` form, and overrides of single keys."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from srl_nav.errors import InputError
from srl_nav.params.schema import Groups, Params
from srl_nav.yaml_file import find_file, parse_yaml, read_mapping, to_yaml, validate

_EVERY_NODE = "/**"
# ROS reads this as the name of a node that does not exist, so the file stays a valid parameter file.
_WORLD_PREFIX = "/world/"


def load_params(
    name: str | Path = "default", world: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Params:
    """The schema's defaults, then the file, then its section for the named world, then `overrides`."""
    path = find_file(name, "params")
    sections = {key: _section_values(path, key, body) for key, body in read_mapping(path).items()}
    shared = sections.pop(_EVERY_NODE, {})
    validate(Groups, _grouped(shared, path), path)  # so that its faults are not blamed on a world's section
    for key, values in sections.items():
        from_flat(shared | values, f"{path}: {key}")
    params = from_flat(shared | sections.get(f"{_WORLD_PREFIX}{world}", {}), path)
    return override(params, overrides or {})


def read_values(path: Path) -> dict[str, Any]:
    """What a file itself gives for every node, by dotted key."""
    return _section_values(path, _EVERY_NODE, read_mapping(path).get(_EVERY_NODE, {"ros__parameters": None}))


def worlds_in(path: Path) -> list[str]:
    return [key.removeprefix(_WORLD_PREFIX) for key in read_mapping(path) if key != _EVERY_NODE]


def read_sections(path: Path, world: str | None) -> dict[str, Any]:
    """The same, with what it gives for this world."""
    own = read_mapping(path).get(section := f"{_WORLD_PREFIX}{world}", {"ros__parameters": None})
    return read_values(path) | _section_values(path, section, own)


def override(params: Params, overrides: Mapping[str, Any], source: str = "override") -> Params:
    """A copy with these dotted keys changed."""
    return from_flat(to_flat(params) | dict(overrides), source)


def dotted(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Let `policy: {epsilon: 0.2}` stand for `policy.epsilon: 0.2`."""
    flat: dict[str, Any] = {}
    for group, content in settings.items():
        nested = isinstance(content, dict)
        entries = {f"{group}.{key}": content[key] for key in content} if nested else {str(group): content}
        if repeated := entries.keys() & flat.keys():
            raise InputError(f"{min(repeated)}: given twice")
        flat |= entries
    return flat


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as overrides."""
    overrides = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: expected KEY=VALUE, such as policy.epsilon=0.2")
        overrides[key.strip().removesuffix(":")] = parse_yaml(value, f"--set {key}")
    return overrides


def to_flat(params: Params) -> dict[str, Any]:
    """Values by dotted key, as ROS names parameters."""
    groups = params.model_dump()
    return {f"{group}.{key}": value for group, values in groups.items() for key, value in values.items()}


def from_flat(values: Mapping[str, Any], source: str | Path) -> Params:
    return validate(Params, _grouped(values, source), source)


def check_value(key: str, value: Any, source: str) -> None:
    """Check one parameter on its own, leaving out the rules that tie several together."""
    validate(Groups, _grouped({key: value}, source), source)


def _grouped(values: Mapping[str, Any], source: str | Path) -> dict[str, dict[str, Any]]:
    groups: dict[str, dict[str, Any]] = {}
    for full_key, value in values.items():
        group, _, key = full_key.partition(".")
        if not key:
            homes = [name for name in to_flat(Params()) if name.endswith(f".{group}")]
            hint = f"did you mean {' or '.join(homes)}?" if homes else "keys look like policy.epsilon"
            raise InputError(f"{source}: {full_key}: unknown key; {hint}")
        groups.setdefault(group, {})[key] = value
    return groups


def params_to_yaml(params: Params) -> str:
    return to_yaml({_EVERY_NODE: {"ros__parameters": params.model_dump()}})


def _section_values(path: Path, section: Any, body: Any) -> dict[str, Any]:
    if section != _EVERY_NODE and not str(section).startswith(_WORLD_PREFIX):
        raise InputError(f"{path}: {section}: unknown key; parameters go under `/**:` and `ros__parameters:`")
    if not isinstance(body, dict) or list(body) != ["ros__parameters"]:
        raise InputError(f"{path}: {section}: must hold `ros__parameters:` and nothing else")
    groups = body["ros__parameters"] or {}
    if not isinstance(groups, dict):
        raise InputError(f"{path}: {section}.ros__parameters: expected lines of `key: value`")
    # A group is None when all of its lines are commented out.
    given = {
        group: body for group, body in groups.items() if body is not None or group not in Params.model_fields
    }
    try:
        return dotted(given)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
