"""Spells out `**options` for `help`, editors that ask at run time, and the API reference."""

import inspect
from collections.abc import Callable, Collection
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def keywords(options: type, only: Collection[str] = (), **defaults: object) -> Callable[[Function], Function]:
    """Shows the fields of a `TypedDict`, or `only` some, as keyword arguments. Calls cost no more for it.

    `defaults` has those that are not None.
    """
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=defaults.get(name),
            annotation=getattr(kind, "__forward_arg__", kind),
        )
        for name, kind in options.__annotations__.items()
        if name in only or not only
    ]

    def spell_out(function: Function) -> Function:
        signature = inspect.signature(function)
        named = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        function.__signature__ = signature.replace(parameters=named + added)  # type: ignore[attr-defined]
        return function

    return spell_out
