"""Recognises that a person has asked for a pod's restart.

`kubectl rollout restart` only annotates the pod template of a StatefulSet that has OnDelete. For `rolecall restart`,
roles/store/tasks/requests.yml annotates the pods.
"""

from __future__ import annotations

from ..module_utils.kube.pods import Object, annotations_of, created, not_terminating, timestamp
from .chores import RESTART

RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"


def is_restart_requested(pod: Object | None, statefulset: Object | None) -> bool:
    """Whether the pod is annotated, or was created before the latest `kubectl rollout restart` of its StatefulSet.

    A new pod has the template's annotation, so it is restarted once whatever the clock of kubectl's machine says. The
    time counts only for a pod without the annotation: one that is younger than the request is left alone.
    """
    if pod and not_terminating(pod) and RESTART in annotations_of(pod):
        return True
    wanted = statefulset and annotations_of(statefulset["spec"]["template"]).get(RESTARTED_AT)
    if not (wanted and pod and not_terminating(pod)):
        return False
    if RESTARTED_AT in annotations_of(pod):
        return annotations_of(pod)[RESTARTED_AT] != wanted
    try:
        return created(pod) <= timestamp(wanted)
    except ValueError:
        return True
