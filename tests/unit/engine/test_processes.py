import os
import subprocess

import psutil
import pytest

from rolecall.engine import processes


@pytest.mark.parametrize("kernel_lists_children", {False, processes._KERNEL_LISTS_CHILDREN})
def test_descendants_and_their_memory_are_found(monkeypatch, kernel_lists_children):
    monkeypatch.setattr(processes, "_KERNEL_LISTS_CHILDREN", kernel_lists_children)
    script = "sh -c 'echo $$; read line'; true"
    with subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        grandchild = int(child.stdout.readline())
        assert processes.tree(child.pid) == [child.pid, grandchild]
        assert grandchild in processes.tree(os.getpid())
        assert processes.resident_bytes(os.getpid()) == pytest.approx(psutil.Process().memory_info().rss, rel=0.1)
    assert (processes.tree(child.pid), processes.resident_bytes(child.pid)) == ([child.pid], 0)
