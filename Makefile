PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --quiet --numprocesses auto --dist worksteal

.PHONY: setup demo test test-slow bench lock

setup: .venv/installed
	@$(BIN)/python -m compileall -q src

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "leaklab needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --compile --no-deps --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

demo: setup
	$(BIN)/leaklab demo

test: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(PYTEST)

test-slow: setup
	$(PYTEST) -m slow

bench: setup
	$(BIN)/python benchmarks/bench.py $(ARGS)
	$(if $(findstring --only,$(ARGS)),,$(BIN)/python benchmarks/marking.py --feedback)

# Needs uv. The lock holds names and versions only.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --fork-strategy fewest --extra dev \
		--no-header --no-annotate pyproject.toml --output-file requirements.lock
