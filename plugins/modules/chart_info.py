"""Describe a Helm chart on disk."""

from __future__ import annotations

DOCUMENTATION = r"""
module: chart_info
short_description: Read the name, the version and a digest of a chart
description:
  - The digest covers all of the chart's files, so it changes with any edit, even if the version stays the same.
author: The rolecall maintainers
options:
  path:
    description: The chart's folder, or its archive.
    type: path
    required: true
"""

EXAMPLES = r"""
- name: Read the chart
  rolecall.ops.chart_info:
    path: charts/bookstore
"""

RETURN = r"""
chart:
  description: The chart's name as C(chart), its C(version) and its C(digest).
  returned: success
  type: dict
"""

import hashlib
import tarfile
from pathlib import Path

import yaml
from ansible.module_utils.basic import AnsibleModule

from rolecall.util import safe_yaml


def files_of(path: Path) -> dict[str, bytes]:
    if path.is_dir():
        inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
        return {str(name): (path / name).read_bytes() for name in inside if not str(name).startswith(".")}
    with tarfile.open(path) as archive:
        streams = ((member.name.partition("/")[2], archive.extractfile(member)) for member in archive)
        return {name: stream.read() for name, stream in streams if stream}


def main() -> None:
    module = AnsibleModule({"path": {"type": "path", "required": True}}, supports_check_mode=True)
    try:
        files = files_of(Path(module.params["path"]))
        metadata = safe_yaml.load(files["Chart.yaml"], yaml.BaseLoader)
        chart = {"chart": metadata["name"], "version": metadata["version"]}
    except (OSError, tarfile.TarError, yaml.YAMLError, KeyError, TypeError) as error:
        module.fail_json(msg=f"{module.params['path']} is not a chart with a name and version in Chart.yaml: {error}")
    sums = sorted((name, hashlib.sha256(content).hexdigest()) for name, content in files.items())
    module.exit_json(changed=False, chart=chart | {"digest": hashlib.sha256(repr(sums).encode()).hexdigest()[:16]})


if __name__ == "__main__":
    main()
