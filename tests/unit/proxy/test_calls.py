import pytest

from rolecall.proxy import calls


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/api/v1/namespaces", ("", "v1", "", "namespaces", "", "")),
        ("/api/v1/namespaces/n", ("", "v1", "", "namespaces", "n", "")),
        ("/api/v1/namespaces/n/status", ("", "v1", "", "namespaces", "n", "status")),
        ("/api/v1/namespaces/n/pods/p/proxy/a/b", ("", "v1", "n", "pods", "p", "proxy")),
        ("/apis/apps/v1/namespaces/n/deployments/", ("apps", "v1", "n", "deployments", "", "")),
    ],
)
def test_api_paths(path, expected):
    assert calls.target(path) == calls.Target(*expected)
    assert not calls.is_discovery(path)
