---
# Generated from plugins/filter/etcd_upgrade.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_upgrade
  short_description: Advances the upgrade by what the members report, and returns what the role must store, create
    and report
  description:
  - Advances the upgrade by what the members report, and returns what the role must store, create and report.
  - '`facts` has the next version''s `pod` template or null, the step''s `backups`, `auth_enabled`, `may_roll` and
    `now`. In the result, `backup` names an EtcdBackup to create, and `version` is what an up-to-date member should
    run. `trial` says that a rollback is still possible, and `suspect` is the member whose failure started one.'
  positional: _input, members, cr, facts
  options:
    _input:
      description: The value that is piped in, called `path` here. The result of `etcd_upgrade_path`.
      type: dict
      required: true
    members:
      description: The result of `etcd_members`.
      type: list
      elements: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    facts:
      description: '`facts` has the next version''s `pod` template or null, the step''s `backups`, `auth_enabled`,
        `may_roll` and `now`.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ path | rolecall.ops.etcd_upgrade(members, cr, facts) }}"'
RETURN:
  _value:
    description: Advances the upgrade by what the members report, and returns what the role must store, create and
      report.
    type: dict
