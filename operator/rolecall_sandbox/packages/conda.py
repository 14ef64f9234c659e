"""Packages from conda-forge. rattler downloads them, and checks each one's SHA-256."""

import asyncio
import dataclasses
import re
import sys
from pathlib import Path

from rolecall_sandbox.errors import SandboxError
from rolecall_sandbox.packages.cache import Cache

PREFIX = "/usr/local"  # where the files will be seen, on a node or in an image


@dataclasses.dataclass(frozen=True)
class Conda:
    specs: tuple[str, ...]

    def unpack(self, cache: Cache) -> Path:
        """Returns a root folder that has the packages and their dependencies under usr/local."""

        def build(root: Path) -> None:
            cache.progress(f"Fetching {', '.join(self.specs)} from conda-forge")
            try:
                asyncio.run(self._install(root / PREFIX.lstrip("/"), cache.folder / "conda"))
            except Exception as error:  # rattler's errors share no base class
                raise SandboxError(
                    f"Could not fetch {', '.join(self.specs)} from conda-forge: {error}\n"
                    "Check the network and HTTPS_PROXY, then run the command again."
                ) from error

        return cache.entry(re.split(r"[=<> ]", self.specs[0])[0], self, build)

    async def _install(self, prefix: Path, downloads: Path) -> None:
        import rattler  # imported late, because it is not needed when everything is cached

        # The programs run on the sandbox's own C library, whatever the host has.
        system = [
            rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
            for name, version in (("__glibc", "2.41"), ("__linux", "5.12"), ("__unix", "0"))
        ]
        gateway = rattler.Gateway(cache_dir=downloads / "index")
        records = await rattler.solve(["conda-forge"], self.specs, gateway=gateway, virtual_packages=system)
        await rattler.install(
            records,
            prefix,
            cache_dir=downloads / "packages",
            alternative_target_prefix=PREFIX,
            execute_link_scripts=False,
            show_progress=sys.stderr.isatty(),
        )
