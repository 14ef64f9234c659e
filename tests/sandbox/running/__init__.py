"""Tests that share one running sandbox. A package, so that it goes down when they are done."""
