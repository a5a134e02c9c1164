PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-fast lint book release benchmarks requirements

demo: .venv/installed
	$(BIN)/hatmatrix demo

test: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

test-fast: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup -m "not slow"

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

book release: .venv/installed
	$(BIN)/hatmatrix $@

benchmarks: .venv/installed
	$(BIN)/python -m benchmarks

.venv/installed: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

# Needs uv. The pins hold for every platform.
requirements:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.15 --upgrade \
		--no-header --no-annotate --quiet -o requirements.txt
