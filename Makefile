PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test lint bench

demo: .venv/with-grader
	$(BIN)/grader demo

test: .venv/with-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/grader build --check

bench: .venv/with-test
	$(BIN)/python -m benchmarks

.venv/with-grader: pyproject.toml | .venv
	$(INSTALL) .
	touch $@

.venv/with-test .venv/with-lint: .venv/with-%: pyproject.toml | .venv
	$(INSTALL) '.[$*]'
	touch $@

.venv:
	$(PYTHON) -m venv .venv
