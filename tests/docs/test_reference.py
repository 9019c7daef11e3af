"""The API reference is made of signatures and the first lines of docstrings."""

import inspect
import runpy
from pathlib import Path

import pytest

import trajkit as tk
from files import drive, joined, quietly


def public_members():
    for package in (tk, tk.motion, tk.datasets, tk.plot):
        for name in package.__all__:
            member = getattr(package, name)
            if inspect.ismodule(member) or inspect.isbuiltin(member):
                continue
            yield name, member
            bases = [base for base in getattr(member, "__mro__", ()) if base.__module__.startswith("trajkit")]
            for key, value in (item for base in bases for item in vars(base).items()):
                # scikit-learn adds the setters.
                if (callable(value) or isinstance(value, property | classmethod)) and not key.startswith(("_", "set_")):
                    yield f"{name}.{key}", getattr(member, key)


def test_every_first_line_stands_alone():
    unfit = [name for name, member in public_members() if not (member.__doc__ or "").partition("\n")[0].endswith(".")]
    assert unfit == []


@pytest.mark.parametrize(
    ("function", "shown", "hidden"),
    [
        (tk.distance, {"either_direction", "window", "gap"}, set()),
        (tk.cluster, {"threads", "epsilon"}, set()),
        (tk.Index, {"client", "length_exponent"}, {"window"}),
        (tk.Index.query, {"either_direction"}, {"gap"}),
        (tk.Partitions, {"crs", "join_files"}, set()),
    ],
)
def test_signatures_spell_out_the_options_that_apply(function, shown, hidden):
    assert set(inspect.signature(function).parameters) & (shown | hidden | {"options"}) == shown


def test_the_defaults_that_read_shows_are_the_ones_it_has(tmp_path):
    """The log has a jump and a gap, so a wrong default for either would show."""
    log = joined(drive(), drive(start=9000, lat=41))
    log.loc[20, "lat"] += 1
    log.to_csv(path := tmp_path / "log.csv", index=False)
    shown = {name: each.default for name, each in inspect.signature(tk.read).parameters.items() if name != "path"}
    assert quietly(path, **shown).counts.tolist() == quietly(path).counts.tolist() == [59, 60]


def test_the_page_is_up_to_date():
    maker = runpy.run_path(str(Path(__file__).parents[2] / "docs/make_api.py"))
    assert maker["PAGE"].read_text() == maker["page"](), "run `make format`"
