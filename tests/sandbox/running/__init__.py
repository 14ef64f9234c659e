"""Tests that share one running sandbox. This is a package so that the sandbox can be a package-scoped fixture."""
