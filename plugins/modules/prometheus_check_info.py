"""Check rule files and scrape jobs with promtool."""

from __future__ import annotations

DOCUMENTATION = r"""
module: prometheus_check_info
short_description: Check rule files and scrape jobs with promtool
description:
  - Runs promtool in a server's own pod, so that it has the server's version. Each file is checked on its own.
author: The rolecall maintainers
options:
  namespace: {description: The pod's namespace., type: str, required: true}
  pod: {description: A pod whose container C(server) is running., type: str, required: true}
  files: {description: "The files by name, each with its C(text) and C(is_rule).", type: dict, required: true}
"""

EXAMPLES = r"""
- name: Check rule files and scrape jobs with promtool
  rolecall.ops.prometheus_check_info:
    namespace: shop
    pod: main-prometheus-0
    files: {mine: {text: "groups: []", is_rule: true}}
"""

RETURN = r"""
errors:
  description: The error for each file, by name. It is empty if the file is valid.
  returned: success
  type: dict
"""

import re

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube.pod_network import execute

# The file goes in through standard input, because the API server logs the command.
SCRIPT = """
file=$(mktemp); trap 'rm -f "$file"' EXIT
head -c "$1" > "$file"; shift
promtool check "$@" "$file" 2>&1 && echo ACCEPTED || echo REFUSED
"""
COMMANDS = {True: ["rules", "--lint=none"], False: ["config", "--syntax-only", "--lint=none"]}


def error_in(output: str) -> str:
    """promtool's error message without the temporary file's name, or "" if it accepted the file."""
    if output.rstrip().endswith("ACCEPTED"):
        return ""
    if "FAILED" not in output:  # promtool itself failed, so the file may be valid
        raise OSError(f"promtool did not run: {output.strip()[-300:]}")
    details = output.partition("FAILED:")[2].rpartition("REFUSED")[0]
    return (
        " ".join(re.sub(r"(parsing YAML file )?/tmp/tmp\S*( \d+:\d+:)?", "", details).split())[:400]
        or "promtool refuses it"
    )


def main() -> None:
    text = {"type": "str", "required": True}
    module = AnsibleModule(
        {"namespace": text, "pod": text, "files": {"type": "dict", "required": True}}, supports_check_mode=True
    )
    namespace, pod, errors = module.params["namespace"], module.params["pod"], {}
    try:
        for name, file in module.params["files"].items():
            content = file["text"].encode()
            command = ["sh", "-c", SCRIPT, "sh", str(len(content)), *COMMANDS[file["is_rule"]]]
            errors[name] = error_in(execute(namespace, pod, "server", command, 30, content))
    except OSError as error:
        module.fail_json(msg=f"{pod}: {error}")
    module.exit_json(changed=False, errors=errors)


if __name__ == "__main__":
    main()
