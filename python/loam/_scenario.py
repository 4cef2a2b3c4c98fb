"""Scenarios and changes, from Python's values to the text that the engine reads."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from loam._engine import InputError, Scenario

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1].replace("\x7f", r"\u007f")


def _pairs(table: Mapping[Any, Any], within: str = "") -> list[str]:
    return [f'"{_escaped(str(key))}" = {_toml(value, f"{within}{key}")}' for key, value in table.items()]


def _toml(value: object, key: str) -> str:
    """A change holds one inline value, which no TOML library writes by itself."""
    match _plain(value):
        case Mapping() as table:
            return "{" + ", ".join(_pairs(table, f"{key}.")) + "}"
        case bool() as flag:
            return json.dumps(flag)
        case str() as text if "\n" in text:
            # Its lines stay lines, so that a mistake in a rule is shown in its own.
            return '"""\n' + "\n".join(map(_escaped, text.split("\n"))) + '"""'
        case str() as text:
            return f'"{_escaped(text)}"'
        case int() as whole if abs(whole) < 2**63:
            return str(int(whole))
        case int() | float() as number:
            return repr(float(number))
        case list() | tuple() as items:
            return "[" + ", ".join(_toml(item, key) for item in items) + "]"
    raise InputError(f"{key}: a setting cannot be {value!r}")


def changes_of(seed: int | None, settings: Mapping[str, Any] | None) -> list[str]:
    """As `--set` and `--seed` take them. A string is read as if it were typed there."""
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"set must be a dict such as {{'resources.spawn_rate': 5}}, not {settings!r}")
    changes = []
    for key, given in [*(settings or {}).items(), *([] if seed is None else [("seed", seed)])]:
        values: Sequence[object] = given if str(key).endswith("[+]") and isinstance(given, list) else [given]
        changes += [f"{key}={it if isinstance(it, str) else _toml(it, key)}" for it in values]
    return changes


def read(source: Source, changes: list[str]) -> Scenario:
    if isinstance(source, Mapping):
        return Scenario.parse("\n".join(_pairs(source)), changes)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a scenario is a built-in's name, a path or a dict, not {source!r}")
    if os.fspath(source).lower().endswith(".loam"):
        raise InputError(f"{os.fspath(source)} is a checkpoint; open it with World.load")
    return Scenario.load(os.fspath(source), changes)
