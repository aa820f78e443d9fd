PYTHON ?= python3
BIN := .venv/bin
NEWEST := 3.15
NEWEST_TESTS := tests/engine/rules tests/engine/records tests/engine/cli tests/protocol/test_codec.py \
	tests/server/table tests/server/tables tests/server/gateway tests/server/store/test_sqlite_file.py \
	tests/server/observe/test_writing.py tests/server/test_embedding.py tests/server/test_garbage.py \
	tests/server/test_flags.py tests/server/access/test_jwt_keys.py tests/loadtest/test_timings.py tests/portable

# The tests start hundreds of Python processes, and each would compile the project afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run play test test-slow newest lint bench greedy kills simulation autobahn cluster

run: $(BIN)/moguls  ## Start a server; ARGS="--port 9000" passes flags
	$(BIN)/moguls serve $(ARGS)

play: $(BIN)/moguls  ## Play against bots in the terminal
	$(BIN)/moguls play $(ARGS)

test: .venv/dev node_modules  ## Run all but the slow tests, in parallel; ARGS="tests/web" runs all in that path
	$(BIN)/pytest --fast --numprocesses logical --maxprocesses 8 --dist loadfile $(ARGS)

test-slow: .venv/dev node_modules  ## Run the slow tests, one at a time
	$(BIN)/pytest -m slow $(ARGS)

newest: .tools/python$(NEWEST)/dev  ## Run the core tests on the newest Python, which micromamba fetches
	$(<D)/bin/python -m pytest $(NEWEST_TESTS) $(ARGS)

lint: .venv/dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports
	npm run check

bench: .venv/dev  ## Measure against the peers, and rewrite docs/performance.md; ARGS=--quick only prints
	$(BIN)/python -m moguls.loadtest.bench $(ARGS)

greedy: .venv/dev  ## Measure what one greedy address costs; ARGS="sync all --seconds 20" chooses
	$(BIN)/python -m moguls.loadtest.bench.greedy $(ARGS)

kills: .venv/dev  ## Kill a server 500 times under play
	MOGULS_TEST_KILLS=500 $(BIN)/pytest --timeout 0 tests/loadtest/test_kills.py

simulation: .venv/dev  ## Simulate the server under faults from 10,000 seeds
	$(BIN)/python -m tests.simulation --seeds 10000 $(ARGS)

autobahn: .venv/dev  ## Install the Autobahn suite, and run it against our transport
	$(BIN)/python -m tests.autobahn

cluster: .venv/dev  ## Start PostgreSQL, two nodes and nginx
	$(BIN)/python deploy/cluster/run.py $(ARGS)

$(BIN)/moguls: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Moguls needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	@touch $@

.venv/dev: $(BIN)/moguls
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[dev]'
	@touch $@

# Only wheels for the first install, since a user may have no compiler.
.tools/python$(NEWEST)/dev: pyproject.toml
	micromamba create --quiet --yes --prefix $(CURDIR)/$(@D) --channel conda-forge python=$(NEWEST) pip
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --only-binary :all: -e .
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -e '.[dev]'
	@touch $@

node_modules: package-lock.json
	@if command -v npm >/dev/null; then npm ci --no-audit --no-fund && touch $@; \
	else echo "There is no npm here, so the JavaScript tests will be skipped."; fi
