import subprocess
import sys

import pytest

from rolecall_sandbox import prerequisites, users
from rolecall_sandbox.cluster import launch
from rolecall_sandbox.errors import SandboxError


@pytest.mark.parametrize("command", [["up"], ["down"], ["exec", "--", "true"], ["node", "stop", "node-1"]])
def test_macos_is_told_what_to_do_instead(command):
    program = """if True:
        import sys, sysconfig
        from rolecall.cli import main
        sysconfig.get_config_vars()  # it would look for those of macOS
        sys.platform = "darwin"
        try:
            main()
        finally:
            assert "rolecall_sandbox.linux" not in sys.modules
    """
    result = subprocess.run([sys.executable, "-c", program, "sandbox", *command], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("The sandbox needs Linux")
    assert "Traceback" not in result.stderr


def test_an_old_kernel_or_another_processor_is_refused():
    prerequisites.check_kernel("5.15.0-91-generic", "x86_64")
    with pytest.raises(SandboxError, match=r"Linux 5\.12 or newer"):
        prerequisites.check_kernel("5.4.0", "x86_64")
    with pytest.raises(SandboxError, match="not on riscv64"):
        prerequisites.check_kernel("6.1.0", "riscv64")


def test_advice_names_the_sysctl_that_blocks_user_namespaces(tmp_path):
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/apparmor_restrict_unprivileged_userns").write_text("1\n")
    assert "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0" in prerequisites.advice(tmp_path, root=False)
    assert prerequisites.advice(tmp_path, root=True) == ""


def test_subordinate_ranges():
    table = "# a comment\nother:100000:65536\nme:200000:1000\n1000:300000:65536\n"
    assert users.subordinate_range(table, {"me", "1000"}) == (300000, 65536)
    assert users.subordinate_range(table, {"me"}) is None
    assert users.free_range(table) == "365536-431071"
    assert users.free_range("") == "100000-165535"


def test_cluster_names_do_not_go_to_mdns():
    host = "passwd: files sss\nhosts: files mdns4_minimal [NOTFOUND=return] dns\n"
    assert launch.name_service_switch(host) == "passwd: files sss\nhosts: files dns\n"
