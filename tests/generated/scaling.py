"""Compute shaders that grow along one axis each. All that they compute reaches the output."""

from collections.abc import Callable
from typing import NamedTuple

BUFFER = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;\n"


def each(count: int, pattern: str) -> str:
    """The pattern for each {0} from 0, with the next number as {1}."""
    return "".join(pattern.format(i, i + 1) + "\n" for i in range(count))


def shader(declarations: str, body: str) -> str:
    entry = "@compute @workgroup_size(1) fn main()"
    return f"{BUFFER}{declarations}{entry} {{ var x = data[0];\n{body}data[0] = x; }}\n"


def functions(count: int) -> str:
    helper = "fn f{0}(a: u32) -> u32 {{ if a > {1}u {{ return a * 3u; }} return a ^ data[{0}]; }}"
    return shader(each(count, helper), each(count, "x = f{0}(x);"))


def statements(count: int) -> str:
    return shader("", each(count, "x = x * 3u + {0}u; if x > {1}u {{ data[{0}] = x; }}"))


def locals_(count: int) -> str:
    declared = each(count, "var v{0} = data[{0}];")
    changed = each(count, "v{0} += x;")
    return shader("", f"{declared}while x < 9u {{ x++; {changed} }}\n{each(count, 'x ^= v{0};')}")


def nesting(count: int) -> str:
    return shader("", each(count, "if x > {0}u {{ x += data[{1}];") + each(count, "x *= 3u; }}"))


def members(count: int) -> str:
    declarations = f"struct S {{ {each(count, 'm{0}: u32,')} }}\n"
    declarations += "@group(0) @binding(1) var<storage> given: S;\n"
    return shader(declarations, "var s = given;\n" + each(count, "s.m{0} += x; x ^= s.m{0};"))


def table(count: int) -> str:
    return shader(f"const table = array({each(count, '{0}u * 7u,')});\n", "x = table[x];\n")


def bindings(count: int) -> str:
    binding = "@group(1) @binding({0}) var<storage> b{0}: u32;"
    return shader(each(count, binding), each(count, "x = x * 3u + b{0};"))


def call_depth(count: int) -> str:
    helper = "fn f{0}(a: u32) -> u32 {{ return f{1}(a * 3u) ^ {0}u; }}"
    last = f"fn f{count}(a: u32) -> u32 {{ return a; }}\n"
    return shader(each(count, helper) + last, "x = f0(x);\n")


def entry_points(count: int) -> str:
    return shader(each(count, "@compute @workgroup_size(1) fn e{0}() {{ data[{0}] += 1u; }}"), "")


class Axis(NamedTuple):
    make: Callable[[int], str]
    usual: int  # in a large real shader, or as many as leaves 100 times that within the limits


AXES = {
    "functions": Axis(functions, 30),
    "statements": Axis(statements, 100),
    "locals": Axis(locals_, 50),
    "nesting": Axis(nesting, 2),
    "struct members": Axis(members, 30),
    "constant table": Axis(table, 256),
    "bindings": Axis(bindings, 16),
    "call depth": Axis(call_depth, 10),
    "entry points": Axis(entry_points, 10),
}
