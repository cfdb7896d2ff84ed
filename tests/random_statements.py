"""Seeded programs that mix every kind of statement with calls that have side effects.

Each step feeds a running hash, so one that is moved, lost or repeated changes the result.
"""

import random

import numpy as np

from judges.jobs import Binding, Buffer, Dispatch, Shader
from scenes.scene import Scene

PRELUDE = """
struct Record { count: u32, items: array<u32, 4>, pair: vec2u }
@group(0) @binding(0) var<storage, read_write> results: array<u32>;
var<private> trace: u32;
var<private> record: Record;
fn note(x: u32) -> u32 { trace = (trace ^ x) * 0x01000193u + 1u; return trace >> 13u; }
fn bump(p: ptr<function, u32>) -> u32 { *p += 3u; return *p; }
fn peek() -> u32 { return trace >> 7u; }
"""
PLACES = ("a", "b", "trace", "record.count", "local.count", "local.pair.y")
INDEXED = ("record.items[{} % 4u]", "local.items[{} & 3u]", "lanes[{} % 3u]")


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.functions = []

    def place(self, depth, values):
        if depth > 0 and self.random.random() < 0.3:
            return self.random.choice(INDEXED).format(self.number(depth - 1, values))
        return self.random.choice(PLACES)

    def number(self, depth, values):
        def operand():
            return self.number(depth - 1, values)

        leaves = [lambda: self.place(depth, values), lambda: self.random.choice(values)]
        others = [
            lambda: f"({operand()} {self.random.choice('+-*^&|')} {operand()})",
            lambda: f"({operand()} {self.random.choice(['<<', '>>'])} ({operand()} & 7u))",
            lambda: f"u32(i32({operand()}) * -3 - i32({operand()}) / 5)",
            lambda: f"note({operand()})",
            lambda: self.random.choice(["bump(&a)", "bump(&local.count)", "peek()"]),
            lambda: f"select({operand()}, {operand()}, {self.condition(depth - 1, values)})",
            lambda: f"{self.random.choice(self.functions or ['note'])}({operand()})",
        ]
        return self.random.choice(leaves + others if depth > 0 else leaves)()

    def condition(self, depth, values):
        if depth > 0 and self.random.random() < 0.4:
            left, right = (self.condition(depth - 1, values) for _ in range(2))
            operator = self.random.choice(["&&", "||", "&", "|", "!="])
            return f"{self.random.choice(['', '!'])}({left} {operator} {right})"
        return f"({self.number(depth, values)} % 5u {self.random.choice(['<', '>=', '=='])} 2u)"

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def assignment(self, values):
        operator = self.random.choice(["", "+", "^", "*"])
        return f"{self.place(2, values)} {operator}= {self.number(2, values)}"

    def loop(self, depth, values, jumps):
        counter, kept = self.name(), self.name()
        inner = [jump for jump in jumps if jump.startswith("return")] + ["break", "continue"]
        if self.random.random() < 0.5:
            test = self.random.choice(["", f" && {self.condition(1, values)}"])
            body = self.block(depth, [*values, counter], inner)
            return f"for (var {counter} = 0u; {counter} < 3u{test}; {counter}++) {{ {body} }}"
        seen = [*values, counter, kept]
        last = self.random.choice(["", f"break if {self.condition(1, seen)};"])
        return f"""var {counter} = 0u;
            loop {{
                if {counter} == 3u {{ break; }}
                let {kept} = {self.number(1, values)};
                {self.block(depth, seen, inner)}
                continuing {{ {counter}++; {self.block(depth - 1, seen, [])} {last} }}
            }}"""

    def branches(self, depth, values, jumps):
        arms = [
            f"if {self.condition(2, values)} {{ {self.block(depth, values, jumps)} }}"
            for _ in range(self.random.randint(1, 3))
        ]
        if self.random.random() < 0.5:
            arms.append(f"{{ {self.block(depth, values, jumps)} }}")
        return " else ".join(arms)

    def switch(self, depth, values, jumps):
        labels = self.random.choice([["default"], ["case 0u", "case 1u, default", "case 2u, 3u"]])
        arms = (f"{label} {{ {self.block(depth, values, [*jumps, 'break'])} }}" for label in labels)
        return f"switch {self.number(1, values)} % 5u {{ {' '.join(arms)} }}"

    def block(self, depth, values, jumps):
        values, lines = list(values), []
        for _ in range(self.random.randint(0, 3)):
            chance = self.random.random()
            if depth > 0 and chance < 0.5:
                compound = self.random.choice([self.loop, self.branches, self.switch])
                lines.append(compound(depth - 1, values, jumps))
            elif jumps and chance < 0.65:
                lines.append(f"if {self.condition(1, values)} {{ {self.random.choice(jumps)}; }}")
            elif chance < 0.8:
                lines.append(f"let {(name := self.name())} = {self.number(2, values)};")
                values.append(name)
            else:
                lines.append(f"{self.assignment(values)};")
        lines.append(f"note({self.number(1, values)});")
        if jumps and self.random.random() < 0.15:
            lines.append(f"{self.random.choice(jumps)};")
        return "\n".join(lines)

    def function(self, depth):
        body = self.branches(depth, ["x"], ["return a"]) + self.loop(depth, ["x"], ["return b"])
        self.functions.append(name := self.name())
        return f"""fn {name}(x: u32) -> u32 {{
            var a = x; var b = x * 7u; var local: Record; var lanes = vec3u(x, 1, 2);
            {body}
            return a ^ b ^ local.count ^ local.items[x % 4u] ^ local.pair.y ^ dot(lanes, vec3u(3));
        }}"""


def scene(seed):
    """Dawn's run of the source is the reference."""
    generator = Generator(seed)
    functions = "\n".join(generator.function(depth) for depth in (0, 2))
    wgsl = f"""{PRELUDE}{functions}
    @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) {{
        trace = i * 0x9e3779b9u;
        let result = {generator.functions[-1]}(i);
        results[i] = result ^ trace ^ record.count ^ record.items[i % 4u];
    }}"""
    work = Dispatch(Shader(wgsl), [Binding(0, 0, "write", Buffer(np.zeros(32, "u4")))])
    return Scene(f"statements {seed}", [work], buffer_type="u4")
