"""Extensions and language features: what each allows, and the rules that the suite leaves out."""

import pytest

import umber

BINDING = "@group(0) @binding(0) "
COMPUTE = "@compute @workgroup_size(32) "

# Programs that are valid with the feature alone.
EXTENSIONS = {
    "f16": ["alias A = f16;", "alias A = mat2x2h;", "const a = 1h;"],
    "clip_distances": ["struct S { @builtin(clip_distances) a: array<f32, 8> }"],
    "dual_source_blending": [
        "struct S { @location(0) @blend_src(0) a: f32, @location(0) @blend_src(1) b: f32 }"
    ],
    "subgroups": ["fn f() { _ = quadSwapX(1); }", "struct S { @builtin(subgroup_size) a: u32 }"],
    "primitive_index": ["@fragment fn f(@builtin(primitive_index) i: u32) {}"],
    "subgroup_size_control": [COMPUTE + "@subgroup_size(16) fn f() { _ = subgroupElect(); }"],
    "atomic_vec2u_min_max": ["alias A = atomic<vec2u>;"],
}
UNIFORM = BINDING + "var<uniform> u: U;"
FEATURES = {
    "readonly_and_readwrite_storage_textures": [
        "alias T = texture_storage_2d<r32uint, read>;",
        "fn f() { textureBarrier(); }",
    ],
    "packed_4x8_integer_dot_product": ["const a = dot4U8Packed(1, 2);", "const a = unpack4xI8(1);"],
    "unrestricted_pointer_parameters": [
        "fn f(p: ptr<workgroup, u32>) {}",
        "fn g(p: ptr<function, u32>) {} fn f() { var a: array<u32, 2>; let p = &a[0]; g(&*p); }",
    ],
    "pointer_composite_access": [
        "fn f(p: ptr<function, vec2f>) { p.x = 1; }",
        "fn f(p: ptr<function, vec2f>) { _ = p[0]; }",
    ],
    "uniform_buffer_standard_layout": [
        "alias U = array<f32, 4>;" + UNIFORM,
        "struct I { a: f32 } struct U { a: f32, i: I }" + UNIFORM,
        "struct I { a: f32 } struct U { i: I, a: f32 }" + UNIFORM,
        "struct I { a: array<vec2f, 2> } alias U = array<I, 2>;" + UNIFORM,
    ],
    "subgroup_id": ["enable subgroups; struct S { @builtin(num_subgroups) a: u32 }"],
    "subgroup_uniformity": [
        "enable subgroups;" + COMPUTE + "fn f() { if subgroupAll(true) { _ = subgroupElect(); } }"
    ],
    "texture_and_sampler_let": ["fn f(s: sampler) { let t = s; }"],
    "texture_formats_tier1": [
        f"alias T = texture_storage_2d<{name}, write>;"
        for name in ("r8unorm", "rg16float", "rgba16snorm", "rgb10a2uint", "rg11b10ufloat")
    ],
    "linear_indexing": [COMPUTE + "fn f(@builtin(workgroup_index) i: u32) {}"],
    "immediate_address_space": ["var<immediate> a: u32;"],
    "fragment_depth": ["@fragment fn f() -> @builtin(frag_depth, less) f32 { return 0; }"],
    "buffer_view": [
        "alias B = buffer;",
        "alias B = buffer<4>;",
        "alias P = ptr<uniform, array<vec4f>>;",
    ],
    "swizzle_assignment": [
        f"fn f(p: ptr<function, vec3f>, i: u32) {{ var v: vec3f; {target} {assignment}; }}"
        for base in ("v", "p", "(*p)")
        for target in (
            f"{base}.xy",
            f"{base}.xy.y",
            f"{base}.zyx.xy",
            f"{base}.xy[1]",
            f"{base}.xy[i]",
        )
        for assignment in (f"= {target}", "*= 2")
    ],
}


@pytest.mark.parametrize("name", EXTENSIONS)
def test_an_extension_must_be_enabled_and_allowed(name):
    for source in EXTENSIONS[name]:
        assert umber.check(f"enable {name}; {source}").ok
        assert f"'enable {name};'" in umber.check(source).report
    assert "not allowed" in umber.check(f"enable {name};", deny_feature=name).report


@pytest.mark.parametrize("name", FEATURES)
def test_a_language_feature_can_be_denied(name):
    for source in FEATURES[name]:
        assert umber.check(f"requires {name}; {source}").ok
        assert umber.check(source, deny_feature=name).status == umber.INVALID, source
    assert not umber.check(f"requires {name};", deny_feature=name).ok


def test_the_core_language_needs_no_feature():
    source = f"""
        struct I {{ a: f32 }}
        struct U {{ a: f32, @align(16) i: I, @align(16) b: f32, c: array<vec4f, 2> }}
        {UNIFORM}
        alias T = texture_storage_2d<bgra8unorm, write>;
        alias R = texture_storage_2d<rg32float, write>;
        fn g(p: ptr<function, vec3f>, i: u32) -> f32 {{ return (*p).zy[i] + (*p).zyx.xy.y; }}
        fn f() {{ var v: vec3f; let p = &v; _ = g(&*p, 0); }}"""
    verdict = umber.check(source, deny_feature=",".join([*EXTENSIONS, *FEATURES]))
    assert verdict.ok, verdict.report


BUFFERS = f"""
    {BINDING} var<storage, read_write> open: buffer;
    @group(0) @binding(1) var<storage, read_write> fixed: buffer<64>;
    struct Tail {{ head: vec4f, tail: array<vec2f> }}
    fn take_open(p: ptr<storage, buffer, read_write>) {{}}
    fn take_32(p: ptr<storage, buffer<32>, read_write>) {{}}
    fn take_128(p: ptr<storage, buffer<128>, read_write>) {{}}"""
STATEMENTS = [
    *(f"take_{size}(&{name});" for size in ("open", "32", "128") for name in ("open", "fixed")),
    *(
        f"_ = bufferView<{view}>(&{name}, {offset});"
        for view in ("u32", "vec4f", "bool", "atomic<u32>", "Tail", "array<u32, 17>", "buffer")
        for name in ("open", "fixed")
        for offset in ("0", "4", "-4", "48", "64", "i", "1.0")
    ),
    *(
        f"_ = bufferArrayView<{view}>(&{name}, {offset}, {size});"
        for view in ("u32", "array<u32>", "Tail")
        for name in ("open", "fixed")
        for offset in ("0", "32", "i")
        for size in ("0", "24", "28", "48", "i")
    ),
    *("_ = bufferLength(&fixed);", "_ = bufferLength(fixed);", "_ = bufferLength(&v);"),
    *("_ = fixed;", "fixed = fixed;", "let p = &open; _ = p[0];", "_ = bufferView(&open, 0);"),
    *("*bufferView<u32>(&open, 0) = 1;", "bufferView<vec2u>(&open, 0).yx += 1;"),
    *("bufferView<u32>(&open, 0);", "let p: ptr<storage, buffer, read_write> = &fixed;"),
    *("v.xx = vec2f();", "v.xx.y = 1;", "v.xy.xx = vec2f();", "v.xxy.yz = vec2f();", "v.xy++;"),
    *("_ = &v.xy;", "_ = &v.xy.x;", "_ = &v.xy[i];", "v.xy[2] = 1;", "v.xy.z = 1;", "v.xy = v;"),
    *(
        "_ = i--1;",
        "_ = - - -1;",
        "_ = 1---1;",
        "_ = i<i||i>i;",
        "_ = (i<i)>=(i>i);",
        "_ = i<i>(i);",
    ),
    *("let a: array<u32,1>=array(1);", "_ = array<vec2<u32>,(4>>1)>();", "var a = 1u; a>>=1;"),
    *("for (var a = 0; a < 1; a++) { var a = 0; }", "for (;; _ = a) { let a = 0; break; }"),
    *(
        "loop { let a = 0; continuing { let a = 1; break if a > 0; } }",
        "let i = 0;",
        "{ let i = i; }",
    ),
    *(
        "_ = false && 1 / 0 > 0;",
        "_ = true && 1 / 0 > 0;",
        "_ = false && array<u32, 1 - 1>()[0] > 0;",
    ),
]
MODULES = [
    *(
        f"override n = 8u; {BINDING if space in ('uniform', 'storage') else ''}"
        f"var<{space}> b: buffer{size};"
        for space in ("private", "workgroup", "uniform", "storage", "immediate")
        for size in ("", "<8>", "<6>", "<0>", "<n>")
    ),
    *(
        "enable f16; alias B = buffer<6>;",
        "struct S { b: buffer<4> }",
        "alias A = array<buffer<4>, 2>;",
    ),
    *(
        "fn f(b: buffer<4>) {}",
        "fn f(p: ptr<workgroup, buffer>) {}",
        "fn f(p: ptr<private, buffer<4>>) {}",
    ),
    *(
        f"@fragment fn f() -> @builtin({arguments}) f32 {{ return 0; }}"
        for arguments in (
            "frag_depth,",
            "frag_depth, greater,",
            "frag_depth, equal",
            "position, less",
        )
    ),
    "enable primitive_index; @fragment fn f(@builtin(primitive_index) i: i32) {}",
    "enable primitive_index;" + COMPUTE + "fn f(@builtin(primitive_index) i: u32) {}",
    *(
        f"enable subgroup_size_control; override n = 8; {COMPUTE}@subgroup_size({size}) fn f() {{}}"
        for size in ("8", "8u", "n", "12", "0", "8.0", "8, 8")
    ),
    "enable subgroup_size_control; @fragment @subgroup_size(8) fn f() {}",
    *(
        f"enable atomic_vec2u_min_max; {declaration} fn f() {{ {call}; }}"
        for declaration in (
            BINDING + "var<storage, read_write> a: atomic<vec2u>;",
            BINDING + "var<storage, read_write> a: atomic<u32>;",
            "var<workgroup> a: atomic<vec2u>;",
        )
        for call in ("atomicStoreMax(&a, vec2(1, 2))", "atomicStoreMin(&a, 1)", "atomicLoad(&a)")
    ),
]


def test_verdicts_are_those_of_tint(dawn):
    sources = [
        f"{BUFFERS} fn f(i: u32) {{ var v: vec3f; {body} }}" for body in STATEMENTS
    ] + MODULES
    accepted, differences = 0, []
    for source in sources:
        errors = [
            message["message"] for message in dawn.messages(source) if message["type"] == "error"
        ]
        verdict = umber.check(source)
        accepted += verdict.ok
        if verdict.ok == bool(errors):
            differences.append(
                f"{source.removeprefix(BUFFERS)}\n    {errors or verdict.messages[0].text}"
            )
    assert not differences, "\n".join(differences)
    assert 0.2 < accepted / len(sources) < 0.8
