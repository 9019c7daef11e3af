# Each target sets up what it needs under .venv and build. It takes Python 3.11+ and a C++ compiler.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet
export PATH := $(CURDIR)/$(BIN):$(PATH)

CORE := pyproject.toml CMakeLists.txt $(shell find cpp third_party -type f)
CPP := $(shell find cpp tests benchmarks -name '*.cpp' -o -name '*.hpp')
PACKAGES := "$(CURDIR)"/.venv/lib/python*/site-packages
BIOME := npx --yes @biomejs/biome@2.6.12
WERROR ?= OFF
CONFIGURE = cmake -S . -G Ninja -DTRAJKIT_WERROR=$(WERROR) -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
	-DEigen3_DIR="$$(echo $(PACKAGES)/cmeel.prefix/share/eigen3/cmake)"
# clang-tidy ships no omp.h, so it reads the compiler's, less an attribute form that only GCC knows.
TIDY = clang-tidy --quiet --extra-arg=-idirafter$$($(CXX) -print-file-name=include) \
	'--extra-arg=-D__malloc__(release)=__malloc__'

.PHONY: demo test lint format bench bench-routes bench-search bench-files bench-study bench-motion clean

demo: .venv/core.stamp
	$(BIN)/trajkit cluster examples/harbour/voyages.csv.gz -o out

test: .venv/test.stamp
	$(CONFIGURE) -B build/tests -DTRAJKIT_TESTS=ON \
		-DTRAJKIT_LIBTORCH="$$(echo $(PACKAGES)/torch/lib/libtorch_cpu.*)"
	$(BIN)/cmake --build build/tests
	$(BIN)/ctest --test-dir build/tests --output-on-failure
	$(BIN)/pytest

# Needs Google Benchmark, since the benchmarks are checked too, and Node.js for the report's script.
lint: .venv/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIOME) ci
	@echo clang-format
	@$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(CONFIGURE) -B build/lint -DTRAJKIT_TESTS=ON -DTRAJKIT_BENCHMARKS=ON -DTRAJKIT_PYTHON=ON \
		-DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python" -Dpybind11_DIR="$$(pybind11-config --cmakedir)"
	$(BIN)/cmake --build build/lint --target trajkit_benchmarks
	@echo clang-tidy
	@printf '%s\n' $(filter %.cpp,$(CPP)) | xargs -n 1 -P "$$(getconf _NPROCESSORS_ONLN)" $(TIDY) -p build/lint

format: .venv/lint.stamp
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIOME) check --write
	@$(BIN)/clang-format -i $(CPP)

# Needs Google Benchmark, and the public data in the folder TRAJKIT_DATA; see docs/benchmarks.md.
bench: bench-routes bench-search bench-files bench-study bench-motion

bench-routes: .venv/bench.stamp
	$(CONFIGURE) -B build/bench -DTRAJKIT_BENCHMARKS=ON
	$(BIN)/cmake --build build/bench
	$(BIN)/python benchmarks/export_sets.py build/bench/sets
	build/bench/benchmarks/trajkit_benchmarks build/bench/sets/*.bin
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/classical.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/interrupts.py
	$(BIN)/python benchmarks/clusters.py

# Needs 10 GB of memory.
bench-search: .venv/bench.stamp
	$(BIN)/python benchmarks/search.py
	$(BIN)/python benchmarks/large_clusters.py
	$(BIN)/python benchmarks/workers.py

# The report is timed in Chromium, which must be on the PATH.
bench-files: .venv/test.stamp
	$(BIN)/python benchmarks/reading.py
	$(BIN)/python benchmarks/report.py

bench-study: .venv/core.stamp
	$(BIN)/python benchmarks/study.py

bench-motion: .venv/bench.stamp
	$(BIN)/python benchmarks/motion_accuracy.py
	$(BIN)/python benchmarks/motion_speed.py
	$(BIN)/python benchmarks/motion_gaps.py
	$(BIN)/python benchmarks/motion_capacity.py

clean:
	rm -rf .venv build

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/core.stamp: $(CORE) | .venv/bin/pip
	$(PIP) --editable . --config-settings=cmake.define.TRAJKIT_WERROR=$(WERROR)
	touch $@

# The packages of one dependency group in pyproject.toml.
.venv/%.stamp: .venv/core.stamp
	$(PIP) --upgrade 'pip>=25.1'
	$(PIP) --group $*
	touch $@
