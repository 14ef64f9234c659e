PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
NEW_PYTHON ?= $(shell for p in python3.13 $$HOME/.pyenv/versions/3.13*/bin/python; do \
	$$p -c '' 2>/dev/null && echo $$p && break; done)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Compiles a venv to bytecode, except for the collections that we do not use. Without this, every process would compile
# its imports again on a machine that sets PYTHONDONTWRITEBYTECODE.
compile = $(1)/bin/python -m compileall -qq -j0 -x 'ansible_collections/(?!kubernetes|community/mysql)|ansible_test' $(1)/lib operator
# These targets start their own sandboxes, so they never touch the one that you work in.
# With bytecode, each worker need not compile the tests and plugins again.
PYTEST = env -u ROLECALL_SANDBOX -u PYTHONDONTWRITEBYTECODE pytest
# Each file stays on one worker, because the tests in a file may share a store and run in order.
BY_FILE = --dist loadfile --no-loadscope-reorder
CONTRACT_WORKERS ?= 4

.PHONY: demo check lint test-no-cluster test test-contract test-long drill test-cluster test-newest generate docs bench venv

demo: venv  ## Start the sandbox and the operator, build Redis and etcd, take a backup, and heal a lost member
	@examples/demo.sh

check: venv  ## The linters, and every test that needs no cluster
	@$(MAKE) --no-print-directory --jobs 2 --keep-going lint test-no-cluster

lint: venv
	ruff check
	ruff format --check
	mypy
	lint-imports --no-logo
	mkdocs build --strict
	ansible-lint

# Three workers for two cores, because the tests on local Redis servers spend much of their time waiting.
test-no-cluster: venv
	$(PYTEST) -q -m "not cluster and not slow" --numprocesses 3 $(BY_FILE)

# Each worker starts a sandbox of its own, so a test may change CRDs or stop nodes without disturbing the others.
test: check  ## What CI runs: `make check`, the cluster tests that are not marked slow, and most of `make test-contract`
	$(PYTEST) -m "cluster and not slow and not contract" --numprocesses 3 $(BY_FILE) --durations 20
	@TEST_ONE_KIND=1 $(MAKE) --no-print-directory test-contract ARGS="-m 'contract and not slow'"

# These tests wait much of the time and stay in their namespaces, so more workers than cores share one sandbox.
test-contract: venv  ## Every sample, and the tests that every store must pass, on a strict sandbox. ARGS="-k redis" picks one kind
	@export ROLECALL_SANDBOX=$$(mktemp -d); trap 'rolecall sandbox down' EXIT; trap 'exit 130' INT TERM; \
	rolecall sandbox up --strict && TEST_STRICT=1 TEST_DEPLOYED=1 env -u PYTHONDONTWRITEBYTECODE pytest -m contract \
		tests/strict/test_samples.py tests/contract --numprocesses $(CONTRACT_WORKERS) --dist loadgroup --durations 20 $(ARGS)

test-long: venv  ## The slow end-to-end tests: about four hours
	$(PYTEST) -rP -m slow tests/e2e tests/sandbox tests/strict
	@$(if $(NEW_PYTHON),$(MAKE) test-newest,echo "Skipped make test-newest, which needs Python 3.13.")

drill: venv  ## Every drill of every bundled kind, then 30 minutes of random faults: see docs/internals/reliability.md
	$(PYTEST) -s -m slow tests/campaign $(ARGS); failed=$$?; python -m tests.campaign.results; exit $$failed

test-cluster: venv  ## The bundled kinds on your own three-node cluster: CONTEXT=NAME IMAGE=REGISTRY/rolecall:TAG
	@test -n "$(CONTEXT)" -a -n "$(IMAGE)" || { echo "Usage: make test-cluster CONTEXT=NAME IMAGE=IMAGE"; exit 1; }
	TEST_CONTEXT="$(CONTEXT)" TEST_IMAGE="$(IMAGE)" TEST_DEPLOYED=1 pytest \
		$(addprefix tests/e2e/,app/test_app.py etcd/test_lifecycle.py redis/test_lifecycle.py redis/test_input.py)

test-newest: .venv-newest/installed  ## Compare the warm engine with stock Ansible on the newest supported ansible-core
	env -u ROLECALL_SANDBOX .venv-newest/bin/pytest tests/engine/test_same_results.py tests/engine/test_sdk_*.py -k 'not bundled_roles'

generate: venv  ## Update the generated CRDs, field reference and filter documentation
	python -m scripts.crds
	python -m scripts.filter_docs

docs: venv  ## Serve the manual at http://127.0.0.1:8000
	mkdocs serve

bench: venv  ## About 80 minutes. ARGS="--peer PATH" adds an ansible-operator binary; ARGS=--help lists the rest
	python -m benchmarks $(ARGS)

venv: .venv/installed  ## Install rolecall and everything the tests need into .venv

.venv/installed: pyproject.toml constraints.txt operator/rolecall/config/ansible_core.py
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed: install it, or run make PYTHON=/its/path"; exit 1; }
	@echo "Installing into .venv; this takes a minute or two."
	@test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@.venv/bin/pip install --quiet --no-compile --constraint constraints.txt --editable '.[test]'
	@.venv/bin/rolecall install-sdk-ansible >/dev/null
	@$(call compile,.venv)
	@# Link this checkout in as the collection rolecall.ops, so that plain ansible-playbook and ansible-doc find it.
	@collection=$$(echo .venv/lib/python3*/site-packages)/ansible_collections/rolecall/ops; mkdir -p $$collection; \
		for part in galaxy.yml meta playbooks plugins roles; do ln -sfn "$(CURDIR)/$$part" $$collection/$$part; done
	@touch $@

.venv-newest/installed: pyproject.toml
	@test -n "$(NEW_PYTHON)" || { echo "Python 3.13 is needed: install it, or set NEW_PYTHON=/its/path"; exit 1; }
	$(NEW_PYTHON) -m venv .venv-newest
	.venv-newest/bin/pip install --quiet --no-compile --editable . pytest hypothesis trustme
	@# Beyond the package's bounds, because only the engine is tested on it.
	.venv-newest/bin/pip install --quiet --no-compile --no-warn-conflicts 'ansible==15.*' 'ansible-core==2.22.*'
	.venv-newest/bin/rolecall install-sdk-ansible
	@$(call compile,.venv-newest)
	@touch $@
