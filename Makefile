PYTHON ?= python3
VENV := .venv
INSTALLED := $(VENV)/.installed

# DVC stages take `python` from PATH. Recipes still name $(VENV)/bin, since older makes ignore this line.
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
export DVC_NO_ANALYTICS := 1
export MLFLOW_DISABLE_TELEMETRY := true
export MLFLOW_MODEL_CATALOG_URI :=

.PHONY: run test lint bench ui lock

# The generator comes first, so that its sentences show before the studies start.
# The two examples are for the default corpus. Another may lack their words, which is no failure.
run: $(INSTALLED)
	$(VENV)/bin/dvc repro register
	-$(VENV)/bin/wordpin generate --word music@3
	-$(VENV)/bin/wordpin generate --word "special effects" --length 8-12 --label sentiment=negative -n 3
	$(VENV)/bin/dvc repro
	$(VENV)/bin/wordpin report

test: $(INSTALLED)
	$(VENV)/bin/pytest --numprocesses auto --maxprocesses 4 --maxschedchunk 1

lint: $(INSTALLED)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/lint-imports
	$(VENV)/bin/mypy

# The last needs the model of `make run`, and downloads its baseline from Hugging Face.
bench: $(INSTALLED)
	$(VENV)/bin/python benchmarks/train.py
	$(VENV)/bin/python benchmarks/gibbs.py
	$(VENV)/bin/python benchmarks/corpus.py
	$(VENV)/bin/python benchmarks/generate.py

ui: $(INSTALLED)
	$(VENV)/bin/mlflow server --host 127.0.0.1 --backend-store-uri sqlite:///mlflow.db

# Keeps the versions already locked; `make lock UPGRADE="-P torch"` moves one.
lock: $(VENV)/bin/uv
	$(VENV)/bin/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		--all-extras $(UPGRADE) pyproject.toml -o constraints.txt

$(VENV)/bin/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("wordpin needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet uv==0.13.15

# uv does not read pip's settings, so pass on the two that say where packages come from.
$(INSTALLED): pyproject.toml constraints.txt | $(VENV)/bin/uv
	$(VENV)/bin/uv pip install --quiet --python $(VENV)/bin/python --compile-bytecode \
		$(foreach place,$(PIP_FIND_LINKS),--find-links "$(place)") \
		$(if $(PIP_INDEX_URL),--default-index "$$PIP_INDEX_URL") \
		--constraints constraints.txt --editable ".[dev]"
	@touch $@
