PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
NEW_PYTHON ?= $(shell for p in python3.13 $$HOME/.pyenv/versions/3.13*/bin/python; do \
	$$p -c '' 2>/dev/null && echo $$p && break; done)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Bytecode for all but the collections that nothing uses. Where Python may write none, every process would compile anew.
compile = $(1)/bin/python -m compileall -qq -j0 -x 'ansible_collections/(?!kubernetes)|ansible_test' $(1)/lib

.PHONY: demo test test-contract test-long drill test-cluster test-newest bench lint venv

demo: venv  ## Start the sandbox and the operator, build Redis and etcd, take a backup, and heal a lost member
	@examples/demo.sh

test: lint  ## Linters, unit tests, molecule scenarios and end-to-end tests
	env -u ROLECALL_SANDBOX pytest -m "not slow"

test-contract: venv  ## What every store must pass, for each kind: ARGS="-k redis" picks one
	env -u ROLECALL_SANDBOX pytest tests/contract/test_*.py $(ARGS)

test-long: venv  ## The contract, both stores under traffic, the other kinds, overlays, the tutorial and the image: over four hours
	env -u ROLECALL_SANDBOX pytest -rP -m slow tests/contract/test_*.py tests/e2e
	@$(if $(NEW_PYTHON),$(MAKE) test-newest,echo "Not run, for lack of Python 3.13: make test-newest")

drill: venv  ## Every drill of every bundled kind, then 30 minutes of random faults: see docs/internals/reliability.md
	env -u ROLECALL_SANDBOX pytest -s tests/campaign/test_*.py $(ARGS); failed=$$?; python -m tests.campaign.results; exit $$failed

test-cluster: venv  ## The bundled kinds on a cluster of yours with three nodes: CONTEXT=NAME IMAGE=REGISTRY/rolecall:TAG
	@test -n "$(CONTEXT)" -a -n "$(IMAGE)" || { echo "Name both: make test-cluster CONTEXT=NAME IMAGE=IMAGE"; exit 1; }
	TEST_CONTEXT="$(CONTEXT)" TEST_IMAGE="$(IMAGE)" TEST_DEPLOYED=1 pytest $(addprefix tests/e2e/test_,app.py etcd.py redis.py redis_input.py)

test-newest: .venv-newest/installed  ## The warm engine against stock Ansible, on the newest supported ansible-core
	env -u ROLECALL_SANDBOX .venv-newest/bin/pytest tests/engine/test_same_results.py tests/engine/test_sdk_*.py -k 'not bundled_roles'

bench: venv  ## About 35 minutes. ARGS="--peer PATH" adds an ansible-operator binary; ARGS=--help lists the rest
	python -m benchmarks $(ARGS)

lint: venv
	ruff check
	ruff format --check
	mypy
	lint-imports --no-logo
	ansible-lint

venv: .venv/installed  ## Leaves .venv/bin/rolecall, with everything the tests need

.venv/installed: pyproject.toml constraints.txt operator/rolecall/config/ansible_core.py
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed: install it, or run make PYTHON=/its/path"; exit 1; }
	@echo "Installing into .venv; this takes a minute or two."
	@test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@.venv/bin/pip install --quiet --no-compile --constraint constraints.txt --editable '.[test]'
	@.venv/bin/rolecall install-sdk-ansible >/dev/null
	@$(call compile,.venv)
	@# So that plain ansible-playbook and ansible-doc find this checkout as the collection rolecall.ops.
	@collection=$$(echo .venv/lib/python3*/site-packages)/ansible_collections/rolecall/ops; mkdir -p $$collection; \
		for part in galaxy.yml meta playbooks plugins roles; do ln -sfn "$(CURDIR)/$$part" $$collection/$$part; done
	@touch $@

.venv-newest/installed: pyproject.toml
	@test -n "$(NEW_PYTHON)" || { echo "Python 3.13 is needed: install it, or set NEW_PYTHON=/its/path"; exit 1; }
	$(NEW_PYTHON) -m venv .venv-newest
	.venv-newest/bin/pip install --quiet --no-compile --editable . 'ansible==15.*' 'ansible-core==2.22.*' pytest hypothesis
	.venv-newest/bin/rolecall install-sdk-ansible
	@$(call compile,.venv-newest)
	@touch $@
