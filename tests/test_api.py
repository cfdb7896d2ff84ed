"""The API's own promises: messages as data, options, the cache key, memory and threads."""

import ctypes
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

import umber

TARGETS = ["dxil", "hlsl", "spirv", "glsl", "wgsl"]
SCENE = (umber.ROOT / "examples/d3d12_draw.wgsl").read_text()
BLUR = (umber.ROOT / "examples/blur.wgsl").read_text()


def error_in(source):
    return umber.check(source).messages[0]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_places_count_as_webgpu_does(mark, line_break):
    before = f"{mark}// 😀{line_break}{line_break}const é𐐷 = /* 世 */ "
    message = error_in(f"{before}𐐷é;{line_break}")
    line = before.rpartition(line_break)[2]

    def units(text):
        return len(text.encode("utf-16-le")) // 2

    assert (message.offset, message.length) == (len(before.encode()), 6)
    assert (message.line, message.column) == (3, len(line) + 1)
    assert (message.utf16_offset, message.utf16_length) == (units(before), 3)
    assert message.utf16_column == units(line) + 1
    assert message.source_line == f"{line}𐐷é;"


def test_carets_line_up_under_tabs_and_wide_letters():
    _, line, carets = umber.check("\tconst 世界 = 界世;").report.splitlines()[:3]
    assert line == "  1 |     const 世界 = 界世;"
    assert carets == "    | " + " " * 17 + "^^^^"


def test_one_long_line_gives_a_short_excerpt():
    padding = "/*" + "é" * 200_000 + "*/"
    verdict = umber.check(f"{padding} const a = nothing; {padding}")
    assert verdict.messages[0].column == 200_016
    assert "const a = nothing;" in verdict.messages[0].source_line
    assert len(verdict.report) < 1000


def test_an_excerpt_cannot_steer_a_terminal():
    report = umber.check("const a = nothing; // \x1b[2J \u202e \x9b").report
    assert "const a = nothing" in report
    assert not set(report) & set("\x1b\u202e\x9b")


def test_a_short_buffer_gets_what_fits():
    module = umber.Pointer()
    umber.library.umber_parse(umber.as_slice("const = 1;"), None, ctypes.byref(module))
    messages = umber.library.umber_module_messages(module)
    whole = umber.formatted(umber.library.umber_format_messages, messages, umber.PLAIN_TEXT)
    buffer = ctypes.create_string_buffer(b"#" * 20)
    assert umber.library.umber_format_messages(messages, umber.PLAIN_TEXT, buffer, 8) == len(whole)
    assert buffer.raw[:9] == whole[:7].encode() + b"\0#"

    output = umber.Pointer()  # and a module with errors gives no code
    status = umber.library.umber_emit(module, None, ctypes.byref(output))
    umber.library.umber_module_free(module)
    with pytest.raises(umber.Error, match="the module has errors"):
        umber.Output(status, output)


def test_options_may_be_null():
    output = umber.Pointer()
    status = umber.library.umber_compile(umber.as_slice(BLUR), None, None, ctypes.byref(output))
    assert umber.Output(status, output).code == umber.compile(BLUR).code


def test_fields_past_struct_size_have_their_defaults():
    output = umber.Pointer()
    with umber.native_options({"target": "spirv"}) as (_, emit):
        umber.Size.from_address(emit).value = ctypes.sizeof(umber.Size)
        status = umber.library.umber_compile(umber.as_slice(BLUR), None, emit, ctypes.byref(output))
    assert umber.Output(status, output).code.startswith(b"DXBC")


@pytest.mark.parametrize("target", TARGETS)
def test_an_output_outlives_its_module(target):
    module, output = umber.Module(SCENE), umber.Pointer()
    with umber.native_options({"entry": "place", "target": target}) as (_, emit):
        status = umber.library.umber_emit(module.handle, emit, ctypes.byref(output))
    module.close()
    kept, fresh = umber.Output(status, output), umber.compile(SCENE, entry="place", target=target)
    assert (kept.code, kept.json) == (fresh.code, fresh.json)


def test_threads_share_a_module():
    module = umber.Module(SCENE)
    jobs = [{"target": t, "entry": e} for t in TARGETS for e, _ in module.entry_points]
    expected = [module.emit(**job).code for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: module.emit(**job).code, jobs * 20)) == expected * 20


class FailingAllocator:
    """Refuses one request, and keeps count of what is held."""

    def __init__(self):
        self.blocks, self.requests, self.refused = {}, 0, None
        self.native = umber.Allocator(umber.Allocate(self.allocate), umber.Release(self.release))

    def allocate(self, _, size):
        self.requests += 1
        if self.requests - 1 == self.refused:
            return None
        block = ctypes.create_string_buffer(b"\xcd" * size, size)
        self.blocks[ctypes.addressof(block)] = block
        return ctypes.addressof(block)

    def release(self, _, address, size):
        if len(self.blocks[address]) == size:  # or else it shows as a leak
            del self.blocks[address]


@pytest.mark.parametrize("target", TARGETS)
def test_a_failed_emit_leaks_nothing_and_spares_the_module(target):
    allocator = FailingAllocator()
    module = umber.Module(SCENE, allocator=allocator.native)
    options = {"target": target, "entry": "shade", "link": "place", "list_ir": True}
    held, expected = set(allocator.blocks), module.emit(**options).code
    for allocator.refused in itertools.count():
        allocator.requests = 0
        try:
            assert module.emit(**options).code == expected
            break
        except umber.Error as error:
            assert error.status == umber.NO_MEMORY
        assert set(allocator.blocks) == held
    assert allocator.refused >= 3
    module.close()
    assert not allocator.blocks


def test_the_cache_key_follows_all_that_shapes_the_output():
    values = {
        "NAME": ["a", "b"],
        "BYTES": [4, 8],
        "N,...": ["1", "2"],
        "N,...|none": ["none", "1"],
        "5.0|5.1|6.0..6.8": ["6.0", "6.1"],
        "1.0..1.6": ["1.0", "1.1"],
        "override": ["a=1", "a=2", "b=1"],
        "deny-feature": ["f16", "subgroups"],
        "workaround": ["scalarize-max-min-clamp", "polyfill-dot-4x8-packed"],
        "device-limit": ["workgroup-size-x=1", "immediate-size=1"],
        "unchecked-binding": ["0:1", "1:0"],
        "layout": ["0:1=uniform", "0:1=storage", "0:1=uniform,dynamic", "0:1=uniform,count=2"],
        "register": ["0:0=1", "0:0=0,1", "0:0.plane1=1", "0:1=1"],
        "root-constant": ["first-vertex=0", "first-vertex=0+4", "first-instance=0"],
        "constant-buffer": ["0", "1"],
    }
    neutral = {"limit": "memory=1000000", "file-name": "a", "list-ir": True}
    keys = [umber.cache_key(source) for source in (BLUR, BLUR + " ", "")]
    keys += [umber.cache_key(BLUR, link_module=umber.Module(source)) for source in (BLUR, SCENE)]
    for name, form in umber.option_forms().items():
        if name in neutral:
            assert umber.cache_key(BLUR, **{name: neutral[name]}) == keys[0]
            continue
        choices = values.get(name) or values.get(form) or (form.split("|")[1:] if form else [True])
        keys += [umber.cache_key(BLUR, **{name: choice}) for choice in choices]
    assert len(set(keys)) == len(keys) > 80


@pytest.mark.parametrize(
    ("text", "literal"),
    [("1.5", "1.5"), ("-2e3", "-2000"), (".25", "0.25"), ("0x1p-3", "0.125"), ("+7", "7")]
    + [("true", "1"), ("0x10", "16"), ("18446742974197924000", "18446742974197924000.0")],
)
def test_an_override_is_written_as_in_wgsl(text, literal):
    source = """@group(0) @binding(0) var<storage, read_write> cell: f32;
    @id(7) override value: f32 = %s;
    @compute @workgroup_size(1) fn main() { cell = value; }"""
    expected = umber.compile(source % literal).code
    assert umber.compile(source % "0", override=f"7={text}").code == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fast_math": "yes"}, "the choices are false, true"),
        ({"fastmath": True}, "did you mean 'fast-math'?"),
        ({"budget": "-1"}, "takes BYTES"),
        ({"budget": "9" * 30}, "the most that 'budget' takes"),
        ({"override": "a=1x"}, "takes NAME=VALUE"),
        ({"override": "a=1e999"}, "too large"),
        ({"keep_locations": 32}, "is over 31"),
        ({"limit": "memroy=1"}, "did you mean 'memory'?"),
        ({"layout": "0=uniform"}, "GROUP:BINDING=KIND"),
        ({"layout": "0:0=texture,dynamic"}, "is no buffer"),
        ({"layout": ["9:0=uniform", "9:0=uniform"]}, "twice"),
        ({"register": "0:0=1,2,3"}, "INDEX[,SPACE]"),
        ({"root_constant": "first-vertex=0+2"}, "a multiple of 4"),
        ({"root_constant": "buffer-size=0"}, "KIND[@GROUP:BINDING]"),
        ({"immediate_size": 6}, "a multiple of 4"),
        ({"semantic": "A;B"}, "cannot be a semantic"),
        ({"semantic": "sv_Target"}, "cannot be a semantic"),
        ({"semantic": "A1"}, "cannot be a semantic"),
        ({"rename": "a()"}, "not an ASCII identifier"),
        ({"root_signature": True, "target": "hlsl"}, "needs the DXIL target"),
        ({"sampler_heap": True, "target": "spirv"}, "needs D3D12"),
        ({"runtime": "sdl", "target": "glsl"}, "SDL takes"),
        ({"draw_bases": "native", "shader_model": "6.7"}, "shader model 6.8"),
    ],
)
def test_wrong_options_say_why(options, message):
    with pytest.raises(umber.Error) as raised:
        umber.compile(BLUR, **options)
    assert raised.value.status == umber.BAD_OPTIONS
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "directive",
    [
        *(
            f"enable {name};"
            for name in ("f16", "clip_distances", "dual_source_blending", "subgroups")
        ),
        *(
            f"requires {name};"
            for name in ("packed_4x8_integer_dot_product", "buffer_view", "swizzle_assignment")
        ),
    ],
)
def test_a_denied_feature_is_refused(directive):
    assert umber.check(directive, deny_feature="primitive_index,linear_indexing").ok
    assert not umber.check(directive, deny_feature=directive.split()[1][:-1]).ok
