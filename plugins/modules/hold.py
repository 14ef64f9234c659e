"""Documentation only: the work is done by the action plugin of the same name."""

DOCUMENTATION = """
module: hold
short_description: Hold a step of a store's runbook back, and say why in status
description:
  - The step does nothing in this run. All other steps go on.
  - While the step is due, the conditions C(Ready) and C(Held) show the reason, the message and what waits.
  - Put the task anywhere above the step. The hold ends with the first run that skips the task.
author: The rolecall maintainers
options:
  step:
    description: The names of files in C(tasks/steps) of the role or of a role that it depends on, without C(.yml).
    type: list
    elements: str
    required: true
  reason:
    description: One CamelCase word for programs to match.
    type: str
    required: true
  message:
    description: A sentence for the person on call. Say how to end the hold.
    type: str
    required: true
"""

EXAMPLES = """
- name: Remove no member during a change freeze
  rolecall.ops.hold:
    step: remove_member
    reason: ChangeFreeze
    message: No member is removed until the ConfigMap freeze is deleted.
  when: query('kubernetes.core.k8s', kind='ConfigMap', namespace=cr.metadata.namespace, resource_name='freeze') != []
"""
