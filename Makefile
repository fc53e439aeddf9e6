PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
LOWEST = .venv-lowest

.PHONY: demo kernels test test-lowest lint bench fuzz model

demo: $(VENV)/installed
	@$(BIN)/python -m crawler.demo

# Compiles those that are older than their source. One build serves every environment here.
kernels: $(VENV)/installed-dev
	$(BIN)/python hatch_build.py

test: kernels
	$(BIN)/python -m pytest

# The tests that crawl, on the lowest supported Scrapy, w3lib and lxml.
# The demo's test is left out, because it counts the pages that the newest Scrapy garbles.
test-lowest: $(LOWEST)/ready kernels
	$(LOWEST)/bin/python -m pytest tests/components tests/cli/test_crawl.py \
		tests/audit/test_recording.py::test_two_scrapy_redis_workers_record_the_totals_of_one_process \
		-k "not test_the_demo_shows"

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/installed-bench kernels
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: kernels
	$(BIN)/python -m pip install --quiet atheris
	$(BIN)/python -m tests.fuzz -max_total_time=300

# Its own environment, because every version in it is pinned.
model: kernels
	$(PYTHON) -m venv .venv-training
	.venv-training/bin/python -m pip install --quiet --no-deps -r training/requirements.txt
	PYTHONPATH=middlewares:aliases .venv-training/bin/python -m training

$(LOWEST)/ready: pyproject.toml .ci/lowest.txt
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check -c .ci/lowest.txt -e '.[dev]'
	@touch $@

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	@touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[$*]'
	@touch $@
