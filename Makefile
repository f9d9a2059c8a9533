PYTHON ?= python3
BIN := .venv/bin

.PHONY: install chat test lint wheel-test

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(PIP_FLAGS) -c constraints.txt -e '.[all,dev]'
	touch $@

chat: install
	@$(BIN)/walktalk chat

test: install
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The built wheel, away from the checkout, must find its sample, its weights and the page's files.
wheel-test: install
	set -e; bin="$$PWD/$(BIN)"; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	"$$bin/python" -m pip install --quiet --no-deps --target "$$work" .; cd "$$work"; \
	"$$bin/python" -c 'import os, walktalk; assert walktalk.__file__.startswith(os.getcwd()), walktalk.__file__'; \
	echo 'Who directed Ponyo?' | "$$bin/python" -m walktalk chat | grep 'directed by Hayao Miyazaki'; \
	for files in static swagger; do diff -r "$(CURDIR)/src/walktalk/server/$$files" walktalk/server/$$files; done
