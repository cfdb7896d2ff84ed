"""A judge's process, kept running across cases. hosts/wire.h describes the framing."""

import os
import select
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from . import tools

END_OF_REPLY = 0xFFFFFFFF


class JudgeError(Exception):
    """A judge refused its input, crashed on it, or ran out of time."""


def encode(field: object) -> bytes:
    """Numbers become words, strings byte strings, a tuple its items, a list its count and items."""
    match field:
        case int():
            return struct.pack("<I", field & 0xFFFFFFFF)
        case float():
            return struct.pack("<f", field)
        case str():
            return encode(field.encode())
        case bytes():
            return encode(len(field)) + field + bytes(4 - len(field) % 4)
        case tuple():
            return b"".join(map(encode, field))
        case list():
            return encode((len(field), *field))
    raise TypeError(f"cannot send {field!r}")


class Host:
    """Starts on the first request, and again after one that crashed it or took too long."""

    timeout: float = 120  # seconds for each request

    def __init__(self, command: Sequence[str | Path], **settings: str) -> None:
        self.command = command
        self.environment = tools.environment(**settings)
        self.process: subprocess.Popen[bytes] | None = None
        self.log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        self.log.close()

    def stop(self) -> None:
        if self.process:
            with self.process:
                self.process.kill()
            self.process = None

    def request(self, fields: Iterable[object]) -> list[bytes]:
        """The reply's fields after the error field. Raises JudgeError if there is an error."""
        self.log.seek(0)
        self.log.truncate()
        payload = encode(tuple(fields))
        try:
            error, *reply = self._exchange(encode(len(payload)) + payload)
        except (EOFError, BrokenPipeError, TimeoutError) as failure:
            self.stop()
            self.log.seek(0)
            log = self.log.read()[-2000:].decode(errors="replace")
            raise JudgeError(f"{type(self).__name__}: {failure}\n{log}") from None
        except BaseException:
            self.stop()  # Half a reply may be waiting.
            raise
        if error:
            raise JudgeError(error.decode(errors="replace").strip("\0\n"))
        return reply

    def _exchange(self, request: bytes) -> list[bytes]:
        pipe = subprocess.PIPE
        process = self.process = self.process or subprocess.Popen(
            self.command, bufsize=0, stdin=pipe, stdout=pipe, stderr=self.log, env=self.environment
        )
        assert process.stdin and process.stdout
        output = process.stdout.fileno()
        deadline = time.monotonic() + self.timeout

        def read(size: int) -> bytes:
            data = bytearray()
            while len(data) < size:
                if not select.select([output], [], [], max(0, deadline - time.monotonic()))[0]:
                    raise TimeoutError(f"no answer in {self.timeout} s")
                if not (piece := os.read(output, min(size - len(data), 1 << 20))):
                    raise EOFError(f"ended with status {process.wait()}")
                data += piece
            return bytes(data)

        unsent = memoryview(request)
        while unsent:
            unsent = unsent[process.stdin.write(unsent) :]
        reply = []
        while (size := int.from_bytes(read(4), "little")) != END_OF_REPLY:
            reply.append(read(size))
        return reply
