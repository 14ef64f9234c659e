"""`rolecall check`: compares the plugins and roles that a project uses with the collections in its image."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.galaxy import compatibility, core_files, image, plugins, requirements, yaml_nodes
from rolecall.galaxy.content import ContentScanner, Use


@dataclass(frozen=True)
class CheckResult:
    problems: Sequence[str]
    unchecked: Sequence[str]  # what could not be checked, and why


def check(watches_file: Path, watches: Collection[Watch]) -> CheckResult:
    project = watches_file.parent
    wanted, in_image = requirements.of(project), image.is_inside_image(project)
    missing: dict[Use, str] = {}
    unchecked: list[str] = []
    for watch in watches:
        playbooks = image.playbooks_of(watch)
        contents = image.of(project, wanted, playbooks)
        content = ContentScanner(project, image.on_this_machine(project, playbooks) | contents.available).add_watch(
            watch
        )
        content.add_variables(watches_file)
        finder = plugins.Finder(contents, core_files.folder(watch.core), content.plugin_roots, wanted.roles)
        for use in (*content.uses, *_uses_in_watch(watches_file, watch)):
            if isinstance(answer := finder.find(use), plugins.Missing):
                missing[use._replace(search=())] = _fix(use, answer, wanted, in_image)
        unchecked += content.unreadable
        if contents.unverified:
            unchecked.append(
                f"{', '.join(sorted(contents.unverified))}: not installed here as listed, so the plugins and "
                f"dependencies may differ. Run `ansible-galaxy install -r {wanted.file}`."
            )
    problems = [f"{yaml_nodes.display_path(use.file)}:{use.line}: {fix}" for use, fix in sorted(missing.items())]
    incompatible = [*compatibility.pin_problems(project, watches, wanted), *compatibility.problems(project, watches)]
    return CheckResult([*problems, *incompatible], list(dict.fromkeys(unchecked)))


def first_missing(
    project: Path, watch: Watch, contents: image.Image, files: Collection[Path]
) -> tuple[Use, str] | None:
    """The first use in these files of a collection that is not in `contents`, and how to fix it."""
    content = ContentScanner(project, contents.available, jinja_in=files).add_watch(watch)
    finder = plugins.Finder(contents, core_files.folder(watch.core), content.plugin_roots)
    for use in content.uses:
        if use.file in files and isinstance(answer := finder.find(use), plugins.Missing) and answer.collections:
            return use, (
                f"the {use.kind} {use.name} needs the collection {' or '.join(answer.collections)}, which the operator "
                f"lacks. Add it to {requirements.FILE}, and build and install a new image."
            )
    return None


def _uses_in_watch(watches_file: Path, watch: Watch) -> Iterator[Use]:
    """The roles and playbooks that the watch itself takes from a collection."""
    for each in filter(None, (watch, watch.finalizer)):
        parts = Path(each.playbook or each.role).parts
        if parts[-5:-4] == ("ansible_collections",):
            collection = ".".join(parts[-4:-2])
            lines = watches_file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
            line = next((number for number, text in enumerate(lines, 1) if collection in text), 0)
            if line:  # otherwise the watch gives a path, and Ansible needs only the files
                name = f"{collection}.{parts[-1].partition('.')[0]}"
                yield Use(watches_file, line, "playbook" if each.playbook else "role", name)


def _fix(use: Use, answer: plugins.Missing, wanted: requirements.Requirements, in_image: bool) -> str:
    what = f"the {use.kind} {use.name}"
    if answer.collections:
        names = " or ".join(answer.collections)
        listed = in_image and any(each.name in answer.collections for each in wanted.collections)
        fix = f"Have the Dockerfile install {wanted.file}" if listed else f"Add it to {wanted.file}"
        unnamed = next((each.source for each in wanted.collections if not each.name and not in_image), "")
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
