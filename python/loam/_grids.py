"""Fields and cells as whole arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loam import _numbers
from loam._engine import Engine, InputError, max_field_value


def shape_of(engine: Engine) -> tuple[int, int]:
    _, _, width, height = engine.outline()
    return int(height), int(width)


def _checked(name: str, given: ArrayLike, shape: tuple[int, int]) -> NDArray[Any]:
    array = _numbers.reals(name, given)
    if array.shape in (shape, ()):
        return array
    hint = "; it is indexed [y, x], so transpose yours" if array.shape == shape[::-1] else ""
    raise InputError(f"{name} must be one number or have the shape {shape}, not {array.shape}{hint}")


def _refuse_first(name: str, array: NDArray[Any], is_allowed: NDArray[np.bool_], rule: str) -> None:
    if not is_allowed.all():
        index = np.unravel_index(is_allowed.argmin(), array.shape)
        place = f"[{index[0]}, {index[1]}]" if index else ""
        raise InputError(f"{name}{place} cannot be {array[index]}: {rule}")


def set_cells(engine: Engine, given: ArrayLike) -> None:
    count = len(engine.materials())
    if count == 0:
        raise InputError("this world has no terrain")
    array = _checked("cells", given, shape_of(engine))
    is_index = (array >= 0) & (array < count)
    if array.dtype.kind == "f":
        is_index &= array == np.floor(array)
    _refuse_first("cells", array, is_index, f"an index into materials is whole, and from 0 to {count - 1}")
    engine.set_cells(np.broadcast_to(array, shape_of(engine)).astype(np.uint8, order="C"))


class Fields(Mapping[str, NDArray[np.float32]]):
    """A world's fields by name. Each is read as a copy, which is read-only, and is assigned as a whole."""

    __slots__ = ("_engine",)

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self:
            raise KeyError(self._lacks(name))
        array = self._engine.field(name).reshape(shape_of(self._engine))
        array.flags.writeable = False
        return array

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        if name not in self:
            raise InputError(self._lacks(name))
        height, width = shape_of(self._engine)
        array = _checked(name, values, (height, width))
        if array.dtype.kind == "f":
            most = np.float32(max_field_value)
            rule = f"a field holds numbers up to {most:.2g} in magnitude"
            _refuse_first(name, array, (array >= -most) & (array <= most), rule)
        if array.ndim == 0:
            self._engine.paint_field(name, 0, 0, width, height, float(array))
        else:
            # Always a copy, since another thread could spoil the caller's after it has been checked.
            self._engine.set_field(name, array.astype(np.float32, order="C"))

    def _lacks(self, name: object) -> str:
        return f"unknown field {name!r:.80}; this world has {', '.join(self) or 'none'}"

    def __contains__(self, name: object) -> bool:
        return name in self._engine.field_names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._engine.field_names())

    def __len__(self) -> int:
        return len(self._engine.field_names())

    def __repr__(self) -> str:
        return f"<loam.Fields: {', '.join(self) or 'none'}>"
