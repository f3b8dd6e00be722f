PYTHON ?= python3
BIN := .venv/bin
STUDY ?= runs/model-cards

.PHONY: run test test-installs lint install model-cards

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

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
