import json

import pytest

from rolecall.kube.credentials import Credentials


def kubeconfig(token):
    return json.dumps(
        {
            "current-context": "a",
            "clusters": [{"name": "a", "cluster": {"server": "http://127.0.0.1:1"}}],
            "users": [{"name": "a", "user": {"token": token}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        }
    )


@pytest.mark.parametrize("broken", ["", kubeconfig("second")[:-90], "[1]", "\0", None])
def test_credentials_stay_while_their_file_is_being_replaced(broken, tmp_path, caplog):
    (file := tmp_path / "kubeconfig").write_text(kubeconfig("first"))
    credentials = Credentials(str(file))
    file.unlink() if broken is None else file.write_text(broken)
    credentials.refresh()
    assert credentials.access.authorization == "Bearer first" and "Cannot reload" in caplog.text
    file.write_text(kubeconfig("second"))
    credentials.refresh()
    assert credentials.access.authorization == "Bearer second"
