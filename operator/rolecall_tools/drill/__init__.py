"""`rolecall drill`: runs a resource through a scenario many times, with injected faults, and checks each result.

Start at `runner`. It reads a `scenario`, does two clean runs, and derives the `cases` from them. `case_runner` runs one
case: it starts an `operator_under_test`, performs `user_actions` (with `drift_injection` and `restoring`), waits for
`convergence`, and runs the scenario's own `checks`. `fault_proxy` injects API errors, and kills runs between two writes
or, with the help of `gate`, between two tasks. Each case leaves a `record` with a `snapshot` of every stage. `oracles`
evaluates it against the clean runs, with `comparing` and `equal_values`, and `reporting` prints the result. `context`
holds what all cases share.
"""
