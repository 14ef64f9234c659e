"""Overlays that tests write by hand."""

from rolecall import bundle
from rolecall.overlay import origin


def record(folder):
    """Marks the bundled roles in `folder` as made for this release, as `rolecall role copy` would."""
    for role in folder.glob("roles/*/"):
        if (bundle.ROOT / "roles" / role.name).is_dir():
            (role / bundle.COPY_RECORD).write_bytes(origin.Record.current(f"roles/{role.name}", False).dumped())
    return folder


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def steps(word):
    return "".join(f"- name: {word} {number}\n  ping:\n" for number in range(9))


def small_release(folder, monkeypatch):
    """Replaces the bundled content. Its kind Db has a role that depends on `store`, and its kind Web a plain one."""
    watch = "- {{group: a.dev, version: v1, kind: {}, profile: native, playbook: playbooks/{}.yml}}\n"
    files = {
        "galaxy.yml": "{namespace: rolecall, name: ops}",
        "meta/runtime.yml": "{}",
        "watches.yaml": watch.format("Db", "db") + watch.format("Web", "web"),
        "playbooks/db.yml": "- {hosts: localhost, roles: [rolecall.ops.db]}",
        "playbooks/web.yml": "- {hosts: localhost, roles: [rolecall.ops.web]}",
        "plugins/filter/view.py": "def db_view(): pass",
        "plugins/filter/db_view.yml": "{}",
        "roles/db/meta/main.yml": "dependencies:\n  - rolecall.ops.store\n",
        "roles/db/tasks/main.yml": steps("main"),
        "roles/db/tasks/grow.yml": steps("grow"),
        "roles/store/tasks/main.yml": steps("store"),
        "roles/web/tasks/main.yml": steps("web"),
        ".config/molecule/config.yml": "scenario: {a: 1}",
        "molecule/_shared/converge.yml": "[]",
        **{f"molecule/{name}/molecule.yml": f"scenario: {{name: {name}}}" for name in ("db", "db_heal", "web")},
        "drills/db.yaml": "resource: {kind: Db}",
        "drills/web.yaml": "resource: {kind: Web}",
    }
    monkeypatch.setattr(bundle, "ROOT", write(folder, files))
    return folder
