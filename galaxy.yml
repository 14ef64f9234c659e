---
namespace: rolecall
name: ops
# Start of what `python -m scripts.crds` generates.
version: 0.1.0
# End of what it generates.
readme: README.md
authors:
  - The rolecall maintainers
description: Runbooks that operate applications and data stores on Kubernetes
license:
  - Apache-2.0
tags:
  - cloud
  - database
  - kubernetes
dependencies:
  community.mysql: ">=3.16.1,<4.0.0"
  kubernetes.core: ">=6.2.0,<7.0.0"
build_ignore:
  - .*
  - "*/__pycache__"
  - Makefile
  - benchmarks
  - constraints.txt
  - dist
  - mkdocs.yml
  - operator
  - pyproject.toml
  - scripts
  - tests
