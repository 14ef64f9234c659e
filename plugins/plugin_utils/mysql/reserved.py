"""The server settings that spec.config may not name, and why."""

from __future__ import annotations

import re

# Each pattern is for a name in lower case, with underscores, and with `replica` and `source` for the older words.
_RESERVED = {
    "no acknowledged commit may be lost": """
        sync_(binlog|relay_log.*) rpl_semi_sync.* (super_)?read_only relay_log.* max_relay_log_size replica_start
        innodb_(flush_log_at_trx_commit|force_.*|doublewrite|log_checksums|fast_shutdown|read_only) tc_heuristic_recover
        binlog_(error_action|order_commits|gtid_simple_recovery) persist.*
    """,
    "every replica must have the same data as the primary": """
        replicate_.* binlog_(do_db|ignore_db|format) log_bin(_index|_basename)? log_replica_updates
        gtid_(mode|purged|next) enforce_gtid_consistency sql_log_bin sql_replica_skip_counter server_(id.*|uuid)
        init_replica group_replication.*
        replica_(skip_errors|exec_mode|type_conversions|preserve_commit_order|net_timeout) source_(info.*|retry_count)
        max_binlog_dump_events sporadic_binlog_dump_fail (abort|disconnect)_replica_event_count ndb.*
    """,
    "the operator must reach, watch and clone every server": """
        port bind_address socket admin_.* mysqlx.* networking name_resolve grant_tables offline_mode
        transaction_read_only init_file report_.* show_replica_auth_info (early_)?plugin.*
        clone(_ssl_.*|_valid_donor_list)? performance_schema innodb log_error(_services|_suppression_list)?
        thread_handling
    """,
    "spec.tls decides that": """
        ssl(_(ca|capath|cert|cipher|crl|crlpath|key|fips_mode))? tls_ciphersuites require_secure_transport
    """,
    "it would write passwords to a log": "log_raw",
    "the operator lays out the files": """
        (base|data|tmp|.*_tmp|.*_)dir .*_directory .*_dirs innodb_(directories|(temp_)?data_file_path) pid_file log_tc
        secure_file_priv chroot user symbolic_links defaults_.* no_defaults
    """,
    "there is no keyring": "keyring.* binlog_encryption default_table_encryption innodb_(redo|undo)_log_encrypt",
    "the buffer pool follows the memory limit, or innodb_buffer_pool_size": "innodb_dedicated_server",
    "it is a command, and not a setting": """
        help verbose version daemonize initialize.* upgrade validate_config print_defaults gdb debug.*
        innodb_buffer_pool_(dump_now|load_now|load_abort)
    """,
}
_PREFIXES = re.compile(r"^((loose|skip|disable|enable|maximum)_)*")


def why_reserved(name: str) -> str | None:
    """MySQL reads several prefixes, which all lead to the same setting."""
    bare = _PREFIXES.sub("", name)
    return next((why for why, names in _RESERVED.items() if re.fullmatch("|".join(names.split()), bare)), None)
