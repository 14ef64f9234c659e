"""Storage in any S3 service. Credentials come from the environment or the pod's identity, as for every AWS client."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

import boto3
import botocore.config
import botocore.exceptions

from rolecall_jobs.errors import JobError
from rolecall_jobs.request import S3_CA_FILE, Bucket
from rolecall_jobs.storage import CHUNK

PART = 16 * 2**20  # an upload has at most 10,000 parts, so a file at most 156 GiB
COPIED_PART = 256 * 2**20
_CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_ADVICE = {
    "NoSuchBucket": "create the bucket, or correct s3.bucket",
    "InvalidAccessKeyId": "correct the Secret in s3.secretName",
    "SignatureDoesNotMatch": "correct the Secret in s3.secretName",
    "AccessDenied": "allow these credentials to list, read, write and delete there",
    "NoCredentialsError": "set s3.secretName, or s3.serviceAccountName to an account with an identity",
    "SSLError": "set s3.caSecretName to a Secret with the service's ca.crt",
    "EndpointConnectionError": "check s3.endpoint",
}


class S3:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket.bucket
        self._prefix = "".join(f"{part}/" for part in bucket.prefix.split("/") if part)
        # Many services refuse Amazon's newer checksums. Each file is read back and compared anyway.
        config = botocore.config.Config(
            connect_timeout=10,
            retries={"mode": "standard", "max_attempts": 4},
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
            s3={"addressing_style": bucket.addressing},
        )
        trusted = str(S3_CA_FILE) if S3_CA_FILE.exists() else None
        # Strip the newline that a Secret made from a file ends in. The error for such a header would quote the key.
        login = {name.lower(): os.environ[name].strip() for name in _CREDENTIALS if name in os.environ}
        with self._as_job_error(""):
            self._client = boto3.client(
                "s3", endpoint_url=bucket.endpoint, region_name=bucket.region, verify=trusted, config=config, **login
            )

    def url(self, path: str) -> str:
        return f"s3://{self._bucket}/{self._prefix}{path}"

    @contextlib.contextmanager
    def writer(self, path: str) -> Iterator["_Upload"]:
        call = functools.partial(self._call, path)
        upload = _Upload(functools.partial(call, UploadId=call("create_multipart_upload")["UploadId"]))
        try:
            yield upload
            upload.complete()
        except BaseException:
            with contextlib.suppress(JobError):
                upload.call("abort_multipart_upload")
            raise

    def read(self, path: str) -> Iterator[bytes]:
        with self._as_job_error(path), contextlib.closing(self._call(path, "get_object")["Body"]) as body:
            yield from body.iter_chunks(CHUNK)

    def files(self, path: str) -> dict[str, float]:
        found = {key: entry["LastModified"].timestamp() for key, entry in self._list("list_objects_v2", path)}
        return {key: time for key, time in found.items() if not key.endswith("/")}

    def rename(self, old: str, new: str) -> None:
        """Copies, then deletes.

        boto3's own copy is not used: it relies on multipart ETags, which some services lack.
        """
        source, size = {"Bucket": self._bucket, "Key": self._prefix + old}, self._size(old)
        if size <= COPIED_PART:
            self._call(new, "copy_object", CopySource=source)
        else:
            with self.writer(new) as upload:
                for start in range(0, size, COPIED_PART):
                    upload.copy(source, f"bytes={start}-{min(start + COPIED_PART, size) - 1}")
        if self._size(new) != size:
            raise JobError(f"{self.url(new)}: after renaming, the copy in S3 has a different size than the original")
        self.remove(old)

    def remove(self, path: str) -> None:
        self._call(path, "delete_object")

    def drop_unfinished_uploads(self, folder: str, before: float) -> None:
        for key, entry in self._list("list_multipart_uploads", folder):
            if "Initiated" in entry and entry["Initiated"].timestamp() < before:
                self._call(key, "abort_multipart_upload", UploadId=entry["UploadId"])

    def _size(self, path: str) -> int:
        return int(self._call(path, "head_object")["ContentLength"])

    def _list(self, operation: str, path: str) -> Iterator[tuple[str, dict[str, Any]]]:
        with self._as_job_error(path):
            for page in self._client.get_paginator(operation).paginate(Bucket=self._bucket, Prefix=self._prefix + path):
                for entry in page.get("Contents") or page.get("Uploads") or []:
                    key = entry["Key"].removeprefix(self._prefix)
                    if not path or key == path or key.startswith(f"{path}/"):
                        yield key, entry

    def _call(self, path: str, operation: str, **arguments: Any) -> dict[str, Any]:
        with self._as_job_error(path):
            return dict(getattr(self._client, operation)(Bucket=self._bucket, Key=self._prefix + path, **arguments))

    @contextlib.contextmanager
    def _as_job_error(self, path: str) -> Iterator[None]:
        """Turns a boto error into a JobError that names the path and gives advice."""
        try:
            yield
        except (botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError, ValueError) as error:
            # Show only the error code of a response. Its text may quote the request, including the access key.
            code = (getattr(error, "response", None) or {}).get("Error", {}).get("Code")
            advice = _ADVICE.get(code or type(error).__name__)
            cause = code or ("the credentials are malformed" if "header" in str(error).lower() else error)
            raise JobError(f"{self.url(path)}: {cause}" + (f"; {advice}" if advice else "")) from None


class _Upload:
    def __init__(self, call: Callable[..., dict[str, Any]]) -> None:
        self.call = call
        self._pending = bytearray()
        self._parts: list[dict[str, Any]] = []

    def write(self, data: bytes) -> None:
        self._pending += data
        if len(self._pending) >= PART:  # some services require all parts but the last to have the same size
            self._send(PART)

    def copy(self, source: dict[str, str], span: str) -> None:
        number = len(self._parts) + 1
        reply = self.call("upload_part_copy", PartNumber=number, CopySource=source, CopySourceRange=span)
        self._parts.append({"PartNumber": number, "ETag": reply["CopyPartResult"]["ETag"]})

    def complete(self) -> None:
        if self._pending or not self._parts:
            self._send(len(self._pending))
        self.call("complete_multipart_upload", MultipartUpload={"Parts": self._parts})

    def _send(self, size: int) -> None:
        part, self._pending = self._pending, self._pending[size:]
        del part[size:]
        number = len(self._parts) + 1
        reply = self.call("upload_part", PartNumber=number, Body=part)
        self._parts.append({"PartNumber": number, "ETag": reply["ETag"]})
