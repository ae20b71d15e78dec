PYTHON ?= python3
CONDA ?= micromamba
VENV := .venv
INSTALLED := $(VENV)/.installed
CHAT_MODEL := HuggingFaceTB/SmolLM2-135M-Instruct
PYTEST := $(VENV)/bin/pytest --numprocesses auto --maxprocesses 4 --maxschedchunk 1

# DVC stages take `python` from PATH. Recipes still name $(VENV)/bin, since older makes ignore this line.
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
export DVC_NO_ANALYTICS := 1
export MLFLOW_DISABLE_TELEMETRY := true
export MLFLOW_MODEL_CATALOG_URI :=

.PHONY: run test test-pipeline test-services lint bench starter ui lock

# Sentences come early: the starter's before any training, and the corpus's own before the studies.
# The examples are for the default corpus and base. Others may lack their words, which is no failure.
run: $(INSTALLED)
	-$(VENV)/bin/wordpin generate --model builtin:starter --word repair -n 3
	$(VENV)/bin/dvc repro bundle
	-$(VENV)/bin/wordpin generate --word music@3
	-$(VENV)/bin/wordpin generate --word "special effects" --length 8-12 --label sentiment=negative -n 3
	$(VENV)/bin/dvc repro
	$(VENV)/bin/wordpin report

test: $(INSTALLED)
	$(PYTEST)

# The tests that build every stage of a project, and those of the real critic and starter, whose models this downloads.
test-pipeline: $(INSTALLED)
	WORDPIN_TEST_ENCODER="$$($(VENV)/bin/python -c 'from wordpin.inference.critic.files import find_encoder; print(find_encoder().folder)')" \
	WORDPIN_TEST_BASE="$$($(VENV)/bin/python -c 'from wordpin.inference.hub.files import find_model; from wordpin.starter.files import BASE; print(find_model(BASE).folder)')" \
		$(PYTEST) -m slow --ignore tests/services

# Two workers against PostgreSQL and an S3 server, and the endpoint writer against llama.cpp, all from conda-forge.
# And MLflow's server, in an environment of its own.
test-services: $(INSTALLED) .services/bin/llama-server .services/serving/requirements.txt
	$(INSTALL) ".[dev,services]"
	WORDPIN_TEST_CHAT_MODEL="$$($(VENV)/bin/python -c 'from wordpin.inference.hub.files import find_model; print(find_model("$(CHAT_MODEL)").folder)')" \
		$(VENV)/bin/pytest -m slow tests/services

.services/bin/llama-server:
	@command -v $(CONDA) >/dev/null || { echo "This needs micromamba, or another with CONDA=conda." >&2; exit 2; }
	$(CONDA) create --quiet --yes --prefix $(CURDIR)/.services --override-channels --channel conda-forge \
		postgresql seaweedfs "llama.cpp>=9222=cpu*"

# Only what a logged model says that it needs.
.services/serving/requirements.txt: $(INSTALLED) requirements-serve.txt | .services/bin/llama-server
	$(VENV)/bin/uv venv --quiet --clear --python $(VENV)/bin/python $(@D)
	$(VENV)/bin/python -c 'from wordpin.pipeline.tracking.registry import serving_requirements as r; print(*r(), sep="\n")' > $@.new
	$(UV_INSTALL) --python $(@D)/bin/python --requirements $@.new
	mv $@.new $@

lint: $(INSTALLED)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/lint-imports
	$(VENV)/bin/mypy

# The last two need the model of `make run`. The first of them downloads its baseline from Hugging Face.
bench: $(INSTALLED)
	$(VENV)/bin/python benchmarks/convergence.py
	$(VENV)/bin/python benchmarks/train.py
	$(VENV)/bin/python benchmarks/gibbs.py
	$(VENV)/bin/python benchmarks/corpus.py
	$(VENV)/bin/python benchmarks/generate.py
	$(VENV)/bin/python benchmarks/serve.py data/movies/generator

# Tunes the starter again if its text or settings have changed, and copies it into the package.
starter: $(INSTALLED)
	cd starter && ../$(VENV)/bin/dvc repro
	cp -f starter/data/drafts/* src/wordpin/starter/model/

ui: $(INSTALLED)
	$(VENV)/bin/mlflow server --host 127.0.0.1 --backend-store-uri sqlite:///mlflow.db

# Keeps the versions already locked; `make lock UPGRADE="-P torch"` moves one.
lock: $(VENV)/bin/uv
	$(VENV)/bin/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		--all-extras $(UPGRADE) pyproject.toml -o constraints.txt

$(VENV)/bin/uv:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("wordpin needs Python 3.11 to 3.14: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet uv==0.13.15

# uv does not read pip's settings, so pass on the two that say where packages come from.
UV_INSTALL = $(VENV)/bin/uv pip install --quiet \
	$(foreach place,$(PIP_FIND_LINKS),--find-links "$(place)") \
	$(if $(PIP_INDEX_URL),--default-index "$$PIP_INDEX_URL") \
	--constraints constraints.txt
INSTALL = $(UV_INSTALL) --python $(VENV)/bin/python --compile-bytecode --editable

$(INSTALLED): pyproject.toml constraints.txt | $(VENV)/bin/uv
	$(INSTALL) ".[dev]"
	@touch $@
