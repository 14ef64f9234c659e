"""The logic of every command except `run`. The reconcile loop never imports this package.

`converge`, `planning`, `publishing` and `rbac` each implement one command, as does `drill/`. `inspection/` gathers the
data for `status`, `logs` and `catalog`, and `display/` formats it. `install/` is for `install` and `uninstall`,
`scaffold/` for `init` and `create api`, and `role_copies/` for `role`. The flags and help texts are in `rolecall.cli`.
"""
