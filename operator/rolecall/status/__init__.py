"""What the operator writes about a resource: conditions, Events and the run log."""
