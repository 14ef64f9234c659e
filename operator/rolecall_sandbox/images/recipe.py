"""How an image is described."""

import dataclasses
from collections.abc import Mapping

from rolecall_sandbox.packages.conda import Conda
from rolecall_sandbox.packages.debian import Debian
from rolecall_sandbox.packages.installed import Libraries, OwnCode


@dataclasses.dataclass(frozen=True)
class Layer:
    """Paths have no leading slash."""

    name: str
    packages: Conda | Debian | None = None
    # A pattern of files in the packages, and their folder in the image. Each brings the libraries that it needs.
    take: Mapping[str, str] = dataclasses.field(default_factory=dict)
    copy: tuple[str, ...] = ()  # patterns of files in the packages that keep their place, and bring nothing
    installed: Libraries | OwnCode | None = None
    files: tuple[str, ...] = ()  # folders in files/, laid over the root
    links: Mapping[str, str] = dataclasses.field(default_factory=dict)
    folders: Mapping[str, tuple[int, int]] = dataclasses.field(default_factory=dict)  # owner and mode
    account: tuple[str, int] | None = None  # a user and a group, beside root and nobody
    applets: bool = False  # link each of busybox's commands into /bin


@dataclasses.dataclass(frozen=True)
class Image:
    name: str  # with its tag, and without a registry
    layers: tuple[Layer, ...]
    config: Mapping[str, object]  # as in the OCI image specification
