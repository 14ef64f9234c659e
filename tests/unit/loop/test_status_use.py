import pytest

from rolecall.watches import status_use


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ("{{ found.resources[0].status.word }}", {"word"}),
        ("""{{ cr['status']["word"] }} {{ cr.status.get('other') }}""", {"word", "other"}),
        ("status:\n  word: {{ secret.data.word }}\nstatus: {other: 1}", set()),
        ("{{ pod_status.word }} {{ pod.status.message }} {{ pod.status.conditions }}", set()),
    ],
)
def test_the_fields_that_a_role_beside_it_reads_are_found(tmp_path, text, reads):
    (tmp_path / "roles/included/tasks").mkdir(parents=True)
    (tmp_path / "roles/included/tasks/main.yml").write_text(text)
    assert status_use.of(tmp_path / "roles/thing", tmp_path).reads == reads
