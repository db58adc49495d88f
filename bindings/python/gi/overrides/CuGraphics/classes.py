# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the overridden classes have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self, TypeVar

from gi import overrides

_Class = TypeVar("_Class", bound=type)
_Function = TypeVar("_Function")


def override(cls: _Class) -> _Class:
    """Registers a class of a submodule. PyGObject takes the namespace from the module's name."""
    cls.__module__ = __package__
    overrides.override(cls)
    return cls


def implemented_by(function: Any) -> Callable[[_Function], _Function]:
    """Puts a function of the C helper in the place of a definition that only gives its types."""
    return lambda _: function


class Closable:
    """`with` and a repr, for a class that has close() and is_closed()."""

    __slots__ = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self: Any, *exception: object) -> None:
        self.close()

    def __repr__(self: Any) -> str:
        return describe(self, "closed" if self.is_closed() else self._describe())

    def _describe(self) -> str:
        return f"at {id(self):#x}"


def describe(instance: object, details: str) -> str:
    return f"<CuGraphics.{type(instance).__name__} {details}>"
