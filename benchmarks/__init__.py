"""`make bench`: the figures in docs/internals/performance.md."""
