PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo test lint venv

demo: venv  ## Start the sandbox and the operator, and build an App and a Redis Cluster
	@examples/demo.sh

test: lint  ## Linters, unit tests, molecule scenarios and end-to-end tests
	env -u ROLECALL_SANDBOX pytest

lint: venv
	ruff check
	ruff format --check
	mypy
	lint-imports --no-logo
	ansible-lint

venv: .venv/installed  ## Leaves .venv/bin/rolecall, with everything the tests need

.venv/installed: pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed: install it, or run make PYTHON=/its/path"; exit 1; }
	@echo "Installing into .venv; this takes a minute or two."
	@test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@.venv/bin/pip install --quiet --no-compile --constraint constraints.txt --editable '.[test]'
	@# So that plain ansible-playbook and ansible-doc find this checkout as the collection rolecall.ops.
	@collection=$$(echo .venv/lib/python3*/site-packages)/ansible_collections/rolecall/ops; mkdir -p $$collection; \
		for part in galaxy.yml meta playbooks plugins roles; do ln -sfn "$(CURDIR)/$$part" $$collection/$$part; done
	@touch $@
