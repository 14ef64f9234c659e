"""How an image is stored on disk: a folder with manifest.json, and with blobs/DIGEST for each blob."""

import hashlib
import io
import json
import shutil
import tarfile
from pathlib import Path
from typing import IO

MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json"
CONFIG_TYPE = "application/vnd.oci.image.config.v1+json"
LAYER_TYPE = "application/vnd.oci.image.layer.v1.tar"
COMPRESSIONS = {b"\x1f\x8b": "+gzip", b"\x28\xb5": "+zstd"}


def short_name(reference: str) -> str:
    """`NAME:TAG` without the registry or `library/`, because the mirror replaces every registry."""
    first, slash, rest = reference.partition("/")
    if slash and ("." in first or ":" in first or first == "localhost"):
        reference = rest
    reference = reference.removeprefix("library/")
    return reference if ":" in reference else f"{reference}:latest"


def add_blob(folder: Path, content: IO[bytes]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / "draft"
    with draft.open("w+b") as file:
        shutil.copyfileobj(content, file)
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return draft.replace(folder / digest)


def write_manifest(image: Path, config: Path, layers: list[Path]) -> None:
    def describe(blob: Path, media_type: str) -> dict[str, object]:
        with blob.open("rb") as file:
            compression = COMPRESSIONS.get(file.read(2), "")
        return {"mediaType": media_type + compression, "digest": f"sha256:{blob.name}", "size": blob.stat().st_size}

    manifest = {
        "schemaVersion": 2,
        "mediaType": MANIFEST_TYPE,
        "config": describe(config, CONFIG_TYPE),
        "layers": [describe(layer, LAYER_TYPE) for layer in layers],
    }
    (image / "manifest.json").write_text(json.dumps(manifest))


def export(image: Path, name: str, file: Path) -> None:
    """Write the image as a Docker archive."""
    manifest = json.loads((image / "manifest.json").read_text())
    config, *layers = (part["digest"].removeprefix("sha256:") for part in (manifest["config"], *manifest["layers"]))
    index = json.dumps([{"Config": config, "RepoTags": [name], "Layers": layers}]).encode()
    with tarfile.open(file, "w", dereference=True) as tar:
        for blob in dict.fromkeys([config, *layers]):
            tar.add(image / "blobs" / blob, blob)
        entry = tarfile.TarInfo("manifest.json")
        entry.size = len(index)
        tar.addfile(entry, io.BytesIO(index))
