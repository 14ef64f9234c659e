"""The settings of the scratch server that proves or restores a backup of a MySQLCluster."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.mysql.config import read_config, with_defaults
from ..plugin_utils.quantities import quantity
from .job_resources import MIB, server_resources

# These decide how a data folder is laid out, or what a dump's statements mean.
_SHARED = (
    "character_set_server",
    "collation_server",
    "innodb_file_per_table",
    "innodb_ft_enable_stopword",
    "innodb_ft_max_token_size",
    "innodb_ft_min_token_size",
    "innodb_page_size",
    "lower_case_table_names",
    "ngram_token_size",
    "partial_revokes",
    "restrict_fk_on_non_standard_key",
)


def mysql_scratch_options(spec: Object, defaults: Object) -> list[str]:
    """Returns the options of mysqld for a scratch server: the settings that it must share, and its buffer pool.

    Args:
        spec: The spec of a MySQLCluster.
        defaults: The settings that apply unless the spec has others.
    """
    spec = plain(spec)
    config = with_defaults(read_config(spec.get("config") or {})[0], plain(defaults))
    # A dump of an older server may have foreign keys that 8.4 would refuse to create, and does run.
    settings = {"restrict_fk_on_non_standard_key": "OFF"} | {name: config[name] for name in _SHARED if name in config}
    resources = server_resources(spec)
    memory = quantity((resources.get("requests", {}) | resources.get("limits", {})).get("memory", 0))
    settings["innodb_buffer_pool_size"] = f"{max(int(memory) // MIB // 2 - 128, 64) // 64 * 64}M"
    return [f"--loose-{name}={value}" for name, value in settings.items()]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"mysql_scratch_options": mysql_scratch_options}
