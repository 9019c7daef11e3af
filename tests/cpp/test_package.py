"""trajkit inside other CMake projects. tests/dist has the slow part, a whole build through add_subdirectory."""

import json
import platform
import shlex

import pytest

from consumer import assert_same_as_python, call, configure, printed_by
from manual import ROOT
from trajkit.motion.model import libtorch_path


@pytest.fixture(scope="module")
def tool(cpp_package, tmp_path_factory):
    """With no Eigen of its own, and for other instructions than the library, which changes how Eigen allocates."""
    build = tmp_path_factory.mktemp("tool")
    flags = "-march=native" if platform.machine() == "x86_64" else ""
    options = [f"-DCMAKE_PREFIX_PATH={cpp_package}", "-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON"]
    configure(ROOT / "examples/cpp", build, *options, f"-DCMAKE_CXX_FLAGS={flags}")
    call("cmake", "--build", build)
    return build / "my_tool"


def test_the_consumer_gives_what_python_does(tool):
    assert_same_as_python(printed_by(tool))


def test_the_consumer_gives_what_python_does_on_libtorch(tool):
    assert_same_as_python(printed_by(tool, libtorch_path()), "libtorch")


def test_the_package_names_neither_the_checkout_nor_where_it_was_installed(cpp_package):
    files = list(cpp_package.rglob("*.cmake"))
    assert len(files) == 4
    assert [file for file in files if str(ROOT) in file.read_text() or "/first" in file.read_text()] == []


def test_the_library_shows_only_its_own_names(cpp_package):
    names = call("nm", "-DC", "--defined-only", "--format=just-symbols", next(cpp_package.rglob("libtrajkit.so")))
    assert "trajkit::pdist(" in names
    assert [name for name in names.splitlines() if "trajkit::" not in name] == []


@pytest.mark.parametrize("way", ["add_subdirectory", "find_package"])
def test_the_caller_gets_no_flag_but_include_folders(way, cpp_package, eigen_option, tmp_path):
    source = f"-DTRAJKIT_SOURCE={ROOT}" if way == "add_subdirectory" else f"-DCMAKE_PREFIX_PATH={cpp_package}"
    configure(ROOT / "examples/cpp", tmp_path, source, eigen_option, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    words = shlex.split(next(entry["command"] for entry in commands if entry["file"].endswith("examples/cpp/main.cpp")))
    flags = [word for word in words if word.startswith("-") and not word.startswith(("-I", "-isystem", "-std="))]
    assert flags == ["-o", "-c"]
    # Its own Eigen, and none of trajkit's internal headers.
    assert [word for word in words if word.endswith(("third_party", "cpp/src"))] == []
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (tmp_path / "CMakeCache.txt").read_text()


@pytest.mark.parametrize("flag", ["-D_GLIBCXX_DEBUG", "-D_GLIBCXX_USE_CXX11_ABI=0"])
def test_a_caller_with_other_vectors_or_strings_does_not_link(flag, cpp_package, tmp_path):
    (tmp_path / "a.cpp").write_text("#include <trajkit/distance.hpp>\nvoid f(trajkit::Trajectories& t) { pdist(t); }")
    folders = [f"-I{cpp_package}/include", f"-I{cpp_package}/include/trajkit/third_party"]
    library = next(cpp_package.rglob("libtrajkit.so"))
    with pytest.raises(AssertionError, match=r"undefined .*trajkit::pdist.*Execution\[abi:"):
        call(
            "c++",
            "-std=c++17",
            flag,
            *folders,
            "-fPIC",
            "-shared",
            "-Wl,--no-undefined",
            "a.cpp",
            library,
            cwd=tmp_path,
        )
