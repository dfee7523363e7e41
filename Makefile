PYTHON ?= python3
BIN := .venv/bin
# compat mode puts the checkout on the path, so the symlinks in newsd/ do the mapping.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	--constraint requirements.lock --config-settings editable_mode=compat --editable

.PHONY: run demo test lint bench lock

run: .venv/.run
	$(BIN)/newsd run

demo: .venv/.run
	$(BIN)/newsd demo

# Four workers even on two cores, as many tests wait. Each process they start reuses the bytecode.
test: .venv/.test
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n 4 --dist worksteal

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.peers
	$(BIN)/python -m benchmarks.speed

lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "newsd needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing newsd into .venv (about a minute, once)"
	@$(INSTALL) . && touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing newsd and its $* tools into .venv"
	@$(INSTALL) '.[$*]' && touch $@ .venv/.run

# The peers' libraries stay apart from newsd's.
.venv/.peers: benchmarks/speed/peers.txt .venv/.run
	@$(BIN)/python -m pip install --quiet --upgrade --target .venv/peers --requirement $< && touch $@
