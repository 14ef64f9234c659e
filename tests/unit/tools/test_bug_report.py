"""What `rolecall report` takes into its archive, and what it masks there."""

import base64
import json
import tarfile
from urllib.parse import quote

import pytest

from rolecall.errors import UsageError
from rolecall.util.mask import MASK
from rolecall_tools.bug_report import archive
from rolecall_tools.bug_report.collecting import Collection, related

RESOURCE = {"kind": "Store", "metadata": {"name": "db", "namespace": "shop", "uid": "db"}}
PASSWORD = 'correct "horse" & battery'


def secret(name, **values):
    data = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data}


def masked_log(text, **collected):
    return archive.files(RESOURCE, Collection(logs={"log": text}, **collected))["log"]


def test_a_value_is_masked_in_every_file_and_spelling_even_if_the_spec_has_it():
    own = secret("db-auth", login=PASSWORD)
    own["metadata"]["annotations"] = {"a-tool/checksum": "horse-sum"}
    resource = RESOURCE | {"spec": {"note": PASSWORD, PASSWORD: 1}}
    spellings = [PASSWORD, json.dumps(PASSWORD), quote(PASSWORD, safe=""), own["data"]["login"]]
    found = Collection({"resource": resource, "secret": own}, {"log": "\n".join(spellings)}, [own], missing=[PASSWORD])
    files = archive.files(resource, found)
    assert not [path for path, text in files.items() if "horse" in text or own["data"]["login"] in text]
    assert f"login: '{MASK}'" in files["secret"]


def test_a_short_password_is_masked_as_a_word_and_a_common_word_of_another_secret_is_not():
    others = [secret("theirs", user="server", key="a-long-value-of-theirs")]
    text = masked_log(
        "abc in abcdef server a-long-value-of-theirs", secrets=[secret("a", password="abc")], other_secrets=others
    )
    assert text == f"{MASK} in abcdef server {MASK}"


@pytest.mark.parametrize(
    "line",
    [
        "dial redis://default:hun@ter2@db:6379 failed",
        ">>> 'masterauth \"hunter2\"'",
        "requirepass hunter2",
        '{"password":"with hunter2"}',
        "AWS_SECRET_ACCESS_KEY=hunter2",
        "client --password hunter2",
        "Authorization: Bearer hunter2hunter2",
        "-----BEGIN EC PRIVATE KEY-----\nhunter2\n-----END EC PRIVATE KEY-----",
    ],
)
def test_a_credential_is_masked_by_its_form_for_a_caller_who_may_not_read_secrets(line):
    text = masked_log(f"before\n{line}\nafter", unread_secrets=["db-auth"])
    assert "ter2" not in text and text.startswith("before\n") and text.endswith("\nafter")


def test_a_password_in_a_manifest_is_masked_in_the_logs_too_and_names_are_kept():
    container = {"env": [{"name": "DB_PASSWORD", "value": "hunter2"}], "args": ["--token", "hunter3"]}
    applied = {"kubectl.kubernetes.io/last-applied-configuration": "an older hunter4"}
    pod = {"metadata": {"annotations": applied}, "container": container, "secret": {"secretName": "db-auth"}}
    files = archive.files(RESOURCE, Collection({"pod": pod}, {"log": f"hunter2 hunter3 node {'a1' * 20}"}))
    assert "hunter" not in str(files) and "secretName: db-auth" in files["pod"] and "a1" * 20 in files["log"]


def test_the_passwords_that_redis_takes_inline_are_masked():
    spec = {"env": [{"name": "REDISCLI_AUTH", "value": "hunter2"}], "config": {"primaryauth": "hunter3"}}
    spec["users"] = [{"rules": "on >hunter4 ~*"}, {"rules": "~cache:* +get"}]
    files = archive.files(RESOURCE, Collection({"store": {"spec": spec}}, {"log": "hunter2 hunter3 hunter4"}))
    assert "hunter" not in str(files) and "~cache:* +get" in files["store"]


def test_only_the_objects_of_this_resource_are_taken():
    def item(kind, name, owner=None, created_for="", instance=None, **spec):
        metadata = {"name": name, "uid": name, "annotations": {"rolecall.dev/created-for": created_for}}
        metadata["ownerReferences"] = [{"uid": owner}] if owner else []
        metadata["labels"] = {"app.kubernetes.io/name": "store", "app.kubernetes.io/instance": instance or "db"}
        return {"kind": kind, "metadata": metadata, "spec": spec}

    ours = [
        item("Pod", "db-0", owner="set"),
        item("StatefulSet", "set", owner="db"),
        item("Secret", "retained", created_for="Store.x/db:Secret/retained"),
        item("Backup", "nightly", cluster="db"),
        item("Job", "job", owner="nightly"),
        item("PersistentVolumeClaim", "data-db-0"),
    ]
    theirs = [
        item("Secret", "labelled-alike"),
        item("Secret", "other", created_for="Store.x/db2:Secret/other"),
        item("Backup", "of-another", cluster="db2"),
        item("PersistentVolumeClaim", "data-db2-0", instance="db2"),
    ]
    assert related(RESOURCE, "Store.x/db:", [RESOURCE, *ours, *theirs], ["Backup"]) == ours


def test_the_archive_is_private_and_overwrites_nothing(tmp_path):
    archive.write(path := tmp_path / "bug.tar.gz", {"logs/a.log": "é"})
    with pytest.raises(UsageError, match="File exists"):
        archive.write(path, {})
    with tarfile.open(path) as written:
        assert written.extractfile("bug/logs/a.log").read().decode() == "é"
    assert path.stat().st_mode & 0o777 == 0o600


def test_json_that_only_mentions_a_secret_stays_readable():
    line = '{"automountServiceAccountToken": false, "secret": {"secretName": "db-auth"}}'
    assert masked_log(line) == line
