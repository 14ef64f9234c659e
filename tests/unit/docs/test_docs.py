"""The docs agree with the repository. `mkdocs build --strict` checks the links between pages."""

import re

from scripts import field_reference
from tests.support.cluster import ROOT

# These pages show paths in the reader's own project, which do not exist here.
ABOUT_OTHER_PROJECTS = {"tutorial.md", "commands.md"}


def test_the_field_reference_is_up_to_date():
    committed = {page: page.read_text() for page in field_reference.OUTPUT.glob("*.md")}
    generated = field_reference.pages()
    stale = sorted(page.name for page in committed | generated if committed.get(page) != generated.get(page))
    assert not stale, f"These pages differ from deploy/crds. Run `{field_reference.COMMAND}`."


def test_the_field_reference_shows_defaults_required_fields_enums_and_immutability():
    page = field_reference.pages()[field_reference.OUTPUT / "etcdcluster.md"]
    rows = {line.split("`")[1]: line for line in page.splitlines() if line.startswith("| `")}
    assert "| integer | `3` |" in rows["spec.size"] and "Maximum: 9." in rows["spec.size"]
    assert "*required*" in rows["spec.version"]
    assert "One of `Retain`, `Delete`." in rows["spec.deletionPolicy"]
    assert "Immutable" in rows["spec.storage.storageClassName"] and "Immutable" not in rows["spec.storage"]
    assert "list of object" in rows["status.members"] and "status.members[].name" in rows


def test_the_source_paths_that_the_docs_name_exist():
    pages = [page for page in ROOT.glob("docs/**/*.md") if page.name not in ABOUT_OTHER_PROJECTS]
    path = r"`((?:benchmarks|deploy|examples|operator|plugins|roles|tests)/[a-z0-9_./*-]+?)/?`"
    named = {(page.name, each) for page in pages for each in re.findall(path, page.read_text())}
    assert named and [(page, each) for page, each in named if not any(ROOT.glob(each))] == []


def test_the_runbook_lines_in_the_readme_are_in_the_role():
    readme = (ROOT / "README.md").read_text()
    role, excerpt = re.search(r"\]\((roles/\S+)\):\n\n```yaml\n(.*?)```", readme, re.DOTALL).groups()
    runbook = re.sub(r"(?m)^ +", "", (ROOT / role).read_text())
    assert all(re.sub(r"(?m)^ +", "", task) in runbook for task in excerpt.split("\n\n"))
    task, file, line = re.search(r"  (\S.*)  (roles/\S+):(\d+)\n", readme).groups()  # as `rolecall status` shows it
    assert (ROOT / file).read_text().splitlines()[int(line) - 1].endswith(f"- name: {task}")


def test_the_links_in_the_readme_and_in_contributing_lead_to_files():
    text = (ROOT / "README.md").read_text() + (ROOT / "CONTRIBUTING.md").read_text()
    assert [path for path in re.findall(r"\]\((?!https:)([^)#]+)", text) if not (ROOT / path).exists()] == []
