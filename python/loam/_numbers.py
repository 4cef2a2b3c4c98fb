"""Checks arguments, with errors that name them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loam._engine import InputError

Floats = NDArray[np.float64]


def reals(name: str, given: ArrayLike) -> NDArray[Any]:
    """In the type that they have."""
    try:
        array = np.asarray(given)
        # The first use of np.ma imports it, which takes as long as many ticks.
        if array.dtype.kind in "biuf" and not (hasattr(given, "mask") and np.ma.is_masked(given)):
            return array
    except ValueError as ragged:
        raise InputError(f"{name} must be numbers: {ragged}") from None
    raise InputError(f"{name} must be real numbers, not {given!r:.80}")


def floats(name: str, given: ArrayLike) -> Floats:
    return np.require(reals(name, given), np.float64, "A")


def finite(name: str, given: ArrayLike) -> Floats:
    array = floats(name, given)
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, and holds {array[~np.isfinite(array)].flat[0]}")
    return array


def column(name: str, given: ArrayLike, rows: int) -> Floats:
    """One number does for all rows."""
    array = floats(name, given)
    if array.ndim == 0:
        return np.broadcast_to(array, rows)
    if array.shape != (rows,):
        raise InputError(f"{name} must be one number or have the shape ({rows},), not {array.shape}")
    return array


def table(columns: dict[str, ArrayLike]) -> Floats:
    """A row for each column. The first that is a list gives their length."""
    arrays = {name: finite(name, given) for name, given in columns.items()}
    rows = next((len(it) for it in arrays.values() if it.ndim > 0), 1)
    return np.array([column(name, it, rows) for name, it in arrays.items()], order="C")


def vector(name: str, given: ArrayLike, length: int) -> list[float]:
    array = floats(name, given)
    if array.shape != (length,):
        raise InputError(f"{name} must be {length} numbers, not {given!r:.80}")
    return [float(it) for it in array]


def number(name: str, given: ArrayLike) -> float:
    array = floats(name, given)
    if array.ndim > 0:
        raise InputError(f"{name} must be one number, not a list")
    return float(array)


def whole(name: str, given: float, most: int = 10**15, least: int = 0) -> int:
    """As on the command line, 1e5 is whole."""
    value = float(given) if isinstance(given, int) and abs(given) < 10**100 else number(name, given)
    if not (least <= value <= most and value.is_integer()):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {given}")
    return int(value)


def ids(given: ArrayLike) -> NDArray[np.uint64]:
    array = np.atleast_1d(given)
    if array.ndim > 1 or (array.size > 0 and (array.dtype.kind not in "iu" or array.min() < 0)):
        raise InputError(f"ids must be a list of whole numbers, 0 or more, not {given!r:.80}")
    return array.astype(np.uint64, order="C")
