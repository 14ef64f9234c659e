import base64

import pytest

from rolecall.config.role_scan import RoleScan
from rolecall.config.watch import Watch
from rolecall.kube.client import ApiError
from rolecall.proxy.status_masks import StatusMasks

WATCH = Watch(version="v1", kind="A", role="a")
MASKED = {"status": {"login": {"url": "redis://:********@db"}, "message": "Set ********", "host": "db"}}


@pytest.mark.parametrize(
    ("body", "command"),
    [
        (b'{"value": "********"}', []),
        (b"redis://:" + b"%2A" * 8 + b"@db", []),
        *((b'{"word": "%s"}' % base64.b64encode(b"a" * count + b"********" + b"\n" * count), []) for count in range(4)),
        (b"", ["passwd", "--new=********"]),
    ],
)
def test_a_mask_from_status_is_passed_on_nowhere(body, command):
    with pytest.raises(ApiError, match=r"`unmaskedStatus: \[login\]`"):
        StatusMasks.of(WATCH, MASKED).refuse_copy(body, command)


def test_other_asterisks_pass():
    assert (
        StatusMasks.of(WATCH, MASKED).refuse_copy(b"/********* " + base64.b64encode(b"*" * 14), ["0 * * * *"]) is None
    )
    assert not StatusMasks.of(WATCH, {"status": {"message": "********"}}).masked_before
    assert not StatusMasks.of(WATCH.with_role_scan(RoleScan(has_own_mask=True)), MASKED).masked_before
