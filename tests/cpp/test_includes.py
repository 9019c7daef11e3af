"""Which way the C++ sources may include each other."""

import re

import pytest

from manual import ROOT

SOURCES = ROOT / "cpp/src"
# What every part may use.
COMMON = r"core/.*|trajkit/(arrays|errors|execution|limits)\.hpp"


def includes_outside(allowed, files):
    found = [
        (str(file.relative_to(ROOT)), header)
        for file in files
        for header in re.findall(r'#include "(.*\.hpp)"', file.read_text())
    ]
    assert found
    return [(file, header) for file, header in found if not re.fullmatch(allowed, header)]


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("src/core", COMMON),
        ("src/routes", rf"{COMMON}|routes/.*|trajkit/\w+\.hpp"),
        ("src/motion", rf"{COMMON}|(trajkit/)?motion/.*"),
        ("include", r"trajkit/.*"),
    ],
)
def test_a_part_includes_only_itself_and_what_lies_below(folder, allowed):
    assert includes_outside(allowed, (ROOT / "cpp" / folder).rglob("*.[ch]pp")) == []


def test_kernels_include_no_portable_code():
    """The linker could hand the AVX copy of its inline functions to every caller."""
    kernels = [file for file in SOURCES.rglob("*.[ch]pp") if "kernels" in file.relative_to(SOURCES).parts]
    assert includes_outside(r"core/(kernel|simd)\.hpp|trajkit/metric\.hpp|.*/kernels/.*", kernels) == []
