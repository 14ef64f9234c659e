"""Which collections a project's runs see: no more of those that come with Ansible than its image will hold."""

import logging
from collections.abc import Collection as Several
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.engine.collection_view import View
from rolecall.galaxy import fitness, image

log = logging.getLogger(__name__)


def for_runs(project: Path, watches: Several[Watch]) -> View:
    shown, preferred = image.shown(project), {}
    for core in dict.fromkeys(watch.core for watch in watches):
        if ours := fitness.replacement(project, watches, core):
            preferred[core] = {ours.name: ours.folder}
            kinds = ", ".join(watch.kind for watch in watches if watch.core == core)
            log.info(
                "%s: runs get rolecall's own %s, since the installed %s gives wrong results on ansible-core %s.",
                *(kinds, ours, shown[ours.name], core.name),
            )
    hidden = image.hidden(project)
    from_python = {name: copy.folder for name, copy in image.on_pythons_path().items() if name not in hidden}
    return View(preferred, from_python if hidden else None)
