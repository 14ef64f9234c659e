import platform
import shutil

import pytest

from rolecall_sandbox.errors import SandboxError
from rolecall_sandbox.packages import debian
from rolecall_sandbox.packages.cache import Cache


@pytest.fixture
def on_ubuntu(monkeypatch, tmp_path):
    monkeypatch.delenv("ROLECALL_DEBIAN_MIRROR", raising=False)
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": "ubuntu"})
    monkeypatch.setattr(debian, "KNOWN_ARCHIVE", tmp_path / "Debian.info")


@pytest.mark.parametrize(
    ("version", "upstream"),
    [("1%3a1.37.0-6+b9", "1.37.0"), ("1:1.37.0-6", "1.37.0"), ("1.7.24~ds1-6", "1.7.24"), ("2.53.3+ds1-2", "2.53.3")],
)
def test_upstream_version(version, upstream):
    assert debian.upstream_version(version) == upstream


def test_a_machine_that_knows_no_mirror_is_told_what_to_set(on_ubuntu, monkeypatch):
    with pytest.raises(SandboxError, match="export ROLECALL_DEBIAN_MIRROR="):
        debian.mirrors()
    monkeypatch.setenv("ROLECALL_DEBIAN_MIRROR", "https://mirror.example/debian")
    assert debian.mirrors() == ["https://mirror.example/debian"]


def test_ubuntu_knows_debians_archive(on_ubuntu):
    debian.KNOWN_ARCHIVE.write_text("BaseURI: https://security.example/\nBaseURI: https://mirror.example/debian/\n")
    assert debian.mirrors() == ["https://mirror.example/debian/"]


def test_a_mirror_must_be_a_bare_url(monkeypatch):
    monkeypatch.setenv("ROLECALL_DEBIAN_MIRROR", "https://mirror.example/debian trixie main")
    with pytest.raises(SandboxError, match="must be an address"):
        debian.mirrors()


def test_an_unsigned_mirror_is_refused(tmp_path, monkeypatch):
    suite = tmp_path / "mirror/dists/trixie"
    suite.mkdir(parents=True)
    (suite / "Release").write_text("Suite: trixie\nComponents: main\n")
    monkeypatch.setenv("ROLECALL_DEBIAN_MIRROR", f"file:{tmp_path}/mirror")
    with pytest.raises(SandboxError, match="is not signed"):
        debian.Debian(("busybox-static",)).unpack(Cache(tmp_path / "cache", print))


def test_missing_keys_and_missing_apt_come_with_the_fix(tmp_path, monkeypatch):
    cache = Cache(tmp_path, print)
    monkeypatch.setenv("ROLECALL_DEBIAN_KEYRING", str(tmp_path / "absent.gpg"))
    with pytest.raises(SandboxError, match="install debian-archive-keyring"):
        debian.Debian(("busybox-static",)).unpack(cache)
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(SandboxError, match="dnf install apt dpkg"):
        debian.Debian(("busybox-static",)).unpack(cache)


def test_a_package_of_another_version_than_the_image_tag_is_refused(tmp_path):
    archives = [tmp_path / "busybox-static_1%3a1.38.0-1_amd64.deb"]
    debian.Debian(("busybox-static=1.38.0",)).check_versions(archives)
    with pytest.raises(SandboxError, match=r"now has busybox-static 1\.38\.0"):
        debian.Debian(("busybox-static=1.37.0",)).check_versions(archives)
