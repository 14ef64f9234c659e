---
# Generated from plugins/filter/etcd_upgrade.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_upgrade_path
  short_description: Works out, before etcd is asked, which releases lie ahead and which one to render the pod for
  description:
  - Works out, before etcd is asked, which releases lie ahead and which one to render the pod for.
  - '`running` is the recorded version if there is one (`known`), and `steps` are the releases to come. `next` has
    the version and image to render a pod template for. If `held` is true, members do not get that template yet.
    While a step rolls out, they get `trial_pod`. `version` is what an up-to-date member should run now.'
  positional: _input, state_configmap, bootstrapped, floors, repository
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    state_configmap:
      description: The data of ConfigMap NAME-etcd-members.
      type: dict
      required: true
    bootstrapped:
      description: Whether the cluster has ever been bootstrapped.
      type: bool
      required: true
    floors:
      description: For each minor version, the lowest release that can be upgraded to the next.
      type: dict
      required: true
    repository:
      description: The default repository of etcd's images.
      type: str
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.etcd_upgrade_path(state_configmap, bootstrapped, floors, repository)
  }}"'
RETURN:
  _value:
    description: Works out, before etcd is asked, which releases lie ahead and which one to render the pod for.
    type: dict
