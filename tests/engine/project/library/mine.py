"""A user's module that can exit, fail, print or change its process's state in every way that the tests compare."""

import os
import subprocess
import sys

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.greeting import greet

CALLS = []


def main():
    module = AnsibleModule({"do": {"default": ""}, "secret": {"no_log": True}}, supports_check_mode=True)
    do, secret = module.params["do"], module.params["secret"]
    CALLS.append(do)
    seen = {"calls": len(CALLS), "cwd": os.getcwd(), "umask": os.umask(0o022), "leak": os.environ.get("LEAK")}  # noqa: PTH109
    if do == "leak_state":
        os.chdir("/")
        os.umask(0o777)
        os.environ["LEAK"] = "leaked"
    if do == "warn":
        module.warn(f"careful with {secret}")
        module.deprecate("this will go", version="9.9", collection_name="my.things")
    if do == "print":
        print("not JSON")
    if do == "spawn":
        subprocess.run(["echo", "from a child"], stdout=sys.stderr, check=True)
        sys.exit(3)
    if do == "raise":
        raise ValueError("unexpected")
    if do == "exit":
        sys.exit("gave up")
    if do == "return":
        return
    if do == "fail":
        module.fail_json(msg=f"refused {secret}")
    module.exit_json(
        changed=do == "change",
        greeting=greet(),
        echo=secret,
        check=module.check_mode,
        pair=(1, 2),
        numbered={1: 2},
        **seen,
    )


if __name__ == "__main__":
    main()
