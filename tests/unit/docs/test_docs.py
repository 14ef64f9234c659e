"""The docs agree with the repository. `mkdocs build --strict` checks the links between pages."""

from scripts import field_reference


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
