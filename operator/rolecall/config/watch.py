"""The keys of a watch, with their types and defaults."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic.alias_generators import to_camel

from rolecall import bundle
from rolecall.config import ansible_core as cores
from rolecall.config import durations
from rolecall.config.profile import BY_NAME, Profile
from rolecall.config.role_scan import RoleScan
from rolecall.kube import field_paths, selectors

Duration = Annotated[float, pydantic.BeforeValidator(durations.parse)]
Name = Annotated[str, pydantic.StringConstraints(min_length=1)]
Names = Annotated[
    tuple[Name, ...], pydantic.BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Section(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=to_camel, frozen=True)


class KindName(Section):
    group: str = ""
    version: Name
    kind: Name

    @property
    def full_name(self) -> tuple[str, str, str]:
        return self.group, self.version, self.kind

    @pydantic.field_validator("kind")
    @classmethod
    def _validate_kind(cls, kind: str) -> str:
        if not (kind.isascii() and kind.replace("-", "").isalnum()):
            raise ValueError(f"{kind!a} cannot be a kind; write it as its CRD does, such as ConfigMap")
        return kind

    @pydantic.field_validator("version")
    @classmethod
    def _validate_version(cls, version: str) -> str:
        if "/" in version:
            group, _, rest = version.rpartition("/")
            raise ValueError(f"write the two parts separately: `group: {group}` and `version: {rest}`")
        return version


class Expression(Section):
    key: Name
    operator: selectors.Operator
    values: list[str] = []

    @pydantic.model_validator(mode="after")
    def _validate_values(self) -> Self:
        if bool(self.values) != self.operator.endswith("In"):
            raise ValueError("give `values` with the operators In and NotIn, and none with Exists and DoesNotExist")
        return self


class Selector(Section):
    match_labels: dict[str, str] = {}
    match_expressions: list[Expression] = []

    def matches(self, labels: dict[str, str] | None) -> bool:
        requirements = [selectors.Requirement(key, "In", (value,)) for key, value in self.match_labels.items()]
        requirements += [selectors.Requirement(e.key, e.operator, tuple(e.values)) for e in self.match_expressions]
        return selectors.matches(requirements, labels)


class Content(Section):
    """After loading, `playbook` and `role` are absolute paths, and at most one of them is set."""

    playbook: str = ""
    role: str = ""
    vars: dict[str, Any] = {}


def _field(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _field_name(path: str) -> str:
    if not re.fullmatch(r"spec(\.[\w-]+)+", path):
        raise ValueError(f"write the path of a field in the spec, such as spec.inheritedMetadata, not {path!r}")
    return path


class Finalizer(Content):
    name: Name
    only_if: dict[str, Any] = {}
    unless_orphaned: bool = False

    def is_wanted_by(self, resource: dict[str, Any]) -> bool:
        return all(_field(resource, path) == value for path, value in self.only_if.items())

    @pydantic.model_validator(mode="after")
    def _validate_content(self) -> Self:
        if not (self.playbook or self.role or self.vars):
            raise ValueError("add `playbook` or `role`, or `vars` that tell the watch's own role to clean up")
        return self


FieldName = Annotated[str, pydantic.AfterValidator(_field_name)]


class Parent(Section):
    """A resource of the same API group and namespace, whose metadata this one passes on too."""

    kind: Names  # the first that has a resource of the name
    name_field: FieldName


class Shared(KindName):
    """Retained objects that take a resource's metadata although its runs may never read them."""

    selector: Name

    @pydantic.field_validator("selector")
    @classmethod
    def _validate_selector(cls, selector: str) -> str:
        if "{name}" not in selector:
            raise ValueError("put {name} in it, so that each resource selects only its own objects")
        selectors.parse_strictly(selector.replace("{name}", "NAME"))
        return selector


class Inheritance(Section):
    field: FieldName
    parent: Parent | None = None
    shared: list[Shared] = []


def _module_pattern(pattern: str) -> str:
    if not re.fullmatch(r"[\w.*-]+", pattern):
        raise ValueError("name one module in each item, such as my_module, my.collection.module or my.collection.*")
    return pattern


def _kind_and_group(entry: object) -> str:
    if isinstance(entry, dict) and "kind" in entry:  # as in `blacklist`
        entry = f"{entry['kind']}.{entry.get('group') or ''}".rstrip(".")
    if not (isinstance(entry, str) and re.fullmatch(r"[A-Z][\w-]*(\.[a-z0-9.-]+)?", entry)):
        raise ValueError(f"write a kind, with or without its group, such as Secret or Deployment.apps, not {entry!r}")
    return entry


def _core_name(name: object) -> str:
    """Validates `ansibleCore`. YAML reads an unquoted version as a float, so convert that back."""
    text = f"{name:.2f}" if isinstance(name, float) else str(name)
    cores.named(text)
    return text


class Watch(KindName, Content):
    profile_name: Literal["native", "sdk"] = pydantic.Field("sdk", alias="profile")
    ansible_core: Annotated[str, pydantic.BeforeValidator(_core_name)] = ""
    reconcile_period: Duration = 0
    reconcile_period_with_checks: Duration = 0
    run_deadline: Duration | None = None
    fast_modules: list[Annotated[str, pydantic.AfterValidator(_module_pattern)]] = []
    chart: str = ""
    override_values: dict[str, Any] = {}
    spec_variables: bool = True
    confined: bool = False
    service_account_field: str = ""
    writes: list[Annotated[str, pydantic.BeforeValidator(_kind_and_group)]] | None = None
    leave_fields: list[
        Annotated[field_paths.IgnoredField, pydantic.PlainValidator(field_paths.parse_ignored_field)]
    ] = []
    inherited_metadata: Inheritance | None = None
    watched_with: Names = ()
    stop_fights: bool = True
    overwrite_existing: bool = False
    hooks: list[Name] = []
    keep_runs: Annotated[int, pydantic.Field(ge=0, le=50)] = 20
    save_status: list[Name] = []
    unmasked_status: list[Name] = []
    keep_keys: list[Name] = []
    manage_status: bool = True
    watch_dependent_resources: bool = True
    watch_cluster_scoped_resources: bool = False
    watch_annotations_changes: bool = False
    snake_case_parameters: bool = True
    mark_unsafe: bool = True
    max_runner_artifacts: pydantic.NonNegativeInt = 20
    selector: Selector = Selector()
    blacklist: list[KindName] = []
    finalizer: Finalizer | None = None
    _collection: Path | None = None
    _role_scan: RoleScan = RoleScan()

    @pydantic.model_validator(mode="after")
    def _validate_content(self) -> Self:
        if not (self.playbook or self.role):
            raise ValueError(f"add `role: NAME`, `playbook: PATH` or `chart: PATH` to say what runs for {self.kind}")
        if self.override_values and not self.chart:
            raise ValueError("`overrideValues` is for a `chart`; give a role its `vars`")
        return self

    def service_account_of(self, resource: dict[str, Any]) -> str | None:
        """The user name of the ServiceAccount that runs impersonate, if the watch has `serviceAccountField`.

        Raises ValueError if the resource does not name a valid one.
        """
        if not self.service_account_field:
            return None
        name, namespace = _field(resource, self.service_account_field), resource["metadata"].get("namespace")
        if not (namespace and isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9.-]*", name)):
            raise ValueError(f"{self.service_account_field}: name a ServiceAccount of this resource's namespace.")
        return f"system:serviceaccount:{namespace}:{name}"

    @property
    def collection(self) -> Path | None:
        """The folder of the collection whose watches.yaml defines this watch, if any."""
        return self._collection

    def from_collection(self, collection: Path) -> Self:
        self._collection = self._collection or collection
        return self

    @property
    def role_scan(self) -> RoleScan:
        return self._role_scan

    def with_role_scan(self, text: RoleScan) -> Self:
        self._role_scan = text
        return self

    @property
    def profile(self) -> Profile:
        return BY_NAME[self.profile_name]

    @property
    def core(self) -> cores.Core:
        """The ansible-core that its runs use."""
        return cores.named(self.ansible_core or (cores.CURRENT if self.is_bundled else self.profile.default_core))

    @property
    def is_bundled(self) -> bool:
        """Whether it names a role or playbook of rolecall.ops."""
        path = Path(self.playbook or self.role)
        in_bundle = any(path.is_relative_to(bundle.ROOT / part) for part in ("roles", "playbooks"))
        return in_bundle or "/ansible_collections/rolecall/ops/" in str(path)

    @property
    def deadline(self) -> float | None:
        """Seconds that a run may take."""
        if self.run_deadline is None:
            return self.profile.default_deadline
        return self.run_deadline or None

    def period(self, flag: float | None, has_checks: bool = False) -> float | None:
        """Seconds between periodic reconciles, or None for never. `flag` is `--reconcile-period`."""
        if has_checks and self.reconcile_period_with_checks:
            return self.reconcile_period_with_checks
        return self.reconcile_period or (self.profile.default_period if flag is None else flag) or None
