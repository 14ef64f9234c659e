"""Ends the run, and requests the next one after `time`.

The module only validates `time`. The rolecall_requeue callback ends the run, and the operator reads the result.
"""

import re

from ansible.module_utils.basic import AnsibleModule


def main() -> None:
    module = AnsibleModule({"time": {"required": True}}, supports_check_mode=True)
    period = module.params["time"]
    if not re.fullmatch(r"(\d+(ms|[hms]))+|0", period):
        module.fail_json(msg=f"time: write hours, minutes and seconds as in 1h30m or 20s, not {period!r}")
    module.exit_json(changed=False, period=period)


if __name__ == "__main__":
    main()
