# Each target sets up what it needs under .venv and build. It takes Python 3.11+ and a C++ compiler.

PYTHON ?= python3
BIN := .venv/bin
# Most modules are never imported, so Python compiles the others when it first meets them, and keeps the result.
PIP := $(BIN)/pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(CURDIR)/$(BIN):$(PATH)

CORE := pyproject.toml CMakeLists.txt $(shell find cmake cpp models third_party -type f)
CPP := $(shell find cpp tests benchmarks examples -name '*.cpp' -o -name '*.hpp')
PACKAGES := "$(CURDIR)"/.venv/lib/python*/site-packages
BIOME := npx --yes @biomejs/biome@2.6.12
CORES := $(shell getconf _NPROCESSORS_ONLN)
WERROR ?= OFF
# Whether `make test` builds and tries the C++ benchmarks too, which takes Google Benchmark.
BENCHMARKS ?= OFF
FUZZ_SECONDS ?= 600
EIGEN = "$$(echo $(PACKAGES)/cmeel.prefix/share/eigen3/cmake)"
CONFIGURE = $(BIN)/cmake -G Ninja -DTRAJKIT_WERROR=$(WERROR) -DEigen3_DIR=$(EIGEN)
# clang-tidy ships no omp.h, so it reads the compiler's, less an attribute form that only GCC knows.
TIDY = clang-tidy --quiet --extra-arg=-idirafter$$($(CXX) -print-file-name=include) \
	'--extra-arg=-D__malloc__(release)=__malloc__'

.PHONY: demo test lint analyse format sanitize fuzz portability dist test-dist test-oldest clean
.PHONY: bench bench-cpp bench-routes bench-logs bench-search bench-files bench-study bench-motion bench-operations
.PHONY: bench-deviations bench-corridors

# Builds and runs the C++ tests in a folder of build/, with further options for CMake.
define test_cpp
	$(CONFIGURE) -B build/$(1) $(2)
	$(BIN)/cmake --build build/$(1) --parallel $(CORES)
	$(BIN)/ctest --test-dir build/$(1) --parallel $(CORES) --output-on-failure

endef

# Runs clang-tidy on all C++, with a folder of build/, options for CMake, and options for clang-tidy.
define tidy
	$(CONFIGURE) -B build/$(1) $(2) -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON \
		-DTRAJKIT_TESTS=ON -DTRAJKIT_FUZZERS=ON -DTRAJKIT_BENCHMARKS=ON -DTRAJKIT_PYTHON=ON \
		-DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python" -Dpybind11_DIR="$$(pybind11-config --cmakedir)"
	{ sed -n 's/^ *"file": \(".*"\).*/\1/p' build/$(1)/compile_commands.json; ls examples/cpp/*.cpp; } | sort -u | \
		xargs -n 1 -P $(CORES) $(TIDY) -p build/$(1) $(3)
endef

demo: .venv/core.stamp
	$(BIN)/trajkit routes examples/harbour/voyages.csv.gz -o out

# The C++ tests are added to the build that made the extension, so the core is compiled once.
test: .venv/test.stamp
	$(call test_cpp,core,-DTRAJKIT_TESTS=ON -DTRAJKIT_BENCHMARKS=$(BENCHMARKS) \
		-DTRAJKIT_LIBTORCH="$$(echo $(PACKAGES)/torch/lib/libtorch_cpu.*)")
	TRAJKIT_BUILD=build/core $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Needs Clang with its runtimes (Debian: clang, libclang-rt-dev, libomp-dev).
sanitize: .venv/cpp.stamp
	$(call test_cpp,sanitizers,--preset sanitizers)

# What it finds is left in build/fuzzers, and belongs in tests/cpp/forged_test.cpp.
fuzz: .venv/cpp.stamp
	$(call test_cpp,fuzzers,--preset fuzzers)
	cd build/fuzzers && for name in index routes weights; do mkdir -p $$name-corpus && \
		tests/cpp/fuzz_$$name -max_total_time=$(FUZZ_SECONDS) -max_len=400 -len_control=0 -timeout=20 $$name-corpus \
		|| exit 1; done

# Needs Clang as above, and Debian's g++-aarch64-linux-gnu and qemu-user.
portability: .venv/cpp.stamp
	$(foreach preset,clang no-openmp aarch64,$(call test_cpp,$(preset),--preset $(preset)))
	$(call test_cpp,tests,--preset no-avx)

# An sdist, and a wheel for this Python that is built from it and repaired.
dist: .venv/dist.stamp
	rm -rf dist build/dist
	$(BIN)/python -m build --outdir build/dist
	$(BIN)/auditwheel repair --strip --wheel-dir dist build/dist/*.whl
	mv build/dist/*.tar.gz dist

# Installs that wheel, and the last commit through git, in clean environments; and builds with add_subdirectory.
test-dist: dist .venv/test.stamp
	$(BIN)/pytest tests/dist

# The tests of reading and writing, with each dependency at the oldest version that pyproject.toml allows.
test-oldest:
	$(PYTHON) -m venv --clear build/oldest
	build/oldest/bin/python tests/oldest.py >build/oldest/constraints.txt
	build/oldest/bin/pip install --quiet --upgrade 'pip>=25.1'
	build/oldest/bin/pip install --quiet --constraint build/oldest/constraints.txt --group readers '.[video]'
	build/oldest/bin/pytest tests/io tests/motion/test_video.py

# Needs Google Benchmark, since the benchmarks are checked too, and Node.js for the report's script.
lint: .venv/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIOME) ci
	@echo clang-format
	@$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(call tidy,lint,-DCMAKE_UNITY_BUILD=ON,'--checks=-clang-analyzer-*')

# clang-tidy with its static analyzer, and a file at a time. It needs Google Benchmark too.
analyse: .venv/lint.stamp
	$(call tidy,analyse)

format: .venv/lint.stamp
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/python docs/make_api.py
	$(BIOME) check --write
	@$(BIN)/clang-format -i $(CPP)

# Needs Google Benchmark, and the public data in the folder TRAJKIT_DATA; see docs/reference/benchmarks.md.
bench: bench-cpp bench-routes bench-logs bench-deviations bench-corridors bench-search bench-files bench-study \
	bench-motion bench-operations

build/bench/bench_matrices: $(CORE) $(wildcard benchmarks/cpp/*) | .venv/cpp.stamp
	$(CONFIGURE) -B build/bench -DTRAJKIT_BENCHMARKS=ON
	$(BIN)/cmake --build build/bench --parallel $(CORES)

# On seeded data, so it needs no TRAJKIT_DATA.
bench-cpp: build/bench/bench_matrices
	for name in resampling matrices search inference; do build/bench/bench_$$name || exit 1; done

bench-routes: build/bench/bench_matrices .venv/bench.stamp
	$(BIN)/python benchmarks/export_sets.py build/bench/sets
	build/bench/bench_matrices build/bench/sets/*.tki
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/classical.py
	$(BIN)/python benchmarks/small_pairs.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/interrupts.py
	$(BIN)/python benchmarks/clusters.py

bench-logs: .venv/bench.stamp
	$(BIN)/python benchmarks/logs.py
	$(BIN)/python benchmarks/large_logs.py
	$(BIN)/python benchmarks/route_model.py

bench-deviations: .venv/bench.stamp
	$(BIN)/python benchmarks/deviations.py
	$(BIN)/python benchmarks/deviations.py --time

# Needs 11 GB of memory.
bench-search: .venv/bench.stamp
	$(BIN)/python benchmarks/search.py
	$(BIN)/python benchmarks/index_or_scan.py
	$(BIN)/python benchmarks/large_clusters.py
	$(BIN)/python benchmarks/workers.py

# The report is timed in Chromium, which must be on the PATH.
bench-files: .venv/test.stamp
	$(BIN)/python benchmarks/reading.py
	$(BIN)/python benchmarks/report.py

bench-corridors: .venv/bench.stamp
	$(BIN)/python benchmarks/corridors.py

bench-study: .venv/core.stamp
	$(BIN)/python benchmarks/study.py

bench-motion: .venv/bench.stamp
	$(BIN)/python benchmarks/motion_accuracy.py
	$(BIN)/python benchmarks/motion_speed.py
	$(BIN)/python benchmarks/motion_gaps.py
	$(BIN)/python benchmarks/motion_capacity.py
	$(BIN)/python benchmarks/motion_video.py

bench-operations: build/bench/bench_matrices .venv/bench.stamp
	$(BIN)/python benchmarks/entry_points.py build/bench/bench_operations

clean:
	rm -rf .venv build dist

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/core.stamp: $(CORE) .venv/cpp.stamp
	$(PIP) --editable . --no-build-isolation -C build-dir=build/core -C cmake.define.Eigen3_DIR=$(EIGEN) \
		$(addprefix -C cmake.define.TRAJKIT_,SHARED=ON INSTALL=ON WERROR=$(WERROR))
	touch $@

.venv/test.stamp .venv/lint.stamp .venv/bench.stamp: .venv/core.stamp

# The packages of one dependency group in pyproject.toml.
.venv/%.stamp: pyproject.toml | .venv/bin/pip
	$(PIP) --upgrade 'pip>=25.1'
	$(PIP) --group $*
	touch $@
