import json

from rolecall.kube import deep_json


def test_json_of_any_depth_keeps_what_lies_beside_it():
    text = '{"deep":' + "[" * 50_000 + json.dumps('"]}') + "]" * 50_000 + ',"after":"[{"}'
    assert deep_json.loads(text)["after"] == "[{"
