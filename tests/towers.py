"""Towers of helpers, whose inlined size is exponential in their height."""

import bisect
from collections.abc import Callable

MIX = "x = (x ^ (x >> 7u)) * {n}u + 1u;"


def _doubling(n: int) -> str:
    return f"fn f{n}(a: u32) -> u32 {{ var x = f{n - 1}(a); {MIX} return f{n - 1}(x); }}"


def _bare(n: int) -> str:
    return f"fn f{n}(a: u32) -> u32 {{ return f{n - 1}(a) ^ f{n - 1}(a + {n}); }}"


def _diamond(n: int) -> str:
    return (
        f"fn g{n}(a: u32) -> u32 {{ var x = f{n - 1}(a); {MIX} return x; }}\n"
        f"fn h{n}(a: u32, b: u32) -> u32 {{ return f{n - 1}(a + b) - b; }}\n"
        f"fn f{n}(a: u32) -> u32 {{ return h{n}(g{n}(a), a); }}"
    )


def _ladder(n: int) -> str:
    return (
        f"fn f{n}(a: u32) -> u32 {{ var x = f{n - 1}(a); {MIX} return g{n - 1}(x); }}\n"
        f"fn g{n}(a: u32) -> u32 {{ var x = g{n - 1}(a); {MIX} return f{n - 1}(x) + a; }}"
    )


def _fibonacci(n: int) -> str:
    return f"fn f{n}(a: u32) -> u32 {{ var x = f{n - 1}(a); {MIX} return f{max(n - 2, 0)}(x); }}"


def _branching(n: int) -> str:
    return (
        f"fn f{n}(a: u32) -> u32 {{ var x = a; {MIX}\n"
        f"  if x % 3 == 0 {{ return f{n - 1}(x) + 1; }}\n"
        f"  if x % 5 == 0 && f{n - 1}(a) > 99 {{ return a; }}\n"
        f"  return f{n - 1}(x + a); }}"
    )


def _looping(n: int) -> str:
    return (
        f"fn f{n}(a: u32) -> u32 {{ var x = g{n - 1}(a);\n"
        f"  for (var i = 0u; i < a % 3; i++) {{ x += f{n - 1}(x); {MIX} }}\n"
        f"  return x; }}\n"
        f"fn g{n}(a: u32) -> u32 {{ return f{n - 1}(a) + g{n - 1}(a + 1); }}"
    )


def _pointers(n: int) -> str:
    return (
        f"fn p{n}(s: ptr<function, State>, w: ptr<storage, array<u32>, read_write>) {{\n"
        f"  p{n - 1}(s, w); s.words[s.count % 8] += {n}; s.count += w[0]; p{n - 1}(s, w); }}\n"
        f"fn f{n}(a: u32) -> u32 {{ var s: State; s.count = a; p{n}(&s, &data); return s.count; }}"
    )


def _structs(n: int) -> str:
    return (
        f"struct S{n} {{ a: u32, b: vec2u }}\n"
        f"fn s{n}(s: S{n}) -> S{n} {{ let r = s{n - 1}(S{n - 1}(s.a, s.b.yx));\n"
        f"  return S{n}(s{n - 1}(r).a + s{max(n - 2, 0)}(S{max(n - 2, 0)}(r.a, s.b)).a, r.b); }}\n"
        f"fn f{n}(a: u32) -> u32 {{ return s{n}(S{n}(a, vec2u(1, a))).a; }}"
    )


def _wide(n: int) -> str:
    calls = " ".join(f"x = f{n - 1}(x + {i}) ^ a;" for i in range(12))
    return f"fn f{n}(a: u32) -> u32 {{ var x = a; {calls} return x; }}"


def _floats(n: int) -> str:
    return (
        f"fn v{n}(p: vec3f, q: vec2f) -> vec3f {{\n"
        f"  let r = v{n - 1}(p.yzx, q) * q.x; return r - v{n - 1}(r + p, q.yx + {n}.5); }}\n"
        f"fn f{n}(a: u32) -> u32 {{ return u32(abs(v{n}(vec3f(vec3(a % 9)), vec2(0.5)).x)); }}"
    )


def _switching(n: int) -> str:
    return (
        f"fn f{n}(a: u32) -> u32 {{ switch a % 3 {{\n"
        f"  case 0 {{ return f{n - 1}(a + {n}); }}\n"
        f"  case 1 {{ return f{n - 1}(a / 2) + f{max(n - 2, 0)}(a); }}\n"
        f"  default {{ return a; }} }} }}"
    )


def _skipping(n: int) -> str:
    return f"fn f{n}(a: u32) -> u32 {{ return f{n - 1}(f{n // 2}(a) + {n}) + f{n - 1}(f0(a)); }}"


def _waiting(n: int) -> str:
    barrier = "storageBarrier(); " * (n == 1)
    return f"fn f{n}(a: u32) -> u32 {{ {barrier}return f{n - 1}(f{n - 1}(a) + {n}) * a; }}"


SHAPES: dict[str, Callable[[int], str]] = {
    shape.__name__[1:]: shape
    for shape in (
        *(_doubling, _bare, _diamond, _ladder, _fibonacci),
        *(_branching, _switching, _looping, _skipping, _wide),
        *(_pointers, _structs, _floats, _waiting),
    )
}
BASE = """
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
struct State { count: u32, words: array<u32, 8> }
struct S0 { a: u32, b: vec2u }
fn f0(a: u32) -> u32 { return (a ^ (a >> 13u)) * 0x5bd1e995u + countOneBits(a); }
fn v0(p: vec3f, q: vec2f) -> vec3f { return floor(p * q.x + q.y) % 7; }
fn g0(a: u32) -> u32 { return a * 9 + 4; }
fn s0(s: S0) -> S0 { return S0(f0(s.a + s.b.x), s.b + s.a); }
fn p0(s: ptr<function, State>, w: ptr<storage, array<u32>, read_write>) {
    s.count = f0(s.count + s.words[s.count % 8]) + arrayLength(w);
}
"""


def tower(shape: str, height: int) -> str:
    """Invocation i replaces data[i + 1] with the top function's result for it."""
    levels = (SHAPES[shape](n).replace("{n}", str(2 * n + 1)) for n in range(1, height + 1))
    return (
        BASE
        + "\n".join(levels)
        + "\n@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {"
        + f" data[i + 1] = f{height}(data[i + 1]); }}\n"
    )


def tower_of_size(shape: str, size: int) -> str:
    """The lowest tower whose source has at least this many bytes."""
    height = bisect.bisect_left(range(size // 40), size, key=lambda n: len(tower(shape, n)))
    return tower(shape, height)
