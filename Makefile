PYTHON ?= $(shell command -v python3.15 || echo python3)
BIN := .venv/bin
STUDY ?= runs/model-cards
IS_CURRENT := -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null

.PHONY: run test test-installs lint install environment pins model-cards

run: install
	$(BIN)/lshape study training/demo.yaml --out runs/demo-study --no-report
	$(BIN)/lshape inflect runs/demo-study/runs/copy/10L_90NL_1_1 1SG.IND=pongo 2SG.IND=pones
	$(BIN)/lshape report runs/demo-study

model-cards: install
	$(BIN)/lshape study training/model_cards.yaml --out $(STUDY) --no-report
	$(BIN)/lshape cards $(STUDY) --out model_cards --overwrite

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

test-installs: install
	$(BIN)/pytest -q -rsP -m installs

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt | environment
	@echo "Installing the libraries into .venv. The first time, this downloads about 3 GB on Linux and takes a few minutes."
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --python .venv --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	touch $@

pins: install
	$(BIN)/uv pip compile pyproject.toml --extra dev --upgrade --universal --no-header --no-annotate -o constraints.txt

# Decided before any rule runs, so that a .venv that is rebuilt is also filled again.
ifneq ($(shell $(BIN)/python $(IS_CURRENT) && echo current),current)
.PHONY: .venv/installed
environment:
	@$(PYTHON) $(IS_CURRENT) || { \
	    echo "lshape-hf needs Python 3.15, but $(PYTHON) is $$($(PYTHON) --version 2>&1)."; \
	    echo "Install it from python.org, or name it: make PYTHON=/path/to/python3.15"; exit 1; }
	@test ! -e .venv || echo "Rebuilding .venv, which is not of Python 3.15."
	$(PYTHON) -m venv --clear .venv
endif
