"""kopf on its own thread, against the real API server."""

import asyncio
import gc

from rolecall.config.watch import Watch
from rolecall.kube.credentials import Credentials
from rolecall.loop import kopf_watch


def test_stopping_while_the_watches_start_leaves_no_error_behind(namespace):
    watches = [Watch(version="v1", kind="ConfigMap", role="unused")]
    credentials, complaints = Credentials(str(namespace.cluster.folder / "kubeconfig")), []

    async def stop_at_each_moment():
        asyncio.get_running_loop().set_exception_handler(lambda _, context: complaints.append(context))
        for milliseconds in range(0, 60, 2):
            task = asyncio.create_task(kopf_watch.follow(credentials, watches, [namespace.name], lambda *_: None))
            await asyncio.sleep(milliseconds / 1000)
            task.cancel()
            await asyncio.wait([task])
        del task
        gc.collect()

    asyncio.run(stop_at_each_moment())
    assert not complaints
