"""Compares what a project's watches use with what its image will hold."""

from collections.abc import Collection as Several
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.galaxy import core_files, fitness, image, nodes, plugins, requirements
from rolecall.galaxy.content import Content, Use


@dataclass(frozen=True)
class Verdict:
    problems: Sequence[str]
    unchecked: Sequence[str]  # what could not be judged, each with the cause


def check(watches_file: Path, watches: Several[Watch]) -> Verdict:
    project = watches_file.parent
    wanted, is_built = requirements.of(project), image.is_here(project)
    lacking: dict[Use, str] = {}
    unchecked: list[str] = []
    for watch in watches:
        playbooks = image.playbooks_of(watch)
        held = image.of(project, wanted, playbooks)
        content = Content(project, image.on_this_machine(project, playbooks) | held.at_hand).add_watch(watch)
        content.add_variables(watches_file)
        finder = plugins.Finder(held, core_files.folder(watch.core), content.homes, wanted.roles)
        for use in (*content.uses, *_named_by(watches_file, watch)):
            if isinstance(answer := finder.find(use), plugins.Lacking):
                lacking[use._replace(search=())] = _fix(use, answer, wanted, is_built)
        unchecked += content.unread
        if held.unseen:
            unchecked.append(
                f"{', '.join(sorted(held.unseen))}: not installed here as listed, so the plugins and "
                f"dependencies may differ. Run `ansible-galaxy install -r {wanted.file}`."
            )
    problems = [f"{nodes.shown(use.file)}:{use.line}: {fix}" for use, fix in sorted(lacking.items())]
    unfit = [*fitness.pin_problems(project, watches, wanted), *fitness.problems(project, watches)]
    return Verdict([*problems, *unfit], list(dict.fromkeys(unchecked)))


def first_lacking(project: Path, watch: Watch, held: image.Image, files: Several[Path]) -> tuple[Use, str] | None:
    """In these files, and against the collections that a running operator has."""
    content = Content(project, held.at_hand, jinja_in=files).add_watch(watch)
    finder = plugins.Finder(held, core_files.folder(watch.core), content.homes)
    for use in content.uses:
        if use.file in files and isinstance(answer := finder.find(use), plugins.Lacking) and answer.collections:
            return use, (
                f"the {use.kind} {use.name} needs the collection {' or '.join(answer.collections)}, which the operator "
                f"lacks. Add it to {requirements.FILE}, and build and install a new image."
            )
    return None


def _named_by(watches_file: Path, watch: Watch) -> Iterator[Use]:
    """The roles and playbooks that the watch itself takes from a collection."""
    for each in filter(None, (watch, watch.finalizer)):
        parts = Path(each.playbook or each.role).parts
        if parts[-5:-4] == ("ansible_collections",):
            collection = ".".join(parts[-4:-2])
            lines = watches_file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
            line = next((number for number, text in enumerate(lines, 1) if collection in text), 0)
            if line:  # else it gives the path, and Ansible needs no more than the files
                name = f"{collection}.{parts[-1].partition('.')[0]}"
                yield Use(watches_file, line, "playbook" if each.playbook else "role", name)


def _fix(use: Use, answer: plugins.Lacking, wanted: requirements.Requirements, is_built: bool) -> str:
    what = f"the {use.kind} {use.name}"
    if answer.collections:
        names = " or ".join(answer.collections)
        listed = is_built and any(each.name in answer.collections for each in wanted.collections)
        fix = f"Have the Dockerfile install {wanted.file}" if listed else f"Add it to {wanted.file}"
        unnamed = next((each.source for each in wanted.collections if not each.name and not is_built), "")
        fix += f", or if it comes from {unnamed}, install that here" if unnamed else ""
        return f"{what} needs the collection {names}, which the image will lack. {fix}."
    if use.name.count(".") >= 2 and "/" not in use.name:
        return f"{what} is not in {'.'.join(use.name.split('.')[:2])}. Correct its name, or pin a version that has it."
    if use.kind == "role":
        return f"{what} is not in the project. Correct its name, or add it to `roles` in {wanted.file}."
    return (
        f"{what} is neither Ansible's nor the project's. Correct its name, or give its full name and add its "
        f"collection to {wanted.file}."
    )
