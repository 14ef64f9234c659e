"""Reads spec.config as people write it, and turns it into the settings of one version of MySQL."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from ...module_utils.mysql.settings import Settings, Value, as_lines
from .reserved import why_reserved

MIB = 2**20
POOL = "innodb_buffer_pool_size"
# These are fixed when the data folder is created. The first value of each is its default.
DATA_SETTINGS = {"lower_case_table_names": (0, 1), "innodb_page_size": (16384, 4096, 8192, 32768, 65536)}

_LONGEST = 16384  # The settings are in a pod's annotation and environment.
_NATIVE = "mysql_native_password"
_ALIASES = {
    "time_zone": "default_time_zone",
    "tx_isolation": "transaction_isolation",
    "default_authentication": "default_authentication_plugin",
}
_WORDS = dict.fromkeys(("on", "true", "yes"), "ON") | dict.fromkeys(("off", "false", "no"), "OFF")


def read_config(config: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """Returns the settings under their usual names, and a message for each key that is left out."""
    settings: Settings = {}
    problems = []
    for key, given in config.items():
        try:
            name, value = _read(key, given)
            if name in settings:
                raise ValueError(f"another key also sets {name}; remove one")
            settings[name] = value
        except ValueError as error:
            problems.append(f"spec.config.{key[:80] if key.isprintable() else repr(key[:80])}: {error}.")
    if len(as_lines(settings)) > _LONGEST:
        return {}, [*problems, f"spec.config: is longer than {_LONGEST} characters; shorten it."]
    return settings, problems


def _read(key: str, given: object) -> tuple[str, Value]:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,79}", key, re.ASCII):
        raise ValueError("is not the name of a setting; write only letters, digits, - and _")
    # With loose_, MySQL would ignore a mistake.
    name = re.sub(r"^(loose_)+", "", key.lower().replace("-", "_")).replace("slave", "replica")
    name = re.sub(r"master(?!_key)", "source", name)
    if why := why_reserved(name):
        raise ValueError(f"cannot be set, because {why}; remove it")
    value = _value(given)
    if (prefixed := re.match(r"(skip|disable|enable|maximum)_(.*)", name)) and name != "skip_show_database":
        if prefixed[1] == "maximum" or value not in ("ON", "", 1):
            raise ValueError(f"write {prefixed[2]} without a prefix, and give it a value")
        name, value = prefixed[2], "ON" if prefixed[1] == "enable" else "OFF"
    name = _ALIASES.get(name, name)
    if name == "lower_case_table_names":
        value = {"ON": 1, "OFF": 0}.get(str(value), value)
    if advice := _advice(name, value):
        raise ValueError(advice)
    return name, value


def _value(given: object) -> Value:
    if isinstance(given, bool):
        return "ON" if given else "OFF"
    if isinstance(given, list) and all(isinstance(each, str) for each in given):
        given = ",".join(given)
    if not isinstance(given, str | int | float):
        raise ValueError("write a string, a number or a boolean")
    if not (text := str(given)).isprintable():
        raise ValueError("write the value on one line, without control characters")
    if size := re.fullmatch(r"(\d{1,20}(?:\.\d{1,20})?) ?([KMGT])i?B?", text, re.IGNORECASE | re.ASCII):
        return int(Decimal(size[1]) * 1024 ** ("KMGT".index(size[2].upper()) + 1))
    if isinstance(given, float) or re.fullmatch(r"-?\d{1,20}(\.\d{1,20})?", text, re.ASCII):
        number = Decimal(text)
        return int(number) if number == int(number) else float(number)
    return _WORDS.get(text.lower(), text)


def _advice(name: str, value: Value) -> str | None:
    """What is wrong with a value that MySQL would accept."""
    text = str(value).lower()
    if name in DATA_SETTINGS and value not in DATA_SETTINGS[name]:
        return f"write one of {', '.join(map(str, sorted(DATA_SETTINGS[name])))}"
    if name == "default_storage_engine" and text != "innodb":
        return "must be InnoDB, because a clone copies no other tables"
    if name == "disabled_storage_engines" and "innodb" in text:
        return "must not name InnoDB"
    if name == "innodb_flush_method" and text in ("nosync", "littlesync", "2", "3"):
        return "must be a method that syncs, because no acknowledged commit may be lost"
    if name == "max_allowed_packet" and isinstance(value, int) and value < 2 * MIB:
        return "must be at least 2M, because a clone needs that"
    if name == "tls_version" and not re.fullmatch(r"tlsv1\.[23](,tlsv1\.[23])?", text):
        return "write TLSv1.2, TLSv1.3, or both with a comma between them"
    return None


def with_defaults(given: Settings, defaults: Settings) -> Settings:
    """A character set and a collation must match, so either one replaces the defaults of both."""
    if isinstance(collation := given.get("collation_server"), str):
        return defaults | {"character_set_server": collation.partition("_")[0]} | given
    if given.get("character_set_server") in (None, defaults.get("character_set_server")):
        return defaults | given
    return {name: value for name, value in defaults.items() if name != "collation_server"} | given


def buffer_pool(memory: int) -> int:
    """Leaves 384 MiB and 30% of the rest to the server. It is rounded down, because MySQL would round it up."""
    share = (memory - 384 * MIB) * 7 // 10
    unit = next((unit * MIB for unit in (1024, 128) if share >= unit * MIB), None)
    return share // unit * unit if unit else 64 * MIB


def for_version(settings: Settings, version: tuple[int, ...]) -> Settings:
    """Each series has its own way to let old clients log in. So one spec works before and after an upgrade."""
    settings = dict(settings)
    if version < (8, 4):
        settings.pop(_NATIVE, None)
    elif plugin := settings.pop("default_authentication_plugin", None):
        settings.setdefault("authentication_policy", f"*:{plugin},,")
    if version >= (9,):
        settings.pop(_NATIVE, None)
    elif version >= (8, 4) and _NATIVE in str(settings.get("authentication_policy")):
        settings[_NATIVE] = "ON"
    return settings


def allows_native_passwords(given: Settings, version: tuple[int, ...]) -> bool:
    return version < (8, 4) or for_version(given, version).get(_NATIVE) in ("ON", 1)


def conflicts(given: Settings, version: tuple[int, ...], limit: int, fixed: Mapping[str, Any] | None) -> Iterator[str]:
    """Yields what does not fit the version, the memory limit, or the settings that the data was created with."""
    for name, value in given.items():
        if version >= (9,) and (_NATIVE in str(value) or (name == _NATIVE and value in ("ON", 1))):
            yield (
                f"spec.config.{name}: MySQL 9 has no {_NATIVE}; move the accounts to caching_sha2_password and remove "
                "this key, or stay on 8.4."
            )
    if isinstance(pool := given.get(POOL), int) and limit and pool > limit - 256 * MIB:
        yield f"spec.config.{POOL}: leaves less than 256Mi of the memory limit; lower it, or raise the limit."
    for name, value in data_settings(given).items():
        if fixed is not None and value != fixed.get(name, value):
            yield (
                f"spec.config.{name}: the data was created with {fixed[name]}, which cannot change; set that value, "
                "or restore a backup into a new MySQLCluster."
            )


def data_settings(settings: Settings) -> Settings:
    return {name: settings.get(name, values[0]) for name, values in DATA_SETTINGS.items()}
