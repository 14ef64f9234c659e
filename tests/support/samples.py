"""One resource of each bundled kind."""

import yaml

from tests.support.cluster import ROOT


def sample_of(kind):
    """The kind's sample. A backup volume has none, since the operator creates it, so it is that of the sample store."""
    if kind.endswith("BackupVolume"):
        driver = kind.removesuffix("BackupVolume")
        store = sample_of(f"{driver}Cluster")
        name = store["metadata"]["name"]
        return store | {
            "kind": kind,
            "metadata": {"name": f"{name}-{driver.lower()}-backups"},
            "spec": {"cluster": name},
        }
    documents = yaml.safe_load_all((ROOT / f"deploy/samples/{kind.lower()}.yaml").read_text())
    return next(each for each in documents if each["kind"] == kind)
