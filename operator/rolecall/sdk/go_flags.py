"""Flags as Go programs take them, and as Deployments for Operator SDK write them."""

from collections.abc import Sequence

_OLD_NAMES = {"--enable-leader-election": "--leader-elect", "--metrics-addr": "--metrics-bind-address"}
_SWITCHES = ("leader-elect", "metrics-secure", "metrics-require-rbac", "inject-owner-ref", "enable-http2", "zap-devel")
_PREFIXES = dict.fromkeys(("true", "t", "1"), "--") | dict.fromkeys(("false", "f", "0"), "--no-")


def translated(arguments: Sequence[str]) -> list[str]:
    if list(arguments[:1]) != ["run"]:
        return list(arguments)
    result = []
    for argument in arguments:
        name, equals, value = argument.partition("=")
        name = _OLD_NAMES.get(name, name)
        is_switch = name.startswith("--") and name[2:] in _SWITCHES and value.lower() in _PREFIXES
        result.append(_PREFIXES[value.lower()] + name[2:] if is_switch else name + equals + value)
    return result
