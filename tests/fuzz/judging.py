"""Hands what Umber makes of a fuzzer's inputs to the judge of each target."""

import random
from pathlib import Path

import umber
from judges import khronos
from judges.dawn import Dawn
from judges.microsoft import Microsoft
from judges.sweep import Failures, sweep
from text_routes import compile_hlsl

TARGETS = ("dxil", "hlsl", "spirv", "glsl", "wgsl")


def judge_output(output: umber.Output, target: str, microsoft: Microsoft, dawn: Dawn) -> None:
    if target == "dxil":
        microsoft.validate(output.code)
    elif target == "hlsl":
        compile_hlsl(microsoft, output)
    elif target == "spirv":
        khronos.spirv_val(output.code, "vulkan1.3", "--uniform-buffer-standard-layout")
    elif target == "glsl":
        khronos.glslang_check(output.text, output.reflection["stage"])
    else:
        errors = [m["message"] for m in dawn.messages(output.text) if m["type"] == "error"]
        assert not errors, errors[0]


def judge(files: list[Path], microsoft: Microsoft, dawn: Dawn) -> Failures:
    """Each valid input has one entry point compiled for each target. Umber may still refuse it."""
    outputs = {}
    for file in files:
        try:
            module = umber.Module(file)
        except umber.Error:
            continue
        generator = random.Random(file.name)
        for target in TARGETS if module.entry_points else ["wgsl"]:
            entry = generator.choice(module.entry_points)[0] if target != "wgsl" else None
            sharing = generator.choice([None, "always"])
            try:
                output = module.emit(
                    target=target, entry=entry, share_calls=sharing, assume_overrides=True
                )
            except umber.Error:
                continue
            words = [
                f"{file} -t {target} --assume-overrides",
                entry and f"-e {entry}",
                sharing and "--share-calls always",
            ]
            outputs[" ".join(filter(None, words))] = output, target
    return sweep(outputs, lambda name: judge_output(*outputs[name], microsoft, dawn))
