"""Creates or changes a metric that the operator serves."""

import json
import os
import urllib.error
import urllib.request

from ansible.module_utils.basic import AnsibleModule

_FLAG, _NUMBER = {"type": "bool"}, {"type": "float"}
_KINDS = {
    "counter": {"increment": _FLAG, "add": _NUMBER},
    "gauge": dict.fromkeys(("increment", "decrement", "set_to_current_time"), _FLAG)
    | dict.fromkeys(("set", "add", "subtract"), _NUMBER),
    "histogram": {"observe": _NUMBER},
    "summary": {"observe": _NUMBER},
}


def main() -> None:
    named = {"name": {"required": True}, "description": {"required": True}}
    kinds = {kind: {"type": "dict", "options": options} for kind, options in _KINDS.items()}
    address = os.environ.get("ROLECALL_OSDK_METRIC_ADDRESS", "http://127.0.0.1:5050/metrics")
    module = AnsibleModule({"address": {"default": address}, **named, **kinds})
    body = json.dumps({name: module.params[name] for name in (*named, *kinds)}).encode()
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(module.params["address"], body, timeout=30).close()
    except urllib.error.HTTPError as error:
        module.fail_json(msg=error.read().decode(errors="replace"), status_code=error.code)
    except OSError as error:
        module.fail_json(msg=f"Cannot reach the operator's metrics endpoint at {module.params['address']}: {error}")
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
