"""The one internal of kopf that we rely on. Run this before raising the bound on kopf's version."""

import inspect

from rolecall.kube import deep_json
from rolecall.loop import kopf_watch


def test_kopf_parses_watch_events_with_our_parser():
    api = kopf_watch.kopf_api
    assert api.json.loads is deep_json.loads and "json.loads(" in inspect.getsource(api.stream)
