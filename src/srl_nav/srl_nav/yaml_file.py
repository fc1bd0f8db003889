"""Reads the YAML files that users write, and words their faults as `file: key: cause`."""

import difflib
import io
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node

from srl_nav.errors import InputError

MAX_BYTES = 2_000_000
MAX_DEPTH = 20
MAX_VALUES = 200_000
DATA = Path(__file__).parent / "data"


class Section(BaseModel):
    """A mapping in a user's file: unknown keys, NaN and infinity are faults."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


SectionT = TypeVar("SectionT", bound=Section)


def find_file(name: str | Path, folder: str) -> Path:
    """The shipped file of this name in `worlds`, `params` or `studies`, or else the path itself."""
    shipped = {path.stem: path for path in (DATA / folder).glob("*.yaml")}
    path = shipped.get(str(name), Path(name).expanduser())
    if not path.is_file():
        raise InputError(f"{name}: no such file, and not one of {', '.join(sorted(shipped))}")
    return path


def parse_yaml(content: bytes | str, source: str | Path) -> Any:
    reader = YAML(typ="safe", pure=True)
    reader.max_depth = MAX_DEPTH
    try:
        root = reader.compose(content)
        _require_small(root, source)
        return reader.constructor.construct_document(root) if root else None
    except MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = " ".join(str(error.problem).split(" with value")[0].split())
        raise InputError(f"{source}: {line}{problem}") from None
    except (YAMLError, RecursionError) as error:
        raise InputError(f"{source}: not UTF-8 YAML: {str(error).splitlines()[0]}") from None
    except (ValueError, TypeError, LookupError, AttributeError, AssertionError) as error:
        raise InputError(f"{source}: a value does not fit its YAML type or !!tag: {error}") from None


def _require_small(root: Node | None, source: str | Path) -> None:
    """Aliases and merges let a small file stand for a huge or endless value, so count before building it."""
    level, count = [root], 0
    for _ in range(MAX_DEPTH + 1):
        containers = [node for node in level if isinstance(node, CollectionNode)]
        if not containers:
            return
        if (count := count + sum(len(node.value) for node in containers)) > MAX_VALUES:
            break
        level = [
            child
            for node in containers
            for child in (chain(*node.value) if isinstance(node, MappingNode) else node.value)
        ]
    raise InputError(
        f"{source}: past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels, aliases included"
    )


def read_mapping(path: Path) -> dict[Any, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
        content = parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of `key: value`")
    return content


def to_yaml(content: Any) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.width = 110
    writer.dump(content, text)
    return text.getvalue()


def validate(schema: type[SectionT], content: Any, source: str | Path) -> SectionT:
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        known = _keys_at(schema, fault["loc"][:-1])
        close = difflib.get_close_matches(str(fault["loc"][-1]), known, n=1)
        cause = "unknown key; " + (f"did you mean {close[0]}?" if close else f"expected {', '.join(known)}")
    elif fault["type"] != "value_error" and isinstance(fault["input"], str | int | float):
        cause += f", not {fault['input']!r:.60}"
    raise InputError(": ".join(filter(None, [str(source), key, cause])))


def _keys_at(schema: Any, location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        schema = get_args(schema)[-1] if get_args(schema) else schema.model_fields[part].annotation
    return [field.alias or name for name, field in schema.model_fields.items()]
