"""Runs the examples in the docstrings and the manual: Python, the commands of trajkit, and C++."""

import doctest
import gzip
import importlib
import re
import shlex
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

import consumer
import trajkit as tk
from commands import call
from manual import PAGES, ROOT, blocks, name_of
from two_workers import two_workers

PACKAGE = Path(tk.__file__).parent
MODULES = [
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
    for file in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in file.read_text()
]
SCHEDULER = "tcp://10.0.0.1:8786"


def commands_in(text):
    return [line for block in blocks(text, "sh") for line in block.splitlines() if line.startswith("trajkit ")]


@contextmanager
def text_of(page):
    """With a cluster of our own in place of the one that it names."""
    text = page.read_text()
    if SCHEDULER not in text:
        yield text
        return
    with two_workers() as cluster:
        yield text.replace(SCHEDULER, cluster.scheduler_address)


def arguments_of(line):
    words = []
    for word in shlex.split(line, comments=True)[1:]:
        words += sorted(Path().glob(word)) if "*" in word else [word]
    # The last value of an option counts, and these take a moment in place of an hour.
    return [*words, "--steps", 2, "--synthetic", 4] if words[:2] == ["motion", "train"] else words


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.usefixtures("users_folder")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page.read_text(), "python")], ids=name_of)
def test_python(page):
    with text_of(page) as text:
        examples = blocks(text, "python")
        assert all(block.startswith(">>> ") for block in examples)
        session = doctest.DocTestParser().get_doctest("".join(examples), {}, page.name, str(page), 0)
        assert doctest.DocTestRunner().run(session).failed == 0


@pytest.mark.usefixtures("users_folder")
@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page.read_text())], ids=name_of)
def test_commands(page):
    with text_of(page) as text:
        for line in commands_in(text):
            done = call(*arguments_of(line))
            assert done.returncode == 0, f"{line}\n{done.stderr}"


def test_the_tutorial_needs_only_its_file_and_shows_what_is_printed(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(example, tmp_path)
    text = (ROOT / "docs/tutorial.md").read_text()
    printed = [call(*arguments_of(line)).stdout for line in commands_in(text)]
    assert blocks(text, "text") == printed[1:2]
    assert gzip.decompress(example.read_bytes()).decode().startswith(*blocks(text, "csv"))
    named = re.findall(r"`((?:out|clusters|similar)/[\w.]+)`", text)
    assert named
    assert [name for name in named if not Path(name).exists()] == []


def test_cpp(cpp_package, tmp_path):
    text = (ROOT / "docs/how-to/cpp.md").read_text()
    body = "".join(blocks(text, "cpp"))
    headers = re.findall(r"#include .*\n", body) + [f"#include <{name}>\n" for name in ("cassert", "cmath", "utility")]
    assert body.count("assert(") >= 4
    (tmp_path / "main.cpp").write_text(f"{''.join(headers)}int main() {{\n{re.sub(r'#include .*', '', body)}}}\n")
    start = "cmake_minimum_required(VERSION 3.21)\nproject(my_tool CXX)\nadd_executable(my_tool main.cpp)\n"
    (tmp_path / "CMakeLists.txt").write_text(start + "".join(blocks(text, "cmake")))
    consumer.configure(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={cpp_package}")
    consumer.call("cmake", "--build", tmp_path / "build")
    consumer.call(tmp_path / "build/my_tool", cwd=tmp_path)
