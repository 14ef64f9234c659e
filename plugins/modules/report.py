"""Documentation only: the work is done by the action plugin of the same name."""

DOCUMENTATION = """
module: report
short_description: Report the state of the resource to the operator
description:
  - The operator turns the report into the resource's status, in one write when the run ends.
  - A run that succeeds and reports nothing is Ready.
  - The play goes on after this task. Several reports merge and the later one wins. One that sets O(ready) or
    O(stalled) also clears the earlier O(reason), O(message) and O(requeue_after).
  - The operator cannot read a report under C(no_log), and fails the run.
author: The rolecall maintainers
options:
  ready:
    description: Whether the resource matches its spec and works. In a finalizer run, whether the clean-up is done.
    type: bool
  stalled:
    description: Whether a person must step in. This fails a Helm or Flux rollout.
    type: bool
  reason:
    description: One CamelCase word for programs to match.
    type: str
  message:
    description: A sentence for the person on call.
    type: str
  status:
    description: Fields of the status. Each replaces the stored field, and null removes it. Other fields are kept.
    type: dict
  conditions:
    description: Conditions beyond Ready, Reconciling and Stalled.
    type: list
    elements: dict
    suboptions:
      type:
        description: The condition's name, such as C(Available).
        type: str
        required: true
      status:
        description: V(true), V(false) or V(Unknown). V(Absent) removes the condition.
        type: raw
        required: true
      reason:
        description: One CamelCase word.
        type: str
        required: true
      message:
        description: A sentence.
        type: str
        default: ""
  requeue_after:
    description: Run again after this long, such as V(5s), unless a change triggers a run sooner.
    type: str
  ahead:
    description: What later runs will do if all goes well, a sentence each. Only C(rolecall plan) shows it.
    type: list
    elements: str
  wants_turn:
    description:
      - Requests or keeps a turn to restart pods. C(--max-rolling) limits how many resources have one at once. When the
        resource gets its turn, a run starts with the variable C(rolecall_turn) set to true.
      - A run that succeeds without this option, or ends Stalled, releases the turn.
    type: bool
  metrics:
    description:
      - Gauges for the operator to serve, labelled C(kind), C(resource_namespace) and C(resource_name).
      - They are served until the resource is deleted, or a run omits them and is neither failed nor Stalled.
    type: list
    elements: dict
    suboptions:
      name: {description: Such as C(shop_orders_waiting)., type: str, required: true}
      help: {description: A sentence., type: str, default: ""}
      value: {description: The number., type: float}
      since: {description: A Unix time instead of a value. The gauge shows the seconds since then., type: float}
  checks:
    description:
      - Module calls that the operator repeats until the next run, with no playbook. When an answer differs from what
        this run saw, the next run starts at once.
      - They get this task's C(environment), but no C(module_defaults). They are kept in the operator's memory and are
        not part of this task's result, so they may hold passwords.
      - A check replaces one of the same name from an earlier report. A run that fails leaves none.
    type: list
    elements: dict
    suboptions:
      name: {description: Shown as the cause of a run. The default is the module's name., type: str}
      module: {description: A Python module that only reads. Its action plugin is not run., type: str, required: true}
      args: {description: The module's arguments., type: dict, default: {}}
      returned: {description: What the same call has returned in this run., type: dict, required: true}
      compare:
        description:
          - The parts of the result that matter, such as V(json.leader).
          - The default is all but C(changed), C(ansible_facts), and the times that C(uri) and C(command) add.
        type: list
        elements: str
      check_mode:
        description: Whether to call the module in check mode. C(uri), C(command) and C(k8s_exec) need V(false).
        type: bool
        default: true
      every: {description: The time between calls., type: str, default: 5s}
      timeout: {description: A call that takes longer counts as a different answer., type: str, default: 10s}
"""

EXAMPLES = """
- name: Report progress
  rolecall.ops.report:
    ready: false
    reason: WaitingForPods
    message: 2 of 3 pods are ready
    status:
      readyPods: 2

- name: Ask who leads
  ansible.builtin.uri: &ask
    url: http://shop.default.svc/status
  register: answer

- name: Run again as soon as that changes
  rolecall.ops.report:
    checks:
      - {module: ansible.builtin.uri, args: *ask, returned: "{{ answer }}", compare: [json.leader], check_mode: false}
"""

RETURN = """
report:
  description: The options that were given, without O(checks).
  returned: success
  type: dict
"""
