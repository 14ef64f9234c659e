"""Encrypts and decrypts streams in the age format, which `age --decrypt` can open."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import pyrage

from rolecall_jobs.errors import PermanentError

Write = Callable[[bytes], object]


class Key:
    """An age identity file.

    The first identity encrypts and any of them decrypts, so put a new key above the old ones.
    """

    def __init__(self, text: str) -> None:
        lines = [line.strip() for line in text.removeprefix("\ufeff").splitlines()]
        self._identities = []
        with contextlib.suppress(pyrage.IdentityError):
            self._identities = [pyrage.x25519.Identity.from_str(line) for line in lines if line and line[0] != "#"]
        if not self._identities:
            raise PermanentError("The Secret in encryption.secretName needs the output of age-keygen under `key`.")
        self.recipient = str(self._identities[0].to_public())

    @classmethod
    def mounted(cls, file: Path) -> Self | None:
        return cls(file.read_text(errors="replace")) if file.exists() else None

    def encrypt(self, chunks: Iterable[bytes], write: Write) -> None:
        with _Pipe(chunks, write) as pipe:
            pyrage.encrypt_io(pipe, pipe, [self._identities[0].to_public()])

    def decrypt(self, chunks: Iterable[bytes], write: Write, name: str) -> None:
        try:
            with _Pipe(chunks, write) as pipe:
                pyrage.decrypt_io(pipe, pipe, self._identities)
        except (pyrage.DecryptError, OSError) as error:
            if "No matching keys" in str(error):
                raise PermanentError(
                    f"{name} was encrypted for another key. Add that key to the Secret in encryption.secretName."
                ) from None
            raise PermanentError(f"{name} is damaged: it cannot be decrypted ({error}).") from None


class _Pipe:
    """A file-like reader and writer for pyrage.

    pyrage turns any exception from these into text, so the original is saved and raised again on exit.
    """

    def __init__(self, chunks: Iterable[bytes], write: Write) -> None:
        self._chunks, self._write = iter(chunks), write
        self._rest = memoryview(b"")
        self._error: BaseException | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        if self._error:
            raise self._error

    def read(self, size: int) -> bytes:
        with self._keeping_errors():
            self._rest = self._rest or memoryview(next(filter(None, self._chunks), b""))
        data, self._rest = bytes(self._rest[:size]), self._rest[size:]
        return data

    def write(self, data: bytes) -> int:
        with self._keeping_errors():
            self._write(data)
        return len(data)

    def flush(self) -> None:
        """Does nothing, because nothing is buffered."""

    @contextlib.contextmanager
    def _keeping_errors(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._error = self._error or error
            raise
