"""What the SPIR-V reader refuses and why, its limits, and the options that Mesa's callers use."""

import random
import re
import struct
from pathlib import Path

import numpy as np
import pytest

import umber
from judges import corpora, khronos
from judges.jobs import Binding, Buffer, Dispatch, Draw, Shader, Target, Texture
from judges.khronos_routes import glsl_refusals
from text_routes import compile_hlsl

judged = pytest.mark.judged

FULL_SCREEN = """#version 450
void main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1); }"""


def glsl(stage, text, vulkan="vulkan1.1"):
    return khronos.glslang_spirv(f"#version 460\n{text}", stage, vulkan)


def refusal(module, status=umber.INVALID, **options):
    with pytest.raises(umber.Error) as caught:
        umber.compile(module, **options)
    assert caught.value.status == status
    return caught.value.messages[-1]


def assembled(body="", declarations="", annotations="", functions=""):
    """A compute shader. Nothing checks it on the way."""
    return khronos.spirv_as(f"""
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        {annotations}
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %vec2 = OpTypeVector %float 2
        %true = OpConstantTrue %bool
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %half = OpConstant %float 0.5
        %pair = OpConstantComposite %vec2 %half %half
        %of_nothing = OpTypeFunction %void
        %to_local = OpTypePointer Function %uint
        {declarations}
        {functions}
        %main = OpFunction %void None %of_nothing
        %start = OpLabel
        %local = OpVariable %to_local Function
        {body}
        OpReturn
        OpFunctionEnd""")


def with_buffer(
    members, offsets, body="%whole = OpCopyObject %to_Block %buffer", storage="Uniform"
):
    annotations = "OpDecorate %Block Block\nOpDecorate %buffer Binding 0\n"
    annotations += "\n".join(
        f"OpMemberDecorate %Block {i} Offset {n}" for i, n in enumerate(offsets)
    )
    declarations = f"""%Block = OpTypeStruct {members}
        %to_Block = OpTypePointer {storage} %Block
        %to_word = OpTypePointer {storage} %uint
        %buffer = OpVariable %to_Block {storage}"""
    return {"body": body, "declarations": declarations, "annotations": annotations}


HELPER = (
    "%helper = OpFunction %void None %of_nothing\n%inside = OpLabel\n{}\nOpReturn\nOpFunctionEnd"
)
FIRST_WORD = "%word = OpAccessChain %to_word %buffer %zero\n"

# The parts of a module, the opcode that is blamed, and the words that say why.
INCONSISTENT = [
    ({"body": "%x = OpFAdd %float %half %one"}, "OpFAdd", "'u32' and 'f32' should be one type"),
    ({"body": "%x = OpIAdd %uint %half %half"}, "OpIAdd", "not a scalar or vector of integers"),
    ({"body": "%x = OpFAdd %vec2 %half %half"}, "OpFAdd", "should be one type"),
    ({"body": "%x = OpIAdd %uint %x %one"}, "OpIAdd", "has no usable definition"),
    ({"body": "%x = OpIAdd %one %one %one"}, "OpIAdd", "is not a type"),
    ({"body": "%x = OpIAdd %uint %uint %one"}, "OpIAdd", "is not a value"),
    ({"body": "%x = OpLoad %uint %one"}, "OpLoad", "is not a pointer"),
    ({"body": "OpStore %local %half"}, "OpStore", "should be one type"),
    ({"body": "%x = OpAccessChain %to_local %local %one"}, "OpAccessChain", "too many indices"),
    ({"body": "%x = OpCompositeExtract %float %pair 2"}, "OpCompositeExtract", "has no part 2"),
    ({"body": "%x = OpCompositeConstruct %vec2 %half"}, "OpCompositeConstruct", "have 1 parts"),
    ({"body": "%x = OpVectorShuffle %vec2 %pair %pair 0 4"}, "OpVectorShuffle", "no component 4"),
    ({"body": "%x = OpBitcast %vec2 %one"}, "OpBitcast", "not numbers of one size"),
    ({"body": "%x = OpSelect %to_local %true %local %local"}, "OpSelect", "cannot use as data"),
    ({"body": "%x = OpDPdx %float %half"}, "OpDPdx", "only fragment shaders"),
    ({"body": "%x = OpAtomicIAdd %uint %local %one %zero %one"}, "OpAtomicIAdd", "or workgroup"),
    ({"body": "%x = OpFunctionCall %void %main"}, "OpFunctionCall", "recursive"),
    ({"body": "OpBranch %one\n%next = OpLabel"}, "OpBranch", "not a block of this function"),
    ({"body": "%next = OpLabel"}, "OpLabel", "has no terminator"),
    ({"body": "OpReturnValue %one\n%next = OpLabel"}, "OpReturnValue", "should be one type"),
    ({"body": "OpBranch %a\n%a = OpLabel\nOpBranch %a\n%b = OpLabel"}, "OpBranch", "structured"),
    (
        {"body": "OpSelectionMerge %unused None\nOpBranchConditional %true %a %a\n"
         "%a = OpLabel\nOpBranch %merge\n%merge = OpLabel\nOpBranch %header\n"
         "%unused = OpLabel\nOpBranch %header\n%header = OpLabel\nOpSelectionMerge %merge None\n"
         "OpBranchConditional %true %b %c\n%b = OpLabel\nOpReturn\n%c = OpLabel"},
        *("OpBranchConditional", "structured"),
    ),
    (
        {"body": "OpSelectionMerge %end None\nOpSwitch %one %end 1 %a 1 %end\n%a = OpLabel\n"
         "OpBranch %end\n%end = OpLabel"},
        *("OpSwitch", "the same literal"),
    ),
    (
        {"functions": HELPER.format("%x = OpLoad %uint %local"),
         "body": "%y = OpFunctionCall %void %helper"},
        *("OpLoad", "has no usable definition"),
    ),
    (
        {"functions": HELPER.format(""), "body": "%y = OpFunctionCall %void %helper %one"},
        *("OpFunctionCall", "too many arguments"),
    ),
    ({"declarations": "%A = OpTypeArray %uint %zero"}, "OpTypeArray", "not above zero"),
    ({"declarations": "%V = OpTypeVector %uint 5"}, "OpTypeVector", "2 to 4 scalars"),
    ({"declarations": "%S = OpTypeStruct %S"}, "OpTypeStruct", "is not a type"),
    ({"annotations": "OpMemberDecorate %vec2 0 Offset 0"}, "OpMemberDecorate", "has no member 0"),
    (with_buffer("%vec2 %uint", [0, 4]), "OpVariable", "overlap at offset 4"),
    (with_buffer("%uint %uint", [0, 6]), "OpVariable", "missing or misaligned"),
    (with_buffer("%uint %uint", [0]), "OpVariable", "missing or misaligned"),
    (with_buffer("%bool", [0]), "OpVariable", "cannot hold bools"),
    (with_buffer("%uint", [0], FIRST_WORD + "OpStore %word %one"), "OpStore", "read-only"),
]  # fmt: skip


@judged
@pytest.mark.parametrize(("parts", "opcode", "reason"), INCONSISTENT)
def test_a_message_gives_the_word_the_opcode_and_the_reason(parts, opcode, reason):
    module = assembled(**parts)
    message = refusal(module)
    assert message.text.startswith(f"word {message.offset // 4} ({opcode}): ")
    assert reason in message.text
    assert struct.unpack_from("<H", module, message.offset + 2)[0] * 4 == message.length


def a_sample():
    return corpora.spirv_samples()["glsl/computeparticles/particle.comp.spv"]


def test_every_truncation_names_its_word():
    module = a_sample()
    for size in range(4, len(module), 3):
        assert re.match(r"word \d+", refusal(module[:size]).text), size


def test_changed_words_give_a_message_or_code():
    """A short seeded round of what tests/fuzz/spirv.c does; `make sanitize` gives it teeth."""
    samples, chance = corpora.spirv_samples(), random.Random(1)
    outcomes = set()
    for name in corpora.sample(sorted(samples), 150):
        for _ in range(20):
            words = np.frombuffer(samples[name], "u4").copy()
            for place in chance.sample(range(5, len(words)), 2):
                words[place] = (int(words[place]) + chance.randint(-4, 4)) % 2**32
            try:
                umber.compile(
                    words.tobytes(), target=chance.choice(["dxil", "hlsl", "spirv", "glsl"])
                )
                outcomes.add(umber.OK)
            except umber.Error as error:
                assert "internal error" not in str(error), name
                outcomes.add(error.status)
    assert {umber.OK, umber.INVALID} <= outcomes <= {umber.OK, umber.INVALID, umber.LIMIT}


def test_either_byte_order_gives_the_same_code():
    swapped = np.frombuffer(a_sample(), "u4").byteswap().tobytes()
    assert umber.compile(swapped).code == umber.compile(a_sample()).code


@pytest.mark.parametrize(
    ("word", "value", "status", "reason"),
    [(1, 0x10700, umber.INVALID, "SPIR-V 1.7"), (3, 9, umber.INVALID, "bound of 9"),
     (3, 2**32 - 1, umber.LIMIT, "the bound on ids"), (5, 17, umber.INVALID, "has 0 words")],
)  # fmt: skip
def test_the_header_and_framing_are_checked(word, value, status, reason):
    module = bytearray(a_sample())
    struct.pack_into("<I", module, 4 * word, value)
    assert reason in refusal(bytes(module), status).text


@judged
@pytest.mark.parametrize(
    ("right", "foreign", "named"),
    [
        ("GLCompute", "Geometry", "the stage Geometry"),
        ("GLCompute", "TessellationEvaluation", "the stage TessellationEvaluation"),
        ("GLCompute", "MeshEXT", "the stage MeshEXT"),
        ("GLCompute", "RayGenerationKHR", "the stage RayGenerationKHR"),
        ("Capability Shader", "Capability RayQueryKHR", "the capability RayQueryKHR"),
        ("Capability Shader", "Capability Int8", "the capability Int8"),
    ],
)
def test_what_umber_lacks_is_refused_by_name(right, foreign, named):
    module = khronos.spirv_as(khronos.spirv_dis(assembled()).replace(right, foreign))
    assert f"{named} is not supported" in refusal(module).text


@judged
def test_other_stages_are_left_out_of_a_module_of_several():
    others = 'OpEntryPoint Geometry %main "lines"\nOpEntryPoint Fragment %main "main"'
    module = umber.Module(assembled(annotations=others))
    assert module.entry_points == [("main", "compute"), ("main", "fragment")]
    assert "the stage Geometry is not supported" in module.messages[0].text
    assert module.emit(stage="fragment").reflection["stage"] == "fragment"


# ---- Limits -------------------------------------------------------------------------------------


def nested_selections(depth, in_else):
    arms = "%end{i} %arm{i}" if in_else else "%arm{i} %end{i}"
    opening = (
        f"OpSelectionMerge %end{{i}} None\nOpBranchConditional %true {arms}\n%arm{{i}} = OpLabel\n"
    )
    closing = "OpBranch %end{i}\n%end{i} = OpLabel\n"
    return "".join(opening.format(i=i) for i in range(depth)) + "".join(
        closing.format(i=i) for i in reversed(range(depth))
    )


@judged
def test_control_flow_nests_as_deep_as_spirv_allows():
    umber.compile(assembled(nested_selections(1023, in_else=False)))
    message = refusal(assembled(nested_selections(1025, in_else=False)), umber.LIMIT)
    assert "the nesting of control flow" in message.text


@judged
def test_long_chains_compile():
    count = 5000
    step = "OpSelectionMerge %end{i} None\nOpBranchConditional %true %then{i} %else{i}\n"
    step += "%then{i} = OpLabel\nOpBranch %end{i}\n%else{i} = OpLabel\n"
    ends = "".join(f"OpBranch %end{i}\n%end{i} = OpLabel\n" for i in reversed(range(count)))
    umber.compile(assembled("".join(step.format(i=i) for i in range(count)) + ends))

    link = "%f{i} = OpFunction %void None %of_nothing\n%l{i} = OpLabel\n"
    link += "{call}\nOpReturn\nOpFunctionEnd\n"
    calls = [f"%c{i} = OpFunctionCall %void %f{i + 1}" for i in range(count)] + [""]
    functions = "".join(link.format(i=i, call=call) for i, call in enumerate(calls))
    umber.compile(assembled("%x = OpFunctionCall %void %f0", functions=functions))


@judged
@pytest.mark.parametrize(
    ("shape", "count", "limit"),
    [
        ("OpTypeStruct {0}", 300, "the nesting of a type"),
        ("OpTypeStruct {0} {0}", 40, "the size of a type"),
    ],
)
def test_types_that_grow_meet_a_limit(shape, count, limit):
    parts = ["%uint", *(f"%t{i}" for i in range(count))]
    types = "\n".join(f"{parts[i + 1]} = {shape.format(parts[i])}" for i in range(count))
    assert limit in refusal(assembled(declarations=types), umber.LIMIT).text


# ---- Specialisation, bindings and Vulkan's conventions ------------------------------------------

SPECIALISED = """
layout(constant_id = 7) const uint value = 1;
layout(local_size_x_id = 8) in;
layout(binding = 0) buffer Out { uint result; };
void main() { result = value; }"""


@pytest.mark.parametrize("vulkan", ["vulkan1.0", "vulkan1.3"])
def test_overrides_go_by_name_or_id(vulkan, dxil):
    module, result = glsl("compute", SPECIALISED, vulkan), Buffer(4)
    for name in ("value", "7"):
        work = Dispatch(Shader(module, overrides={name: 42}), [Binding(0, 0, "write", result)])
        assert dxil.run(work)[result] == struct.pack("I", 42)
    reflection = umber.compile(module, override={"8": 32}).reflection
    assert reflection["workgroup_size"] == [32, 1, 1]
    assert {(row["name"], row["id"]) for row in reflection["overrides"]} == {("value", 7), ("", 8)}


@judged
def test_an_unknown_id_is_a_warning_and_an_unknown_name_an_error():
    module = glsl("compute", SPECIALISED)
    assert [m.severity for m in umber.compile(module, override={"9": 1}).messages] == ["warning"]
    assert "no specialisation constant 'valve'" in refusal(module, override={"valve": 1}).text
    assert "override 'value'" in refusal(module, override={"value": -1}).text


@judged
@pytest.mark.parametrize(
    ("mode", "classes"), [(None, "uuu"), ("declared", "tuu"), ("inferred", "ttu")]
)
def test_read_only_images(mode, classes):
    module = glsl("compute", """
        layout(binding = 0, r32f) uniform readonly image2D declared;
        layout(binding = 1, r32f) uniform image2D unwritten;
        layout(binding = 2, r32f) uniform image2D written;
        void main() {
            ivec2 at = ivec2(0);
            imageStore(written, at, imageLoad(declared, at) + imageLoad(unwritten, at));
        }""")  # fmt: skip
    bindings = umber.compile(module, read_only_images=mode).reflection["bindings"]
    assert "".join(row["register_class"] for row in bindings) == classes


def test_an_input_attachment_is_read_at_the_fragment(dxil):
    fragment = glsl("fragment", """
        layout(input_attachment_index = 0, binding = 3) uniform subpassInput earlier;
        layout(location = 0) out vec4 colour;
        void main() { colour = subpassLoad(earlier) * 2; }""")  # fmt: skip
    texels = np.arange(64, dtype="f4")
    source, target = (
        Texture("rgba32float", (4, 4, 1), texels.tobytes()),
        Texture("rgba32float", (4, 4, 1)),
    )
    shaders = Shader(khronos.glslang_spirv(FULL_SCREEN, "vertex")), Shader(fragment)
    results = dxil.run(Draw(*shaders, [Target(target)], [Binding(0, 3, "sampled", source)]))
    assert results[target] == (texels * 2).tobytes()


def test_guards_come_on_request(microsoft, vkd3d):
    module = glsl("compute", """
        layout(binding = 0) buffer Data { int data[]; };
        void main() {
            int table[2] = int[](5, 6);
            table[data[0]] += data[1];
            data[2] = table[data[3]];
            data[3] = data[1] / data[0];
        }""")  # fmt: skip
    data = Buffer(struct.pack("4i", 0, 3, 0, 1000))
    code = umber.compile(module, guard_spirv=True).code
    microsoft.validate(code)
    results = vkd3d.run(Dispatch(Shader(code), [Binding(0, 0, "write", data)]))
    assert struct.unpack("4i", results[data]) == (0, 3, 6, 3)
    assert len(umber.compile(module).code) < len(code)


@judged
def test_guards_leave_an_unbounded_array_of_buffers_alone(microsoft):
    module = glsl("compute", """#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) buffer Data { int data[]; };
        layout(set = 1, binding = 0) uniform Given { int value; } given[];
        void main() { data[1] = given[data[0]].value; }""")  # fmt: skip
    microsoft.validate(umber.compile(module, guard_spirv=True).code)
    assert compile_hlsl(microsoft, umber.compile(module, target="hlsl", guard_spirv=True))


def test_guards_start_local_variables_as_zeros(microsoft, vkd3d):
    module = glsl("compute", """
        layout(binding = 0) buffer Data { int data[]; };
        void main() { int unset[1000]; data[0] = unset[7]; }""")  # fmt: skip
    code = compile_hlsl(microsoft, umber.compile(module, target="hlsl", guard_spirv=True))
    data = Buffer(struct.pack("i", 5))
    assert vkd3d.run(Dispatch(Shader(code), [Binding(0, 0, "write", data)]))[data] == bytes(4)


def with_runtime_array(member, body):
    parts = with_buffer(member, [0], body, "StorageBuffer")
    parts["annotations"] += """
        OpDecorate %Words ArrayStride 4
        OpMemberDecorate %Inner 0 Offset 0"""
    parts["declarations"] = f"""%Words = OpTypeRuntimeArray %uint
        %Inner = OpTypeStruct %Words
        %int = OpTypeInt 32 1
        %negative = OpConstant %int -1
        {parts["declarations"]}"""
    return assembled(**parts)


@judged
def test_a_negative_constant_index_gives_valid_glsl():
    body = "%word = OpAccessChain %to_word %buffer %zero %negative\nOpStore %word %one"
    output = umber.compile(with_runtime_array("%Words", body), target="glsl")
    assert not glsl_refusals({"shader": output})


@judged
def test_a_runtime_array_must_be_a_member_of_the_block():
    module = with_runtime_array("%Inner", "%whole = OpCopyObject %to_Block %buffer")
    assert "holds a struct with a runtime-sized array" in refusal(module).text


@judged
def test_push_constants_too_large_for_a_wgsl_struct_are_refused():
    module = glsl("compute", """
        layout(binding = 0) buffer Data { int data[]; };
        layout(push_constant) uniform Given { int words[16384]; };
        void main() { data[0] = words[data[1]]; }""")  # fmt: skip
    assert "only 16383 members" in refusal(module, target="wgsl").text


# What neither lavapipe nor vkd3d runs here. Each file's first line has a pattern for its DXIL.
VALIDATED = sorted((Path(__file__).parent / "spirv_input/validated").iterdir())


@pytest.mark.parametrize("file", VALIDATED, ids=lambda file: file.name)
def test_rarer_features_give_valid_dxil(file, microsoft):
    text = file.read_text()
    stage = {".vert": "vertex", ".frag": "fragment", ".comp": "compute"}[file.suffix]
    code = umber.compile(khronos.glslang_spirv(text, stage, "vulkan1.2")).code
    microsoft.validate(code)
    assert re.search(text.splitlines()[0].removeprefix("// DXIL: "), microsoft.disassemble(code))


def test_rarer_comparisons_give_valid_hlsl(microsoft):
    text = next(file for file in VALIDATED if file.name == "comparisons.frag").read_text()
    output = umber.compile(khronos.glslang_spirv(text, "fragment"), target="hlsl")
    listing = microsoft.disassemble(compile_hlsl(microsoft, output))
    assert all(f"sampleCmp{form}." in listing for form in ("Level", "Grad", "Bias"))


def with_barycentrics(value):
    text = f"""#extension GL_EXT_fragment_shader_barycentric : require
    layout(location = 0) out vec3 colour;
    void main() {{ colour = {value}; }}"""
    return glsl("fragment", text)


@judged
@pytest.mark.parametrize("name", ["BaryCoord", "BaryCoordNoPersp"])
def test_barycentrics_keep_their_kind(name):
    module = with_barycentrics(f"gl_{name}EXT")
    assert f"BuiltIn {name}KHR" in khronos.spirv_dis(umber.compile(module, target="spirv").code)
    text = umber.compile(module, target="glsl", glsl_version="450").text
    khronos.glslang_check(text, "fragment")
    assert f" = gl_{name}EXT;" in text


@judged
def test_barycentrics_of_both_kinds_are_refused():
    message = refusal(with_barycentrics("gl_BaryCoordEXT - gl_BaryCoordNoPerspEXT"))
    assert "both with and without perspective" in str(message)


@judged
def test_debug_information_changes_nothing():
    text = f"#version 460\n{SPECIALISED}"
    plain, debug = (khronos.glslang_spirv(text, "compute", "vulkan1.1", *o) for o in ([], ["-gV"]))
    assert len(debug) > 2 * len(plain)
    assert umber.compile(debug).code == umber.compile(plain).code
