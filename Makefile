# ast-grep-py has no wheel for 3.15 yet, so .python-version names 3.14.
PYTHON ?= $(or $(shell command -v python$(shell cat .python-version)),python3)
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bench docs constraints

demo: $(READY)
	$(BIN)/pice demo

test: $(READY)
	$(BIN)/pytest -q -n auto $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m tests.benchmarks $(ARGS)

docs: $(READY)
	for reference in cli config key; do $(BIN)/python -m tests.manual.$${reference}_reference || exit; done

# Pins whatever is installed. To upgrade, empty constraints.txt and remove .venv first.
constraints: $(READY)
	$(BIN)/pip freeze --all --exclude-editable --exclude pip > constraints.txt

$(READY): pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@
