import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.redis_config import redis_config_lines, redis_config_problems


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (True, "yes"),
        (False, "no"),
        ("true", "yes"),
        ("100mb", "100mb"),
        (3600, "3600"),
        (1e9, "1000000000"),
        (99.9, "99.9"),
        ("3600 1 300 100", "3600 1 300 100"),
        ("", ""),
        ('""', ""),
    ],
)
def test_values_work_as_people_type_them(value, written):
    assert redis_config_lines({"setting": value}) == [f'setting "{written}"']


@given(st.text() | st.text('"\\\n\r #a'))
def test_any_text_is_refused_or_stays_one_argument_of_its_own_setting(text):
    config = {"setting": f"<{text}"}
    if redis_config_problems(config):
        assert not text.isprintable()
        return
    (line,) = redis_config_lines(config)
    quoted = re.fullmatch(rb'setting "((?:[^"\\\n]|\\x[0-9a-f]{2})*)"', line.encode("ascii"))
    assert re.sub(rb"\\x(..)", lambda code: bytes([int(code[1], 16)]), quoted[1]).decode() == config["setting"]


@pytest.mark.parametrize(
    "config",
    [
        {"requirepass": "hunter2"},
        {"PORT": 1},
        {"cluster-announce-ip": "10.0.0.1"},
        {"include": "/etc/other.conf"},
        {"port 1\nmaxmemory": "1mb"},
        {"maxmemory\n": "1mb"},
        {"maxmemory": "1mb\nrequirepass hunter2"},
        {"save": [3600, 1]},
    ],
)
def test_a_refusal_names_the_field_and_never_repeats_the_value(config):
    (problem,) = redis_config_problems(config)
    assert problem.startswith(f"spec.config[{next(iter(config))!r}]")
    assert "hunter2" not in problem
    with pytest.raises(ValueError, match=r"spec\.config"):
        redis_config_lines(config)
