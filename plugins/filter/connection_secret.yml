---
# Generated from plugins/filter/store_connection.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: connection_secret
  short_description: Returns what roles/store/tasks/connection.yml must do to keep the Secret NAME-connection current
  description:
  - Returns what roles/store/tasks/connection.yml must do to keep the Secret NAME-connection current.
  positional: _input, cr, secrets, port, labels
  options:
    _input:
      description: The value that is piped in, called `connection` here. The key `connection` of the store's descriptor,
        which docs/write-roles/stores.md explains.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    secrets:
      description: Secrets as the Kubernetes API returns them. NAME-connection is among them if it exists.
      type: list
      elements: dict
      required: true
    port:
      description: The port of the Service that has the store's name.
      type: int
      required: true
    labels:
      description: The labels of the store's objects.
      type: dict
      required: true
EXAMPLES: 'result: "{{ connection | rolecall.ops.connection_secret(cr, secrets, port, labels) }}"'
RETURN:
  _value:
    description: The Secret and the report.
    type: dict
    contains:
      manifest:
        description: The Secret to apply. Null if it is current, is someone else's, or has no login that works yet.
      status:
        description: The field `binding` of the status.
      conditions:
        description: The condition ConnectionSecret, which exists only while the Secret is someone else's.
      is_due:
        description: Whether there is a manifest, or the status must be written.
