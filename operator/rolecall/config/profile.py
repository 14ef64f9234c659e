"""Every difference between the two profiles of a watch. docs/reference/watches.md describes them for users.

Code asks for the one difference that concerns it, never for the profile's name. rolecall/sdk has the code that only
the sdk profile needs.
"""

from dataclasses import dataclass

from rolecall.config import ansible_core


@dataclass(frozen=True, kw_only=True)
class Profile:
    # Defaults, which keys of the watch override.
    default_core: str
    default_deadline: float | None  # seconds that a run may take
    default_period: float  # seconds between periodic runs

    # Relative paths in watches.yaml are tried in the working directory before the file's own folder.
    prefers_working_directory: bool
    # A run gets what Operator SDK gives it: facts, its runner folder, `requeue_after`, and the roles beside its own.
    sdk_run_environment: bool
    # Status also has the conditions Running, Successful and Failure, and the role may write status itself.
    sdk_status: bool
    # The ansible.sdk.operatorframework.io annotations apply. They let whoever edits a resource keep the operator busy.
    sdk_annotations: bool
    # Operator SDK's controller metrics are served, and `osdk_metric` has a port to post to.
    sdk_metrics: bool

    # Every object that a run creates is marked as its own, orphans are adopted, and takeovers are refused.
    # Otherwise only a POST gets an owner reference.
    strict_ownership: bool
    # A change to any object that the last run read queues the resource. Otherwise only a change to a child does.
    watches_all_reads: bool
    # Deleting a resource kills its run at once. Otherwise the run finishes first.
    cancels_run_on_deletion: bool


NATIVE = Profile(
    default_core=ansible_core.CURRENT,
    default_deadline=600.0,
    default_period=600.0,
    prefers_working_directory=False,
    sdk_run_environment=False,
    sdk_status=False,
    sdk_annotations=False,
    sdk_metrics=False,
    strict_ownership=True,
    watches_all_reads=True,
    cancels_run_on_deletion=True,
)

SDK = Profile(
    default_core=ansible_core.SDK,
    default_deadline=None,
    default_period=36000.0,
    prefers_working_directory=True,
    sdk_run_environment=True,
    sdk_status=True,
    sdk_annotations=True,
    sdk_metrics=True,
    strict_ownership=False,
    watches_all_reads=False,
    cancels_run_on_deletion=False,
)

BY_NAME = {"native": NATIVE, "sdk": SDK}
