"""Hands what a fuzzer's harness makes of its inputs to the judge of each target."""

import collections
import hashlib
import io
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from judges import tools
from judges.dawn import Dawn
from judges.khronos_routes import glsl_refusals, spirv_refusals
from judges.microsoft import Microsoft
from judges.sweep import Failures, sweep
from text_routes import assert_tint_accepts, compile_hlsl

TARGETS = ("dxil", "hlsl", "spirv", "glsl", "wgsl")  # as UmberTarget numbers them
BATCH = 500
FXCS_FAULTS = re.compile(r"[Ii]nternal ([Cc]ompiler )?[Ee]rror|compiler crashed|X3511|X3662")
UNDEFINED = re.compile(r"Loop must have break|out.of.bounds|Assignment of undefined values")


class Printed(NamedTuple):
    """To the judges it is like an umber.Output."""

    target: str
    code: bytes
    reflection: Any
    is_guarded: bool

    @property
    def text(self) -> str:
        return self.code.decode()


def outputs_of(program: Path, files: list[Path]) -> Iterator[tuple[str, Printed]]:
    """Each is named by its input's digest, as libFuzzer names files, and its own."""
    settings = tools.environment(UMBER_FUZZ_PRINT="1")
    printed = subprocess.run([program, *files], env=settings, capture_output=True, check=True)
    stream = io.BytesIO(printed.stdout)
    while line := stream.readline():
        given, code, reflection = (stream.read(int(stream.readline())) for _ in range(3))
        number, is_guarded = map(int, line.split())
        target = TARGETS[number]
        name = f"{hashlib.sha1(given).hexdigest()}-{hashlib.sha1(code).hexdigest()[:6]}.{target}"
        yield name, Printed(target, code, json.loads(reflection), bool(is_guarded))


def refusals(outputs: dict[str, Any], microsoft: Microsoft, dawn: Dawn) -> dict[str, str]:
    def of(*targets: str) -> dict[str, Any]:
        return {name: output for name, output in outputs.items() if output.target in targets}

    return {
        **sweep(of("dxil"), lambda name: microsoft.validate(outputs[name].code)),
        **sweep(of("hlsl"), lambda name: compile_hlsl(microsoft, outputs[name])),
        **sweep(of("wgsl"), lambda name: assert_tint_accepts(dawn, outputs[name].text)),
        **spirv_refusals(of("spirv")),
        **glsl_refusals(of("glsl")),
    }


def excuse(output: Printed, message: str, microsoft: Microsoft) -> str | None:
    """Why a refusal is not Umber's fault, if it is not. docs/fuzzing.md explains each."""
    if output.target != "hlsl":
        return None
    if not output.is_guarded and UNDEFINED.search(message):
        return "the source has undefined behaviour, and guards are off"
    if output.reflection["shader_model"] < "6" and FXCS_FAULTS.search(message):
        for_dxc = output._replace(reflection=output.reflection | {"shader_model": "6.0"})
        if not sweep([for_dxc], lambda each: compile_hlsl(microsoft, each)):
            return "FXC fails on HLSL that DXC takes"
    return None


def judge(
    program: Path, files: list[Path], folder: Path, microsoft: Microsoft, dawn: Dawn
) -> tuple[Failures, collections.Counter[str]]:
    """Judges each different output once, and saves those that fail. Also counts the excuses."""
    failures, excuses, seen = Failures(), collections.Counter[str](), set()
    for start in range(0, len(files), BATCH):
        outputs = {}
        for name, output in outputs_of(program, files[start : start + BATCH]):
            if (digest := hashlib.sha1(output.code).digest()) not in seen:
                seen.add(digest)
                outputs[name] = output
        for name, message in refusals(outputs, microsoft, dawn).items():
            if reason := excuse(outputs[name], message, microsoft):
                excuses[reason] += 1
            else:
                failures[name] = message
                (folder / name).write_bytes(outputs[name].code)
    failures.total = len(seen)
    return failures, excuses
