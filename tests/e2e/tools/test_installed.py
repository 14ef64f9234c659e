"""The wheel, as a user installs it."""

import shutil
import zipfile

from tests.support import wheel
from tests.support.cluster import ROOT, run


def test_the_wheel_works_away_from_the_checkout(namespace, tmp_path):
    installed = wheel.install(tmp_path)
    tops = {name.split("/")[0] for name in zipfile.ZipFile(installed.wheel).namelist() if ".dist-info/" not in name}
    assert tops == {"rolecall", "rolecall_jobs", "rolecall_sandbox", "rolecall_tools", "ansible_collections"}

    shutil.copy(ROOT / "molecule/app/resource.yaml", tmp_path)
    role = installed.collection / "roles/app/tasks/main.yml"
    role.write_text(role.read_text().replace("replicas are available", "replicas from the wheel are available"))
    options = {"cwd": tmp_path, "env": namespace.cluster.environment}
    rolecall = installed.bin / "rolecall"
    converge = [rolecall, "converge", "-f", "resource.yaml", "-n", namespace.name]
    assert "apps.rolecall.dev" in run([rolecall, "install"], **options).stdout
    assert "2 of 2 replicas from the wheel are available" in run(converge, **options).stdout

    run([rolecall, "role", "copy", "app"], **options)
    assert (tmp_path / "drills/app.yaml").exists() and (tmp_path / "molecule/app/verify.yml").exists()
    copy = tmp_path / "roles/app/tasks/main.yml"
    copy.write_text(copy.read_text().replace("from the wheel", "from a copy"))
    assert "2 of 2 replicas from a copy are available" in run(converge, **options).stdout
