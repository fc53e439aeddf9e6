PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint bench fuzz model

demo: $(VENV)/installed
	@$(BIN)/python -m crawler.demo

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: $(VENV)/installed
	$(BIN)/python -m pip install --quiet atheris
	$(BIN)/python -m tests.fuzz -max_total_time=300

# Its own environment, because every version in it is pinned.
model:
	$(PYTHON) -m venv .venv-training
	.venv-training/bin/python -m pip install --quiet --no-deps -r training/requirements.txt
	PYTHONPATH=middlewares:aliases .venv-training/bin/python -m training

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	@touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[$*]'
	@touch $@
