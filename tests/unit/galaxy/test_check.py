import os
import re
import subprocess
import sys

import pytest

from rolecall import bundle
from rolecall.config import project as projects
from rolecall.config import watches_file
from rolecall.galaxy import checking, image
from rolecall_tools.scaffold import new_api, new_project
from tests.support.collections import install, watch, write

TASKS = "roles/thing/tasks/main.yml"


def missing(problems):
    found = (
        re.match(r"(\S+): the (\w+ \S+) needs the collection (.*?), which .* Add it to req", each) for each in problems
    )
    return [" ".join(each.groups()) if each else problem for each, problem in zip(found, problems, strict=True)]


EVERY_KIND_OF_USE = {
    "watches.yaml": watch(
        more="profile: native, playbook: playbooks/site.yml, vars: {a: '{{ 1 | community.general.hashids_encode }}'}"
    ),
    "playbooks/site.yml": """
        - import_playbook: more.yml
        - hosts: localhost
          vars_files: [settings.yml]
          roles: [thing, {role: my.things.role}]
          tasks:
            - include_role: {name: "{{ version }}/late"}
            - include_tasks: "steps/{{ step }}.yml"
    """,
    "playbooks/more.yml": "- {hosts: localhost, collections: [my.things], tasks: [act: {}, debug: {}]}",
    "playbooks/settings.yml": "a: '{{ b | ipaddr }}'",
    "playbooks/steps/one.yml": "- k8s: {template: '{{ playbook_dir }}/../manifests/one.j2'}",
    "manifests/one.j2": "#jinja2:variable_start_string:'[[', variable_end_string:']]'\n{{ .Go }}\n[[ a | json_query(b) ]]",
    "roles/v1/late/tasks/main.yml": "- local_action: ansible.posix.sysctl name=a",
    TASKS: """
        - block:
            - ini_file: {}
          rescue:
            - debug: {var: a | my.things.version}
              with_dig: [a]
        - assert:
            that:
              - a is ansible.utils.ipv4
          when: >-
            a and
            b | selectattr('c', 'ansible.utils.ipv6') | map('json_query', 'd')
    """,
    "roles/thing/handlers/main.yml": "- {community.crypto.openssl_privatekey: {}, listen: a}",
    "roles/thing/defaults/main.yml": "a: 1\nb: \"{{ q('community.general.dig') + query('dig') }}\"",
    "roles/thing/vars/main/more.yml": "a:\n  - |\n    text\n    {{ lookup('amazon.aws.aws_secret') }}",
    "roles/thing/meta/main.yml": "dependencies: [base]",
    "roles/thing/templates/deep/a.conf": "one\n{% if a | reject('my.things.odd') %}{% endif %}",
    "roles/base/tasks/main.yml": "- action: {module: community.docker.docker_image}",
    "hooks/thing/before_a.yml": "- community.general.slack:",
}


def test_every_use_of_an_unlisted_collection_is_reported_even_if_installed_locally(check, home):
    install(home, "my.things", files={"roles/role/tasks/main.yml": "[]"})
    assert missing(check(EVERY_KIND_OF_USE)) == [
        "hooks/thing/before_a.yml:1 module community.general.slack community.general",
        "manifests/one.j2:3 filter json_query community.general",
        "playbooks/more.yml:1 module act my.things",
        "playbooks/settings.yml:1 filter ipaddr ansible.netcommon",
        "playbooks/site.yml:4 role my.things.role my.things",
        "roles/base/tasks/main.yml:1 module community.docker.docker_image community.docker",
        "roles/thing/defaults/main.yml:2 lookup community.general.dig community.general",
        "roles/thing/defaults/main.yml:2 lookup dig community.general",
        "roles/thing/handlers/main.yml:1 module community.crypto.openssl_privatekey community.crypto",
        f"{TASKS}:2 module ini_file community.general",
        f"{TASKS}:4 filter my.things.version my.things",
        f"{TASKS}:5 lookup dig community.general",
        f"{TASKS}:8 test ansible.utils.ipv4 ansible.utils",
        f"{TASKS}:11 filter json_query community.general",
        f"{TASKS}:11 test ansible.utils.ipv6 ansible.utils",
        "roles/thing/templates/deep/a.conf:2 test my.things.odd my.things",
        "roles/thing/vars/main/more.yml:4 lookup amazon.aws.aws_secret amazon.aws",
        "roles/v1/late/tasks/main.yml:1 module ansible.posix.sysctl ansible.posix",
        "watches.yaml:1 filter community.general.hashids_encode community.general",
    ]


def test_text_that_only_looks_like_a_missing_plugin_is_not_reported(check, project):
    install(project / "collections", "our.own")
    files = {
        "ansible.cfg": "[defaults]\ncollections_path = collections",
        "roles/thing/meta/main.yml": "collections: [not.used, kubernetes.core, our.own]",
        "roles/thing/filter_plugins/a.py": "class FilterModule:\n  filters = lambda _: dict(json_query=len)",
        "roles/thing/library/deep/ini_file.py": "",
        "roles/thing/lookup_plugins/dig.py": "",
        TASKS: """
            - &first {helm: {}, name: Not the one of community.general, async: 1}
            - {<<: *first, when: "a == '{{ b }}'"}
            - {act: {when: a | no.such.filter}, with_dig: ["{{ a | json_query | our.own.version | d | map(attribute='b') }}"]}
            - {ini_file: {a: !unsafe "{{ a | ipaddr }}", b: "{{ '{{ a | ipaddr }}' }}"}}  # {{ a | ipaddr }}
            - {operator_sdk.util.k8s_status: {}, when: "'ipaddr' is filter and a | ipaddr"}
            - {action: "{{ computed }}", when: "a | selectattr('b', '==', 1) | select(computed) is ansible.builtin.any"}
            - {meta: end_play}
        """,
        "roles/thing/tasks/manifests.yml": "---\nkind: A\n---\nkind: B",
        "roles/thing/templates/a.j2": "{% raw %}{{ a | ipaddr }}{% endraw %}{% macro q(a) %}{% endmacro %}{{ q('b') }}",
        "roles/thing/templates/chart.yaml": "{{ .Values.a | toYaml }}",
        "roles/thing/templates/logo.png": b"\x89PNG\xff\x00",
        "roles/thing/files/a.yml": "a: '{{ a | ipaddr }}'",
        "roles/thing/molecule/default/converge.yml": "- {hosts: all, tasks: [docker_image: {}]}",
        "roles/unused/tasks/main.yml": "- docker_image:",
        "molecule/default/verify.yml": "- {hosts: all, tasks: [docker_image: {}]}",
    }
    assert check(files) == []


def test_a_misspelt_name_is_found_unless_the_image_gets_another_version(check):
    tasks = "- kubernetes.core.k9s:\n- debug: {msg: '{{ a | to_jsn }}'}\n- include_role: {name: nobody.role}"
    module, jinja, role = check({TASKS: tasks})
    assert "the module kubernetes.core.k9s is not in kubernetes.core" in module
    assert "to_jsn is neither Ansible's nor the project's" in jinja and "nobody.role is not in the project" in role
    assert check({"requirements.yml": "collections: [kubernetes.core:99.0.0]\nroles: [nobody.role]"}) == [jinja]


def test_a_collections_dependencies_count_and_its_roles_are_scanned(check, home):
    role = {"roles/role/tasks/main.yml": "- {act: {}, when: a | ansible.utils.ipaddr and b | json_query}"}
    folder = install(home, "my.things", dependencies={"ansible.netcommon": "*"}, files=role)
    assert missing(check({"watches.yaml": watch(more="profile: native, role: my.things.role")}))[-1].startswith(
        "watches.yaml:1 role"
    )
    assert missing(check({"requirements.yml": "collections: [my.things]"})) == [
        f"{folder}/roles/role/tasks/main.yml:1 filter json_query community.general"
    ]


def test_inside_the_image_the_installed_collections_are_checked(check, project, home, monkeypatch):
    monkeypatch.setattr(projects, "IN_THE_IMAGE", project)
    install(home, "from.base")
    files = {"requirements.yml": "collections: [my.things]", TASKS: "- from.base.act:\n- my.things.act:"}
    (problem,) = check(files)
    assert "my.things.act" in problem and problem.endswith("Have the Dockerfile install requirements.yml.")
    assert not image.hidden(project)


@pytest.mark.parametrize("content", ["role: /opt/ansible/roles/thing", "playbook: /opt/ansible/site.yml"])
def test_a_path_under_opt_ansible_maps_to_the_project(check, content):
    files = {"site.yml": "- roles: [/opt/ansible/roles/thing]", TASKS: "- ini_file:"}
    problems = check(files | {"watches.yaml": watch(more=f"profile: native, {content}")})
    assert missing(problems) == [f"{TASKS}:1 module ini_file community.general"]


def test_only_a_project_that_builds_an_image_has_collections_hidden(project):
    assert not image.hidden(project)
    write(project, {"Dockerfile": "RUN ansible-galaxy collection install \\\n  ansible.netcommon && ls a.b"})
    assert "community.general" in image.hidden(project)
    assert not {"kubernetes.core", "ansible.netcommon", "ansible.utils"} & image.hidden(project).keys()


def test_unparsable_files_and_uninstalled_collections_are_listed_as_unchecked(project):
    write(project, {TASKS: "- a: [", "roles/thing/templates/a.j2": "a\n{{ a", "requirements.yml": "collections: [a.b]"})
    result = checking.check(project / "watches.yaml", watches_file.load(project / "watches.yaml"))
    assert [note.partition(": not ")[0] for note in result.unchecked] == [
        f"{TASKS}:2",
        "roles/thing/templates/a.j2:2",
        "a.b",
    ]


@pytest.mark.parametrize("folder", [".", "examples/bookstore", "examples/gateway"])
def test_our_own_projects_pass(folder, home):
    file = bundle.ROOT / folder / "watches.yaml"
    assert checking.check(file, watches_file.load(file)) == checking.CheckResult([], [])


def test_our_dockerfile_keeps_the_collections_that_the_check_assumes():
    kept = re.findall(r"! -name (\w+)", (bundle.ROOT / "deploy/Dockerfile").read_text())
    assert {*kept, "operator_sdk"} == {"mysql", *(name.partition(".")[0] for name in image.ALWAYS)}


def test_a_new_project_builds_with_no_network(tmp_path, home):
    new_project.additions(tmp_path, "example.com", "shop").write()
    (command,) = re.findall("(?m)^RUN (.*)", (tmp_path / "Dockerfile").read_text())
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"  # noqa: PTH120
    environment = os.environ | {"PATH": path, "ANSIBLE_GALAXY_SERVER": "http://127.0.0.1:1", "LC_ALL": "C.UTF-8"}
    built = subprocess.run(
        command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert built.returncode == 0, built.stderr
    new_api.additions(tmp_path, "web", "v1", "Widget", None, None).write()
    assert checking.check(
        tmp_path / "watches.yaml", watches_file.load(tmp_path / "watches.yaml")
    ) == checking.CheckResult([], [])


def test_a_file_of_requirements_is_followed_through_the_dockerfile(check):
    files = {TASKS: "- community.general.ini_file:", "ansible/reqs.yml": "collections: [community.general]"}
    for target, installed in (("/tmp/requirements.yml", "/tmp/requirements.yml"), ("${HOME}/", "reqs.yml")):
        copy = f"COPY --chown=1001 ansible/reqs.yml {target}"
        assert not check(
            files | {"Dockerfile": f"FROM x\n{copy}\nRUN ansible-galaxy collection install -r {installed}"}
        )


def test_plugins_at_the_projects_root_do_not_count_for_a_role(check, project):
    install(project / "collections", "my.things", files={"plugins/modules/act.py": ""})
    filters = "class FilterModule:\n  def filters(self): return {'loud': str.upper}"
    files = {TASKS: "- my.things.act: {a: '{{ 1 | loud }}'}", "filter_plugins/mine.py": filters, "Dockerfile": "FROM x"}
    assert len(check(files)) == 2
    assert len(check({"Dockerfile": "FROM x\nCOPY collections ${HOME}/.ansible/collections"})) == 1
