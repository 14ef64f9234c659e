"""One run of a role: the variables that go in, and the outcome that is read from its task results."""
