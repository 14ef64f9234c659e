"""`rolecall role check`: runs a store's runbook against a model of the store, with no cluster.

`content`, `tasks` and `references` read the role's YAML. `interpreter` does one run of it, with the help of
`expressions`, `filters`, `variables` and `outside`. `search` tries every short series of events, and `checking` puts
these together. None of them knows a store: each store has one file in `stores/`, which implements `model.Model`.
"""
