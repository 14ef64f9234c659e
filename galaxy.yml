---
namespace: rolecall
name: ops
version: 0.1.0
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
  kubernetes.core: ">=6.0.0"
build_ignore:
  - .*
  - benchmarks
  - operator
  - tests
