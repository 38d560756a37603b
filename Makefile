# make book DEVICE=cuda DATASET=ml-1m   passes these to the notebooks
# make book PAGES="03_bpr notation"     builds only those pages
# make simulated-gpu                    runs the training chapters on a simulated GPU
# make variations SEEDS="1 2"           runs the chapters at those seeds, and on a reader's files
# make course SEED=7 COURSE=~/class     varies the assignments, and writes them to that folder
# make address URL=https://github.com/OWNER/NAME   turns on the Colab and Binder buttons
# make book PYTHON=/opt/python3.13/bin/python      makes .venv with that interpreter
# make lower-bounds VERSIONS="torch==2.16.0"       tests these versions in place of their bounds

OLDEST_PYTHON := 3.12
PYTHONS := 3.14 3.13 $(OLDEST_PYTHON)
BIN := .venv/bin
INSTALLED := .venv/.installed
ON_EVERY_CORE := --numprocesses auto --maxprocesses 4
LOWER := _build/lower-bounds
BUILD_BOOK = $(BIN)/python -m tools.build_book $(PAGES) \
	$(if $(DEVICE),--device $(DEVICE)) $(if $(DATASET),--dataset $(DATASET)) \
	$(if $(FALLBACK_ADDRESS),--fallback-address "$(FALLBACK_ADDRESS)")
# Prints PYTHON, or else a command on the PATH, if it runs one of the versions given.
find_python = sh tools/find_python.sh "$(1)" \
	$(if $(PYTHON),"$(PYTHON)",python3 $(addprefix python,$(1)) python)

.PHONY: book pdf address course test browser-test simulated-gpu lower-bounds lab benchmark clean
.PHONY: venv lint unit-test variations

book: $(INSTALLED)
	$(strip $(BUILD_BOOK))

pdf: book
	$(strip $(BIN)/python -m tools.build_pdf $(PAGES))

address: $(INSTALLED)
	$(strip $(BIN)/python -m tools.address $(if $(URL),"$(URL)"))

course: $(INSTALLED)
	$(strip $(BIN)/python -m tools.build_course \
		$(if $(SEED),--seed $(SEED)) $(if $(COURSE),--out "$(COURSE)"))

test: lint unit-test book

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

unit-test: $(INSTALLED)
	$(BIN)/pytest $(ON_EVERY_CORE) --dist loadfile

browser-test: book
	$(BIN)/pytest -m browser $(ON_EVERY_CORE)

simulated-gpu: $(INSTALLED)
	$(strip $(BIN)/python -m tools.simulate_chapters $(PAGES))

variations: $(INSTALLED)
	$(strip $(BIN)/python -m tools.vary_chapters $(PAGES) $(if $(SEEDS),--seeds $(SEEDS)))

# Old packages have no wheels for a new Python. The environment and the runs start afresh, because
# a chapter's saved outputs do not record the versions that made them.
lower-bounds:
	@python=$$($(call find_python,$(OLDEST_PYTHON))) && \
		rm -rf $(LOWER) && $$python -m venv $(LOWER)/venv
	$(LOWER)/venv/bin/python -m tools.lower_bounds $(VERSIONS:%="%") > $(LOWER)/requirements.txt
	$(LOWER)/venv/bin/python -m pip install --requirement $(LOWER)/requirements.txt
	$(LOWER)/venv/bin/python -m pip install --no-deps --editable .
	$(LOWER)/venv/bin/python -m pytest
	$(strip $(LOWER)/venv/bin/python -m tools.build_book $(PAGES) --build-dir $(LOWER))

lab: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks

clean:
	rm -rf _build build dist .mypy_cache .pytest_cache .ruff_cache

venv:
	@if test -x $(BIN)/pip; then \
		sh tools/find_python.sh "$(PYTHONS)" $(BIN)/python > /dev/null || \
		{ echo "Delete .venv, and run make again." >&2; exit 1; }; \
	elif python=$$($(call find_python,$(PYTHONS))); then \
		echo "$$python -m venv .venv" && $$python -m venv .venv; \
	else \
		echo "Install one of them, or name its interpreter with make PYTHON=PATH." >&2; exit 1; \
	fi

$(INSTALLED): requirements.txt pyproject.toml | venv
	$(BIN)/python -m tools.install_gensim
	$(BIN)/python -m pip install --requirement requirements.txt
	$(BIN)/python -m pip install --no-deps --editable .
	touch $@
