"""The stores' CRDs agree with deploy/crd-sources/, and a mistake in a source gets a clear error."""

import pytest
import yaml

from scripts.crds import chart, formatting, outputs, rbac, sources

TOY = """\
kind: ToyBackup
plural: toybackups
category: backup
abilities: backup
words: {store: Toy}
columns: [Age]
schema:
  description: One backup of a Toy.
  properties:
    spec:
      x-kubernetes-validations: [{rule: self.prove, message: set prove}]
      properties:
        prove: {default: true}
        vault: {$use: object-name, description: The vault.}
    status:
      properties:
        engine: {description: Always toy.}
        keys: {description: The number of toys.}
"""


def read(tmp_path, text):
    (tmp_path / "toybackup.yaml").write_bytes(text.encode())
    return sources.read(tmp_path / "toybackup.yaml")


def test_the_generated_files_are_up_to_date():
    generated = outputs.generated() | rbac.generated() | chart.generated()
    paths = outputs.generated_crds() | chart.generated_files() | generated.keys()
    stale = sorted(path.name for path in paths if not path.exists() or path.read_text() != generated.get(path))
    assert not stale, f"These files differ from their sources in deploy/. Edit those, and run `{outputs.COMMAND}`."


@pytest.mark.parametrize("text", [TOY, "\ufeff" + TOY.replace("\n", "\r\n").rstrip()], ids=["clean", "from Windows"])
def test_a_kind_adds_to_the_shared_fields_and_rules(tmp_path, text):
    _, columns, schema = read(tmp_path, text)
    spec = schema["properties"]["spec"]
    assert columns == [{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}]
    assert [each["message"] for each in spec["x-kubernetes-validations"]] == [
        "set either pvc or s3, not both",
        "set prove",
    ]
    fields = spec["properties"]
    assert list(fields) == [
        "cluster",
        "pvc",
        "s3",
        "encryption",
        "prove",
        "vault",
        "inheritedMetadata",
        "deletionPolicy",
    ]
    assert (fields["prove"]["type"], fields["prove"]["default"], fields["vault"]["maxLength"]) == ("boolean", True, 253)
    assert "of the Toy to back up" in fields["cluster"]["description"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("prove: {", "proof: {", "or correct their names: spec.proof"),
        ("        keys: {description: The number of toys.}\n", "", "a description and a type.*: status.keys"),
        ("object-name", "name", "there is no file fragments/name.yaml"),
        ("{store: Toy}", "{}", "add store under words"),
        ("[Age]", "[Aeg]", "no column Aeg"),
        ("[Age]", "[Age", "not valid YAML"),
        ("category: backup", "category: snapshot", "category: Input should be 'store', 'backup', 'restore', "),
    ],
)
def test_a_mistake_in_a_kind_is_named(tmp_path, old, new, message):
    with pytest.raises(sources.SourceError, match=f"toybackup.yaml: .*{message}"):
        read(tmp_path, TOY.replace(old, new))


def test_formatting_changes_no_value():
    texts = ["True", "8.8", "", "a: b # c", 'it\'s "x" \\d', "two  spaces " * 20, "line\n" * 40, "# a 'b': " * 30 + "c"]
    document = {"texts": texts, "rules": [{"rule": each, "more": {"default": {}}} for each in texts], "on": None}
    assert yaml.safe_load(formatting.dump(document)) == document
