"""`rolecall drill`: takes a resource through a scenario again and again, with faults, and judges how each time ends."""
