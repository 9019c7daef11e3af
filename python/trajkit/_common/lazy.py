"""Names that are imported on first use.

A program then loads only the libraries that it needs, and the command line is ready for Ctrl-C before it loads any.
"""

from collections.abc import Callable
from importlib import import_module


def lazy_names(package: dict[str, object], names: dict[str, list[str]]) -> tuple[list[str], Callable[[str], object]]:
    """`__all__` and `__getattr__` for a package's globals, from the names in each module. Also sets its `__dir__`."""
    modules = {name: module for module, listed in names.items() for name in listed}

    def find(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        module = import_module(modules[name])
        # Importing a subpackage has bound it already.
        return package[name] if name in package else package.setdefault(name, getattr(module, name))

    package["__dir__"] = lambda: sorted(modules)
    return sorted(modules), find
