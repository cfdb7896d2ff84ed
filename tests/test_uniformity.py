"""The uniformity and alias analyses: verdicts, filters and explanations."""

import random

import pytest

import umber
from judges.sweep import sweep

PRELUDE = """enable subgroups;
    @group(0) @binding(0) var<uniform> same: u32;
    @group(0) @binding(1) var<storage, read_write> shared_word: u32;
    var<workgroup> cells: array<u32, 4>;
    fn set_to(p: ptr<function, u32>, value: u32) -> bool { *p = value; return true; }
    fn copy(to: ptr<function, u32>, source: ptr<function, u32>) { *to = *source; }
    fn first(a: u32, b: u32) -> u32 { return a; }
    fn wait_if(p: ptr<function, u32>) { if *p == 0 { workgroupBarrier(); } }
"""


def compute(body):
    return f"""{PRELUDE}
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) id: u32,
                                            @builtin(workgroup_id) group: vec3u) {{
            var x = 0u; var y = 0u; var v = vec2u();
            {body.replace("WAIT", "workgroupBarrier();")}
        }}"""


@pytest.mark.parametrize(
    ("body", "is_uniform"),
    [
        ("if same == group.x { WAIT }", True),
        ("if id == 0 { WAIT }", False),
        ("if shared_word == 0 { WAIT }", False),
        ("if workgroupUniformLoad(&cells[same]) == 0 { WAIT }", True),
        ("_ = workgroupUniformLoad(&cells[id]);", False),
        ("let never = false; if never { if id == 0 { WAIT } }", False),
        ("return; if id == 0 { WAIT }", True),
        # Control flow reconverges only after a statement that can do nothing but go on.
        ("if id == 0 { x = 1; } WAIT", True),
        ("if id == 0 { return; } WAIT", False),
        ("if same == 0 { return; } else if id == 0 { x = 1; } WAIT", True),
        ("if id == 0 { x = 1; } else if same == 0 { return; } WAIT", False),
        ("loop { if id == 0 { break; } } WAIT", True),
        ("loop { WAIT if id == 0 { break; } }", False),
        ("loop { WAIT if id == 0 { break; } break; }", True),
        ("loop { WAIT continuing { break if id == 0; } }", False),
        ("switch id { case 0: { break; } default: {} } WAIT", True),
        # Variables.
        ("x = id; x = 1; if x == 0 { WAIT }", True),
        ("v.x = id; v.x = 1; if v.x == 0 { WAIT }", False),
        ("v.x = id; v.yx = vec2(1u); if v.x == 0 { WAIT }", True),
        ("if id == 0 { x = 1; } if x == 0 { WAIT }", False),
        ("if same == 0 { x = id; return; } if x == 0 { WAIT }", True),
        ("while same > 0 { if y == 0 { WAIT } y = x; x = id; }", False),
        ("loop { x = id; if same == 0 { break; } x = 0; } if x == 0 { WAIT }", False),
        ("let p = &x; *p = id; if x == 0 { WAIT }", False),
        # Calls.
        ("if first(same, id) == 0 { WAIT }", True),
        ("if first(id, same) == 0 { WAIT }", False),
        ("x = id; _ = set_to(&x, same); wait_if(&x);", True),
        ("x = id; _ = same == 0 && set_to(&x, same); wait_if(&x);", False),
        ("y = id; copy(&x, &y); wait_if(&x);", False),
        # A subgroup's sum is uniform within the subgroup alone.
        ("if subgroupAdd(same) == 0 { _ = subgroupElect(); }", True),
        ("if subgroupAdd(same) == 0 { WAIT }", False),
        ("_ = subgroupShuffleXor(same, id);", False),
    ],
)
def test_verdict(body, is_uniform):
    verdict = umber.check(compute(body))
    assert verdict.ok == is_uniform, verdict.report
    assert is_uniform or "uniform" in verdict.messages[0].text


def random_statements(rng, depth, in_loop=False, may_jump=True):
    def value():
        return rng.choices(["x", "y", "v.x", "same", "1u", "id"], [5, 5, 2, 4, 2, 2])[0]

    def condition():
        call = f" && set_to(&{rng.choice('xy')}, {value()})" if rng.random() < 0.1 else ""
        return f"{value()} == 0{call}"

    def block(in_loop=in_loop, may_jump=may_jump):
        return f"{{ {random_statements(rng, depth - 1, in_loop, may_jump)} }}"

    def continuing():
        return f"{block(in_loop=False, may_jump=False)} break if {condition()};"

    def assignment():
        return f"{rng.choice(['x', 'y', 'v.y'])} {rng.choice(['=', '=', '+='])} {value()}"

    simple = [assignment, assignment, assignment, lambda: "copy(&x, &y)", lambda: "wait_if(&y)"]
    if may_jump:
        simple += [lambda: rng.choice(["break", "continue", "return"] if in_loop else ["return"])]
    nested = [
        lambda: f"if {condition()} {block()}",
        lambda: f"if {condition()} {block()} else if {condition()} {block()} else {block()}",
        lambda: f"switch {value()} {{ case 1 {block()} default {block()} }}",
        lambda: f"for (; {condition()}; {assignment()}) {block(True)}",
        lambda: f"loop {{ {block(True)} continuing {{ {continuing()} }} }}",
    ]
    kinds = (nested if depth and rng.random() < 0.5 else simple for _ in range(rng.randint(1, 3)))
    return " ".join(f"{rng.choice(choices)()};" for choices in kinds)


def test_random_programs_get_dawns_verdict(dawn):
    rng = random.Random(1)
    bodies = [f"{random_statements(rng, 2)} if x == 0 {{ WAIT }}" for _ in range(600)]
    accepted = []

    def check(body):
        expected = not any(message["type"] == "error" for message in dawn.messages(compute(body)))
        accepted.append(expected)
        assert umber.check(compute(body)).ok == expected

    sweep(bodies, check).assert_none()
    assert 0.2 < sum(accepted) / len(accepted) < 0.8


def marked(source, verdict):
    return [(m.severity, source[m.offset :][: m.length]) for m in verdict.messages]


def test_a_failure_is_followed_to_its_cause():
    source = """
        var<private> counter: u32;
        fn read() -> u32 { return counter; }
        fn wait() { workgroupBarrier(); }
        fn outer() { wait(); }
        @compute @workgroup_size(4) fn main() { let n = read(); if n > 2 { outer(); } }"""
    assert marked(source, umber.check(source)) == [
        ("error", "workgroupBarrier()"),
        ("note", "wait()"),
        ("note", "outer()"),
        ("note", "n > 2"),
        ("note", "read()"),
        ("note", "counter"),
    ]


@pytest.mark.parametrize("severity", ["error", "warning", "info", "off"])
def test_the_filter_at_the_builtin_sets_the_severity(severity):
    source = f"""
        @diagnostic({severity}, derivative_uniformity) fn slope(x: f32) -> f32 {{ return dpdx(x); }}
        @fragment fn main(@location(0) x: f32) {{ if x > 0 {{ _ = slope(x); }} }}"""
    verdict = umber.check(source)
    assert verdict.ok == (severity != "error")
    assert marked(source, verdict)[:1] == ([] if severity == "off" else [(severity, "dpdx(x)")])


def test_many_variables_and_exits():
    count = 5000
    variables = "".join(f"var a{i} = 0u;" for i in range(count))
    steps = "".join(f"a{i} = a{i + 1}; if same == {i} {{ break; }}" for i in range(count - 1))
    for last, is_uniform in (("same", True), ("id", False)):
        body = f"{variables} loop {{ {steps} a{count - 1} = {last}; }} if a0 == 0 {{ WAIT }}"
        assert umber.check(compute(body)).ok == is_uniform


ALIASING = """
    var<private> a: array<u32, 2>;
    var<private> b: u32;
    var<workgroup> counter: atomic<u32>;
    fn add(p: ptr<private, u32>, q: ptr<private, u32>) -> u32 { return *p + *q; }
    fn move_to(p: ptr<private, u32>, q: ptr<private, u32>) { *p = *q; }
    fn forward(p: ptr<private, u32>, q: ptr<private, u32>) { let r = p; move_to(r, q); }
    fn read_b() -> u32 { return b; }
    fn take_b(p: ptr<private, u32>) { *p += read_b(); }
    fn peek(p: ptr<workgroup, atomic<u32>>) { _ = atomicLoad(p) + atomicLoad(&counter); }
    fn bump(p: ptr<workgroup, atomic<u32>>) { atomicAdd(p, atomicLoad(&counter)); }
"""


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("_ = add(&b, &b)", None),
        ("move_to(&b, &a[0])", None),
        ("move_to(&b, &b)", "'move_to' reads 'b' through it"),
        ("forward(&a[0], &a[1])", "writes the same variable"),
        ("take_b(&a[0])", None),
        ("take_b(&b)", "reads the variable by its name"),
        ("peek(&counter)", None),
        ("bump(&counter)", "'bump' writes 'counter' through it"),
    ],
)
def test_aliasing(call, message):
    verdict = umber.check(f"{ALIASING} fn main() {{ {call}; }}")
    assert verdict.ok == (message is None)
    assert message is None or message in verdict.report
