PYTHON ?= python3
BIN := .venv/bin
INSTALL = -m pip install --quiet $(PIP_FLAGS) -c constraints.txt

.PHONY: install chat test lint wheel-test

install: .venv/.installed

# What answering needs, which has no torch.
.venv/.runtime: pyproject.toml constraints.txt
	@echo "Installing into .venv, which takes a minute or two"
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) -e .
	touch $@

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) -e '.[all,dev]'
	touch .venv/.runtime $@

chat: .venv/.runtime
	@$(BIN)/walktalk chat

test: install
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A plain install, in an environment of its own and away from the checkout, must answer with no torch in it,
# and find its sample, its weights and the page's files.
wheel-test:
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	$(PYTHON) -m venv "$$work"; "$$work/bin/python" $(INSTALL) .; cd "$$work"; \
	bin/python -c 'from importlib.util import find_spec; assert not find_spec("torch"), "torch is installed"'; \
	echo 'Who directed Ponyo?' | bin/walktalk chat | grep 'directed by Hayao Miyazaki'; \
	bin/walktalk ask "$(CURDIR)/tests/fixtures/format-2/model" 'Who directed Ponyo?' | grep 'Hayao Miyazaki'; \
	for files in static swagger; do \
		diff -r "$(CURDIR)/src/walktalk/server/$$files" lib/python*/site-packages/walktalk/server/$$files; \
	done
