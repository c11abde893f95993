# Each target makes its own virtual environment, and installs again when the sources change.
PYTHON ?= python3
PYTEST_ARGS ?=

# Folders are listed too, so that deleting a file counts as a change.
sources = $(shell find $(1) -name __pycache__ -prune -o ! -name '*.so' -print)
CORE := pyproject.toml CMakeLists.txt $(call sources,cpp)
PACKAGE := $(CORE) $(call sources,python)
CPP := $(filter %.cpp %.hpp,$(CORE) $(wildcard .ci/*))

BIN := .venv-test/bin

.PHONY: demo test lint format sanitize platforms clean

demo: .venv-demo/installed
	.venv-demo/bin/brisklda demo --out results/demo --force

test: lint
	$(BIN)/pytest $(PYTEST_ARGS)

lint: .venv-test/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@echo clang-format --dry-run && $(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/mypy

format: .venv-test/installed
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	@echo clang-format -i && $(BIN)/clang-format -i $(CPP)

# Python itself is not instrumented, so the run-time libraries are loaded ahead of it, and its own
# memory at exit is not taken for leaks. Tests marked `memory` measure or cap memory, which the
# sanitizer's shadow memory upsets. Needs GCC on Linux.
sanitize: .venv-sanitize/installed
	LD_PRELOAD="$$(g++ -print-file-name=libasan.so) $$(g++ -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 PYTHONMALLOC=malloc \
	.venv-sanitize/bin/pytest --capture=sys -m "not memory" \
		$(or $(PYTEST_ARGS),tests/sampler tests/model tests/storage tests/evaluation)

platforms:
	PYTHON=$(PYTHON) bash .ci/platforms $(CHECKS)

clean:
	rm -rf .venv-demo .venv-test .venv-sanitize build dist

.venv-demo/installed: $(PACKAGE)
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet .
	touch $@

# These two are editable, so a change to the Python code needs no install.
.venv-test/installed: $(CORE)
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --editable ".[test]"
	touch $@

.venv-sanitize/installed: $(CORE)
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	CXX=g++ SKBUILD_CMAKE_DEFINE=BRISKLDA_SANITIZE=ON SKBUILD_INSTALL_STRIP=false \
	$(@D)/bin/pip install --quiet --editable ".[test]"
	touch $@
