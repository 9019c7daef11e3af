"""Writes reference/api.md from the signatures and the first lines of the docstrings. `make format` runs it."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import trajkit as tk
from trajkit.io.read import ReadOptions
from trajkit.routes.measures.measure import Options

PAGE = Path(__file__).parent / "reference/api.md"
INTRODUCTION = """\
# API reference

`import trajkit as tk` gives all these names, and `help(tk.pdist)` describes one in full. `**measure` stands for
the options of the [route](measures.md#measures) and [classical](classical.md) measures, and `**reading` for those of
[reading](../how-to/reading.md).
"""
# A name that is in none of these goes under "The rest".
SECTIONS = {
    "Sets and files": "Trajectories Trajectory read info Info split Split write",
    "Finding routes": "find_routes Routes read_places",
    "Corridors": "find_corridors Corridors shared_parts",
    "Comparing": "suggest_step resample distance pdist cdist match Match",
    "Searching": "Index Passes Partitions",
    "Clustering": "cluster Clustering",
    "Classifying": "KNeighborsClassifier Classification Resampler accuracy best_match_accuracy",
}
MODULES = {"Motion": "motion", "Pictures": "plot", "Synthetic data": "datasets"}


def arguments(function: Any) -> str:
    if inspect.isbuiltin(function):
        return re.search(r"\(.*?\)", function.__doc__)[0]
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    names = {each.name for each in given}
    for label, mark, options in (("measure", "either_direction", Options), ("reading", "day_first", ReadOptions)):
        if mark in names:
            given = [each for each in given if each.name not in options.__annotations__]
            given.append(inspect.Parameter(label, inspect.Parameter.VAR_KEYWORD))
    text = str(inspect.Signature([each.replace(annotation=each.empty) for each in given]))
    return re.sub(r"<class '(?:numpy\.)?(\w+)'>", r"\1", text).replace("'", '"')


def row(name: str, thing: Any, more: str = "") -> str:
    # pybind11 starts a docstring with the signature.
    summary = inspect.getdoc(thing).split("\n\n")[inspect.isbuiltin(thing)].partition("\n")[0].replace("|", r"\|")
    return f"| `{name}` | {summary}{more} |"


def rows(name: str, thing: Any) -> Iterator[str]:
    if not inspect.isclass(thing):
        yield row(name + arguments(thing), thing)
        return
    bases = [base for base in reversed(thing.__mro__) if base.__module__.startswith("trajkit")]
    members = {key: member for base in bases for key, member in vars(base).items() if not key.startswith("_")}
    methods = {
        key: getattr(thing, key)
        for key, member in members.items()
        if (inspect.isfunction(member) or isinstance(member, classmethod)) and member.__module__.startswith("trajkit")
    }
    listed = re.findall(r"^    (\w[\w, ]*):", inspect.getdoc(thing).partition("Attributes:")[2], re.MULTILINE)
    attributes = [word for line in listed for word in line.split(", ")]
    attributes += [key for key, member in members.items() if isinstance(member, property)]
    more = " It has " + ", ".join(f"`{word}`" for word in attributes) + "." if attributes else ""
    # Results and members of a set are not made by their users.
    is_made = "Args:" in inspect.getdoc(thing) or hasattr(thing, "fit") or thing is tk.motion.Scene
    yield row(name + (arguments(thing) if is_made else ""), thing, more)
    for key, method in methods.items():
        yield row(f"{name.rpartition('.')[2]}.{key}{arguments(method)}", method)


def page() -> str:
    sections = {title: {name: getattr(tk, name) for name in names.split()} for title, names in SECTIONS.items()}
    for title, name in MODULES.items():
        module = getattr(tk, name)
        sections[title] = {
            f"{name}.{member}": getattr(module, member) for member in sorted(module.__all__, key=str.swapcase)
        }
    placed = {*MODULES.values(), *(name for members in sections.values() for name in members)}
    sections["The rest"] = {name: getattr(tk, name) for name in tk.__all__ if name not in placed}
    lines = [INTRODUCTION]
    for title, members in sections.items():
        lines += [f"## {title}\n", "| name | |", "|---|---|"]
        lines += [line for name, thing in members.items() for line in rows(name, thing)] + [""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
