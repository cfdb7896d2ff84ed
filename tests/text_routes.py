"""Routes through the text that Umber writes: HLSL by DXC or FXC, and WGSL by Dawn."""

from dataclasses import replace

import pytest

import umber
from judges.jobs import Draw
from judges.microsoft import CHROME_DXC_FLAGS, CHROME_FXC_FLAGS, FXC_UNBOUNDED_TABLES, profile
from judges.routes import Route

WGPU_DXC_FLAGS = ("-HV", "2018")


def sample_or_all(count):
    return pytest.mark.parametrize(
        "count", [count, pytest.param(None, marks=pytest.mark.conformance)]
    )


def assert_tint_accepts(dawn, source):
    errors = [m["message"] for m in dawn.messages(source) if m["type"] == "error"]
    assert not errors, errors[0]


def compile_hlsl(microsoft, output, dxc_flags=CHROME_DXC_FLAGS):
    """With the compiler that the output's shader model calls for."""
    facts = output.reflection
    arguments = output.text, facts["name"], profile(facts["stage"], facts["shader_model"])
    if facts["shader_model"] < "6":
        unbounded = FXC_UNBOUNDED_TABLES * ("[] : register" in output.text)
        return microsoft.fxc(*arguments, CHROME_FXC_FLAGS | unbounded).code
    has_16_bits = any("16" in need for need in facts["needs"])
    return microsoft.dxc(*arguments, [*dxc_flags, *["-enable-16bit-types"] * has_16_bits]).code


class Hlsl(Route):
    def __init__(self, microsoft, device, dxc_flags=CHROME_DXC_FLAGS, **options):
        super().__init__(device, target="hlsl", **options)
        self.microsoft = microsoft
        self.dxc_flags = dxc_flags

    def code(self, output):
        return compile_hlsl(self.microsoft, output, self.dxc_flags)


class Wgsl:
    """Rewrites each module whole, so the job's entry points, overrides and bindings still apply."""

    def __init__(self, device, **options):
        self.device = device
        self.options = options

    def rewrite(self, shader):
        return replace(shader, code=umber.compile(shader.code, target="wgsl", **self.options).text)

    def translate(self, work):
        stages = ("vertex", "fragment") if isinstance(work, Draw) else ("shader",)
        return replace(work, **{stage: self.rewrite(getattr(work, stage)) for stage in stages})

    def run(self, *passes):
        return self.device.run(*map(self.translate, passes))
