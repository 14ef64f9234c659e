"""Decides which collections a project's runs see, so that local runs behave like runs in the image."""

import logging
from collections.abc import Collection
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.engine.collection_view import View
from rolecall.galaxy import compatibility, image

log = logging.getLogger(__name__)


def for_runs(project: Path, watches: Collection[Watch]) -> View:
    visible, preferred = image.visible(project), {}
    for core in dict.fromkeys(watch.core for watch in watches):
        if bundled := compatibility.replacement(project, watches, core):
            preferred[core] = {bundled.name: bundled.folder}
            kinds = ", ".join(watch.kind for watch in watches if watch.core == core)
            log.info(
                "%s: runs get rolecall's own %s, since the installed %s gives wrong results on ansible-core %s.",
                *(kinds, bundled, visible[bundled.name], core.name),
            )
    hidden = image.hidden(project)
    from_python = {name: copy.folder for name, copy in image.on_python_path().items() if name not in hidden}
    return View(preferred, from_python if hidden else None)
