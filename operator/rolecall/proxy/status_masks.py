"""Stops an Operator SDK role that keeps a password in status from reading the mask back and using it as one."""

import base64
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rolecall.config.role_scan import DISPLAY_ONLY_FIELDS
from rolecall.config.watch import Watch
from rolecall.kube.client import ApiError
from rolecall.kube.objects import Key, Object
from rolecall.status import writer
from rolecall.util.mask import MASK, WHOLE_MASK

log = logging.getLogger(__name__)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{10,}")


@dataclass(frozen=True)
class StatusMasks:
    """Each attribute lists top-level fields of status."""

    unmasked: Sequence[str] = ()
    read_back: frozenset[str] = frozenset()
    masked_before: Sequence[str] = ()

    @classmethod
    def of(cls, watch: Watch, resource: Object) -> "StatusMasks":
        status = writer.status_of(resource) if watch.profile.sdk_status and not watch.role_scan.has_own_mask else {}
        masked = [
            name for name, value in status.items() if name not in DISPLAY_ONLY_FIELDS and WHOLE_MASK.search(str(value))
        ]
        return cls(watch.unmasked_status, watch.role_scan.status_reads, masked)

    def as_asked(self, key: Key, given: Object, masked: Object) -> Object:
        """The status to write. Raises ApiError if the role's text shows that it reads a masked field back."""
        wanted = masked | {name: given[name] for name in self.unmasked if name in given}
        names = [name for name in given if name != "conditions" and wanted[name] != given[name]]
        if read_back := ", ".join(name for name in names if name in self.read_back):
            raise ApiError(
                403,
                f"The role reads {read_back} back from status, where a Secret's value would be masked. "
                f"To show it to all who may read the resource, add `unmaskedStatus: [{read_back}]` to the watch.",
            )
        if names:
            log.warning(
                "%s: a Secret's value is masked in its status. If its users need that value there, "
                "add `unmaskedStatus: [%s]` to the watch.",
                key,
                ", ".join(names),
            )
        return wanted

    def refuse_copy(self, body: bytes, arguments: Iterable[str]) -> None:
        """Raises ApiError if a write or a pod's command has the mask, which the role must have read from status."""
        if self.masked_before and _has_mask(" ".join([body.decode(errors="replace"), *arguments])):
            names = ", ".join(self.masked_before)
            raise ApiError(
                403,
                f"The role would pass on {MASK}, which stands for a Secret's value in the status of this resource. "
                f"To keep that value there, for all who may read the resource, add `unmaskedStatus: [{names}]` "
                "to the watch. Then correct the status with `kubectl edit --subresource=status`.",
            )


def _has_mask(text: str) -> bool:
    """Also in a URL, and in the base64 of a Secret."""
    coded = (each for each in _BASE64.findall(text) if "KioqKioq" in each and len(each) % 4 != 1)  # six asterisks
    decoded = (base64.b64decode(f"{each}==").decode(errors="replace") for each in coded)
    return any(WHOLE_MASK.search(each.replace("%2A", "*")) for each in (text, *decoded))
