"""Input that is small to send and large to hold, and a way to see what the operator then uses."""

import contextlib
import threading

import psutil

MIB = 2**20


def alias_bomb(indent="", merge=False):
    """Nine levels of aliases, as the keys of a mapping."""
    lines = ["a0: &a0 {x: lol}"]
    for level in range(1, 10):
        aliases = ", ".join([f"*a{level - 1}"] * 9)
        lines.append(f"a{level}: &a{level} " + (f"{{<<: [{aliases}]}}" if merge else f"[{aliases}]"))
    return "".join(f"{indent}{line}\n" for line in lines)


@contextlib.contextmanager
def peak_memory(process, cap=1536 * MIB):
    """Yields a list whose one item is the most MiB that the process and its children have used. Kills them at `cap`."""
    root, peak, done = psutil.Process(process.pid), [0], threading.Event()

    def measure():
        while not done.wait(0.05) and process.poll() is None:
            family, total = [root, *root.children(recursive=True)], 0
            for each in family:
                with contextlib.suppress(psutil.Error):
                    total += each.memory_full_info().pss
            peak[0] = max(peak[0], total // MIB)
            for each in family if total > cap else ():
                with contextlib.suppress(psutil.Error):
                    each.kill()

    thread = threading.Thread(target=measure)
    thread.start()
    try:
        yield peak
    finally:
        done.set()
        thread.join()
        print(f"peak memory: {peak[0]} MiB")
