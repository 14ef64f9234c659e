"""Detects the Linux distribution once, not in every run.

Why: gathering facts runs the script `lsb_release` twice, which costs more than most tasks do.

Guard: no other fact is kept. After an upgrade of the operating system, the operator must be restarted.
"""

from typing import Any

from ansible.module_utils import distro
from ansible.module_utils.facts.system.lsb import LSBFactCollector

from rolecall.engine.warm import cache


def install() -> None:
    ask = LSBFactCollector._lsb_release_bin

    def ask_once(collector: Any, lsb_path: str, module: Any) -> Any:
        if not (found := cache.get(key := ("lsb_release", lsb_path))):
            cache.put(key, found := ask(collector, lsb_path, module))
        return dict(found)

    LSBFactCollector._lsb_release_bin = ask_once
    distro.info(best=True)  # the library keeps what it has read
