"""Sends each event's full data in the output stream, not in a file.

Why: ansible-runner's callback writes every event to a file of its own, and puts only its id in the stream. Creating,
renaming, reading and deleting three files for each task costs more than most tasks do.

Guard: ansible-runner has always read an event's data from the stream first, and accepts a missing file.
"""

import base64
import json
import sys
from typing import Any

from ansible.plugins import loader


def install() -> None:
    callback: Any = sys.modules[loader.callback_loader.get("awx_display", class_only=True).__module__]

    def dump_begin(events: Any, stream: Any) -> None:
        text = json.dumps(events.get_begin_dict(), cls=callback.AnsibleJSONEncoderLocal)
        data = base64.b64encode(text.encode()).decode()
        with events.display_lock:
            stream.write(f"\x1b[K{data}\x1b[{len(data)}D\x1b[K")

    def start(plugin: Any) -> None:
        context.dump_begin, context.dump_end = dump_begin, dump_end
        create(plugin)

    # Stock Ansible emits no events until the callback is instantiated. The server imports it much earlier, so events
    # stay off until then.
    context, create = callback.EventContext, callback.CallbackModule.__init__
    dump_end = context.dump_end
    context.dump_begin = context.dump_end = lambda *_: None
    callback.CallbackModule.__init__ = start
