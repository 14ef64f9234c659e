import re
import tarfile

import pytest

from rolecall.errors import UsageError
from rolecall.galaxy import image, requirements
from tests.support.collections import install, write


def listed(project, text, name="requirements.yml"):
    write(project, {name: text})
    return [f"{each.name} {each.version}".strip() for each in requirements.of(project).collections]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("---\n# none yet\n", []),
        ("collections:\nroles:", []),
        ("- src: some.role", []),
        (b"\xef\xbb\xbfcollections:\r\n- a.b\r\n- name: c.d\r\n  version: 2.10\r\n", ["a.b", "c.d 2.10"]),
        ("collections: [a.b]".encode("utf-16"), ["a.b"]),
        ("collections: ['a.b:>=1.0.0', {name: c.d, source: 'https://hub.example.com'}]", ["a.b >=1.0.0", "c.d"]),
        ("collections: [{name: 'https://example.com/x/a.b.git', type: git, version: main}]", ["a.b main"]),
        ("collections: ['git@example.com:x/a.b.git,v1.0.0']", ["a.b v1.0.0"]),
        ("collections: [{name: a.b, source: 'https://example.com/x.git', type: git}]", ["a.b"]),
        ("collections: ['https://example.com/a-b_c-1.2.3.tar.gz']", ["a.b_c 1.2.3"]),
    ],
)
def test_every_format_and_encoding_of_requirements_is_read(project, text, expected):
    assert listed(project, text, "requirements.yaml") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("community.general", ":1: write `collections:`"),
        ("collection:\n- a.b", ":1: ansible-galaxy knows only the keys"),
        ("collections:\n  name: a.b", ":2: write a list"),
        ("collections:\n- a.b\n- general", ":3: name a collection with its namespace"),
        ("collections:\n- version: 1.0.0", ":2: name a collection"),
        ("collections:\n- {name: a.b, version: latest}", ":2: write a version such as"),
        ("collections:\n- {name: a.b, type: svn}", ":2: write one of"),
        ("collections: []\n  - a.b", ":2: not valid YAML"),
        (b"# caf\xe9\ncollections: []", ": cannot be read; save it as UTF-8"),
    ],
)
def test_an_error_gives_the_line_and_the_fix(project, text, message):
    with pytest.raises(UsageError, match=re.escape(f"requirements.yml{message}")):
        listed(project, text)


def test_a_local_source_is_identified_by_its_metadata(project):
    write(
        project, {"many/one/galaxy.yml": "{namespace: a, name: b, version: 1.0.0, dependencies: {ansible.utils: '*'}}"}
    )
    with tarfile.open(project / "any.tar.gz", "w:gz") as archive:
        archive.add(install(project / "built", "c.d") / "MANIFEST.json", "MANIFEST.json")
    text = (
        "collections: [{source: ./many/one, type: dir}, {source: many, type: subdirs}, {name: any.tar.gz, type: file}]"
    )
    assert listed(project, text) == ["a.b 1.0.0", "a.b 1.0.0", "c.d 1.0.0"]
    assert "ansible.utils" not in image.hidden(project)


def test_a_repository_with_another_name_is_known_by_its_installed_copy(check, home):
    files = {
        "requirements.yml": "collections: ['git@example.com:x/tools.git']",
        "roles/thing/tasks/main.yml": "- a.b.act:",
    }
    assert "if it comes from git@example.com:x/tools.git, install that here" in check(files)[0]
    install(home, "a.b", repository="https://example.com/x/tools")
    install(home, "c.d")
    assert ["c.d.act" in each for each in check({"roles/thing/tasks/main.yml": "- a.b.act:\n- c.d.act:"})] == [True]


def test_roles_have_the_names_that_they_are_installed_under(project):
    text = "- a.b,1.0\n- {src: 'https://example.com/c.git'}\n- {src: x, name: d}\n- include: more.yml"
    write(project, {"requirements.yml": text, "more.yml": "- e"})
    assert requirements.of(project).roles == {"a.b", "c", "d", "e"}
