"""What `import trajkit` loads, and the rules on imports that import-linter cannot express."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import trajkit as tk

PACKAGE = Path(tk.__file__).parent


def imports():
    """The file, and the dotted name, of each import from trajkit."""
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = ((start + alias.name).split(".") for alias in node.names)
                yield from ((file.relative_to(PACKAGE), name) for name in names if name[0] == "trajkit")


def test_no_module_imports_a_private_name():
    assert [(file, name) for file, name in imports() if name[-1].startswith("_") and name[1:] != ["_core"]] == []


def test_only_the_commands_import_the_public_names():
    """import-linter cannot see where a lazy name leads."""
    lazy = [["trajkit"], ["trajkit", "motion"]]
    lazy += [[*package.__name__.split("."), name] for package in (tk, tk.motion) for name in package.__all__]
    assert {file.parts[0] for file, name in imports() if name in lazy} == {"cli"}


def test_importing_the_package_loads_no_library():
    code = "import sys, trajkit.motion, trajkit.cli; print(sorted({'numpy', 'trajkit._core'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("package", [tk, tk.motion])
def test_each_listed_name_is_there_and_no_other(package):
    assert dir(package) == sorted(package.__all__)
    assert all(getattr(package, name).__name__.endswith(name) for name in package.__all__)
    assert "read" in package.__all__
    assert not hasattr(package, "reed")
