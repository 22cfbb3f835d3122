PYTHON ?= python3
TESTS ?= -n auto
FOLDERS := facade native backends models benchmarks cli
SOURCES := pyproject.toml setup.py $(shell find building $(FOLDERS) -not -path '*__pycache__*' -type f)

.PHONY: run test test-lowest fuzz-coverage lint dev minizinc npm-minizinc chromium clean

run: .venv/installed minizinc
	.venv/bin/unanim compare queens n=8 --count

fuzz = .venv/bin/unanim fuzz --reproducers build

test: lint minizinc npm-minizinc chromium
	.venv/bin/pytest -n auto
	$(fuzz) --seed 0 --seconds 20 --backends native,cpsat
	$(fuzz) --seed 1 --seconds 15
	$(fuzz) --seed 2 --seconds 15 --backends native --models planted
	$(fuzz) --seed 3 --seconds 10 --backends auto,auto+eager=true --workers 2

# Coverage sees only uncompiled code.
fuzz-coverage: dev
	.venv-dev/bin/python -m tests.facade.harness.reach

install_lowest = .venv-lowest/bin/uv pip install --quiet --python .venv-lowest \
  --resolution lowest-direct --requirements pyproject.toml

# The tests on the oldest releases that pyproject.toml allows. The tools of `dev` ask for later
# releases of some of our libraries, so a second step takes those down again.
test-lowest: minizinc npm-minizinc chromium
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/pip install --quiet uv
	rm -rf build/lib.*
	$(install_lowest) --extra dev
	$(install_lowest) --extra cluster --extra plot --upgrade
	.venv-lowest/bin/pip install --quiet --no-deps --no-build-isolation $(if $(UNCOMPILED),--editable) .
	.venv-lowest/bin/pytest $(TESTS)

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/python setup.py stage
	.venv/bin/mypy build/stage/unanim building
	PYTHONPATH=build/stage .venv/bin/lint-imports --no-cache

# An uncompiled, editable install for quick work.
dev: minizinc
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --editable '.[dev]'

.venv/installed: $(SOURCES)
	@echo "Installing unanim into .venv; compiling takes a few minutes."
	$(PYTHON) -m venv .venv
	rm -rf build/lib.*
	.venv/bin/pip install --quiet '.[dev]'
	touch $@

# Installs Debian packages, quietly; it fails where it may not.
apt_install = { as_root=$$([ "$$(id -u)" = 0 ] || echo "sudo -n"); \
  $$as_root apt-get update -qq && \
  $$as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends $(1); } >/dev/null 2>&1

minizinc:
	@command -v minizinc >/dev/null || $(call apt_install,minizinc flatzinc) || \
	  echo "MiniZinc is missing, so only the other back ends will run. Install it with" \
	    "'sudo apt-get install minizinc flatzinc', or from https://www.minizinc.org/."

# The current MiniZinc compiler, as WebAssembly from its makers.
npm-minizinc:
	@{ command -v npm >/dev/null || $(call apt_install,npm); } && \
	  npm install --silent --no-save --ignore-scripts --prefix build/npm minizinc@latest || \
	  echo "The npm package minizinc could not be installed, so the tests on the current MiniZinc" \
	    "cannot run. They need Node.js and npm: 'sudo apt-get install npm'."

chromium:
	@command -v chromedriver >/dev/null || $(call apt_install,chromium chromium-driver) || \
	  echo "Chromium is missing, so the search viewer's tests cannot run. Install it with" \
	    "'sudo apt-get install chromium chromium-driver'."

clean:
	rm -rf .venv .venv-dev .venv-lowest build *.egg-info
