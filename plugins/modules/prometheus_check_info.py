"""Have promtool judge rule files and scrape jobs."""

from __future__ import annotations

DOCUMENTATION = r"""
module: prometheus_check_info
short_description: Have promtool judge rule files and scrape jobs
description:
  - It runs in a server's own pod, so its verdict is that version's. Each file is judged alone.
author: The rolecall maintainers
options:
  namespace: {description: That of the pods., type: str, required: true}
  pod: {description: One whose container C(server) runs., type: str, required: true}
  files: {description: "By any name, each with its C(text) and C(is_rule).", type: dict, required: true}
"""

EXAMPLES = r"""
- name: Have promtool judge rule files and scrape jobs
  rolecall.ops.prometheus_check_info:
    namespace: shop
    pod: main-prometheus-0
    files: {mine: {text: "groups: []", is_rule: true}}
"""

RETURN = r"""
verdicts:
  description: By name, why each is refused, or an empty text.
  returned: success
  type: dict
"""

import re

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube.pod_network import execute

# On its input, and not in the command, which the API server logs.
SCRIPT = """
file=$(mktemp); trap 'rm -f "$file"' EXIT
head -c "$1" > "$file"; shift
promtool check "$@" "$file" 2>&1 && echo ACCEPTED || echo REFUSED
"""
COMMANDS = {True: ["rules", "--lint=none"], False: ["config", "--syntax-only", "--lint=none"]}


def verdict(output: str) -> str:
    if output.rstrip().endswith("ACCEPTED"):
        return ""
    if "FAILED" not in output:  # which is no word on the file
        raise OSError(f"promtool did not run: {output.strip()[-300:]}")
    said = output.partition("FAILED:")[2].rpartition("REFUSED")[0]
    return (
        " ".join(re.sub(r"(parsing YAML file )?/tmp/tmp\S*( \d+:\d+:)?", "", said).split())[:400]
        or "promtool refuses it"
    )


def main() -> None:
    text = {"type": "str", "required": True}
    module = AnsibleModule(
        {"namespace": text, "pod": text, "files": {"type": "dict", "required": True}}, supports_check_mode=True
    )
    namespace, pod, verdicts = module.params["namespace"], module.params["pod"], {}
    try:
        for name, file in module.params["files"].items():
            content = file["text"].encode()
            command = ["sh", "-c", SCRIPT, "sh", str(len(content)), *COMMANDS[file["is_rule"]]]
            verdicts[name] = verdict(execute(namespace, pod, "server", command, 30, content))
    except OSError as error:
        module.fail_json(msg=f"{pod}: {error}")
    module.exit_json(changed=False, verdicts=verdicts)


if __name__ == "__main__":
    main()
