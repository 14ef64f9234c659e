"""Documentation only: the work is done by the action plugin of the same name."""

DOCUMENTATION = """
module: event
short_description: Post a Kubernetes Event on the resource
description:
  - The operator posts it at once. Posting the same Event again increases its count.
  - Each one is an API write, so post an Event when something was done, not on every run.
author: The rolecall maintainers
options:
  reason:
    description: One CamelCase word for programs to match.
    type: str
    required: true
  message:
    description: A sentence for the person on call.
    type: str
    required: true
  type:
    description: How C(kubectl describe) marks it.
    type: str
    choices: [Normal, Warning]
    default: Normal
"""

EXAMPLES = """
- name: Announce the failover
  rolecall.ops.event:
    reason: FailedOver
    message: The replica in zone b took over
  when: failover is changed
"""

RETURN = """
event:
  description: The options that were given.
  returned: success
  type: dict
"""
