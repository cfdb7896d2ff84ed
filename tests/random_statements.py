"""Seeded programs that mix every kind of statement with calls that have side effects.

Each step feeds a running hash, so one that is moved, lost or repeated changes the result. Every
piece is made as WGSL and as a Python function of the variables, which gives the expected values.
"""

import operator
import random
from collections import defaultdict
from typing import Any, NamedTuple

from scenes.scene import program

PRELUDE = """
struct Record { count: u32, items: array<u32, 4>, pair: vec2u }
var<private> trace: u32;
var<private> record: Record;
fn note(x: u32) -> u32 { trace = (trace ^ x) * 0x01000193u + 1u; return trace >> 13u; }
fn bump(p: ptr<function, u32>) -> u32 { *p += 3u; return *p; }
fn peek() -> u32 { return trace >> 7u; }
"""
PLACES = ("a", "b", "trace", "record.count", "local.count", "local.pair.y")
ARRAYS = {"record.items": 4, "local.items": 4, "lanes": 3}
MASK = 2**32 - 1
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor}
SHIFTS = {"<<": operator.lshift, ">>": operator.rshift}
COMPARISONS = {"<": operator.lt, ">=": operator.ge, "==": operator.eq}
LOGIC = {
    "&&": lambda left, right, state: left(state) and right(state),
    "||": lambda left, right, state: left(state) or right(state),
    "&": lambda left, right, state: left(state) & right(state),
    "!=": lambda left, right, state: left(state) != right(state),
}


class Piece(NamedTuple):
    """Called, an expression gives its value, a place its name, and a statement its jump or None."""

    text: str
    run: Any

    def __str__(self):
        return self.text

    def __call__(self, state):
        return self.run(state)


class State:
    def __init__(self, private):
        self.private, self.local = private, defaultdict(int)

    def scope(self, name):
        return self.private if name.startswith(("trace", "record")) else self.local

    def __getitem__(self, name):
        return self.scope(name)[name]

    def assign(self, name, value):
        self.scope(name)[name] = value & MASK
        return self[name]

    def note(self, x):
        return self.assign("trace", (self["trace"] ^ x) * 0x01000193 + 1) >> 13


def signed_mix(a, b):
    a, b = (x - 2**32 * (x >> 31) for x in (a, b))
    return (a * -3 - int(b / 5)) & MASK


def action(text, run):
    """A statement that never jumps."""
    return Piece(text, lambda state: (run(state), None)[1])


def branch(condition, taken, other=None):
    def run(state):
        return taken(state) if condition(state) else other and other(state)

    return Piece(f"if {condition} {{ {taken} }}" + (f" else {other}" if other else ""), run)


def sequence(statements):
    def run(state):
        return next((jump for statement in statements if (jump := statement(state))), None)

    return Piece("\n".join(map(str, statements)), run)


def iterate(state, counter, test, body, step):
    state.assign(counter, 0)
    while state[counter] < 3 and test(state):
        jump = body(state)
        if jump not in (None, "continue"):
            return None if jump == "break" else jump
        state.assign(counter, state[counter] + 1)
        if step(state):
            break
    return None


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.names = 0
        self.functions = {"note": State.note}

    def chance(self, probability):
        return self.random.random() < probability

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def place(self, depth, values):
        if depth > 0 and self.chance(0.3):
            name, index = self.pick(list(ARRAYS)), self.number(depth - 1, values)
            size = ARRAYS[name]
            return Piece(f"{name}[{index} % {size}u]", lambda s: f"{name}[{index(s) % size}]")
        name = self.pick(PLACES)
        return Piece(name, lambda s: name)

    def number(self, depth, values):
        kind = self.random.randrange(9 if depth > 0 else 2)
        if kind == 0:
            place = self.place(depth, values)
            return Piece(place.text, lambda s: s[place(s)])
        if kind == 1:
            name = self.pick(values)
            return Piece(name, lambda s: s[name])
        if kind == 2:
            name = self.pick(["a", "local.count"])
            return Piece(f"bump(&{name})", lambda s: s.assign(name, s[name] + 3))
        if kind == 3:
            return Piece("peek()", lambda s: s["trace"] >> 7)
        a, b = (self.number(depth - 1, values) for _ in range(2))
        if kind == 4:
            sign = self.pick(list(ARITHMETIC))
            return Piece(f"({a} {sign} {b})", lambda s: ARITHMETIC[sign](a(s), b(s)) & MASK)
        if kind == 5:
            sign = self.pick(list(SHIFTS))
            return Piece(f"({a} {sign} {b})", lambda s: SHIFTS[sign](a(s), b(s) % 32) & MASK)
        if kind == 6:
            return Piece(f"u32(i32({a}) * -3 - i32({b}) / 5)", lambda s: signed_mix(a(s), b(s)))
        if kind == 7:
            test = self.condition(depth - 1, values)
            return Piece(f"select({a}, {b}, {test})", lambda s: (a(s), b(s))[test(s)])
        name, function = self.pick(list(self.functions.items()))
        return Piece(f"{name}({a})", lambda s: function(s, a(s)))

    def condition(self, depth, values):
        if depth > 0 and self.chance(0.4):
            left, right = (self.condition(depth - 1, values) for _ in range(2))
            sign, negates = self.pick(list(LOGIC)), self.chance(0.3)
            text = f"{'!' * negates}({left} {sign} {right})"
            return Piece(text, lambda s: LOGIC[sign](left, right, s) != negates)
        number, sign = self.number(depth, values), self.pick(list(COMPARISONS))
        return Piece(f"({number} % 5u {sign} 2u)", lambda s: COMPARISONS[sign](number(s) % 5, 2))

    def assignment(self, values):
        place, value, sign = self.place(2, values), self.number(2, values), self.pick("=+*^")
        combine = ARITHMETIC.get(sign, lambda old, new: new)
        return action(
            f"{place} {sign.strip('=')}= {value};",
            lambda s: s.assign(name := place(s), combine(s[name], value(s))),
        )

    def let(self, name, values):
        value = self.number(2, values)
        return action(f"let {name} = {value};", lambda s: s.assign(name, value(s)))

    def jump(self, jumps):
        word = self.pick(jumps)
        return Piece(f"{word};", lambda s: word)

    def loop(self, depth, values, jumps):
        counter, kept = self.name(), self.name()
        jumps = [jump for jump in jumps if jump.startswith("return")] + ["break", "continue"]
        always, never = Piece("true", lambda s: True), Piece("false", lambda s: False)
        if self.chance(0.5):
            test = self.pick([always, self.condition(1, values)])
            body = self.block(depth, [*values, counter], jumps)
            head = f"{counter} < 3u" + f" && {test}" * (test is not always)
            text = f"for (var {counter} = 0u; {head}; {counter}++) {{ {body} }}"
            return Piece(text, lambda s: iterate(s, counter, test, body, never))
        seen = [*values, counter, kept]
        body = sequence([self.let(kept, values), self.block(depth, seen, jumps)])
        last = self.pick([never, self.condition(1, seen)])
        rest = self.pick([sequence([]), self.block(depth - 1, seen, [])])
        text = f"""var {counter} = 0u;
            loop {{
                if {counter} == 3u {{ break; }}
                {body}
                continuing {{ {counter}++; {rest} {f"break if {last};" * (last is not never)} }}
            }}"""
        return Piece(
            text, lambda s: iterate(s, counter, always, body, lambda s: rest(s) or last(s))
        )

    def branches(self, depth, values, jumps):
        chain = None
        if self.chance(0.5):
            last = self.block(depth, values, jumps)
            chain = Piece(f"{{ {last} }}", last)
        for _ in range(self.random.randint(1, 3)):
            chain = branch(self.condition(2, values), self.block(depth, values, jumps), chain)
        return chain

    def switch(self, depth, values, jumps):
        labels = self.pick([["default"], ["case 0u", "case 2u, 3u", "case 1u, default"]])
        arms = {label: self.block(depth, values, [*jumps, "break"]) for label in labels}
        selector = self.number(1, values)

        def run(state):
            wanted = f"{selector(state) % 5}u"
            jump = arms[next((label for label in labels if wanted in label), labels[-1])](state)
            return None if jump == "break" else jump

        cases = " ".join(f"{label} {{ {arm} }}" for label, arm in arms.items())
        return Piece(f"switch {selector} % 5u {{ {cases} }}", run)

    def block(self, depth, values, jumps):
        values, statements = list(values), []
        for _ in range(self.random.randint(0, 3)):
            if depth > 0 and self.chance(0.4):
                compound = self.pick([self.loop, self.branches, self.switch])
                statements.append(compound(depth - 1, values, jumps))
            elif jumps and self.chance(0.3):
                statements.append(branch(self.condition(1, values), self.jump(jumps)))
            elif self.chance(0.3):
                statements.append(self.let(name := self.name(), values))
                values.append(name)
            else:
                statements.append(self.assignment(values))
        noted = self.number(1, values)
        statements.append(action(f"note({noted});", lambda s: s.note(noted(s))))
        if jumps and self.chance(0.15):
            statements.append(self.jump(jumps))
        return sequence(statements)

    def function(self, depth):
        parts = self.loop(depth, ["x"], ["return b"]), self.branches(depth, ["x"], ["return a"])
        body = sequence(parts)

        def call(caller, x):
            state = State(caller.private)
            state.local.update({"x": x, "a": x, "b": ~x & MASK, "lanes[0]": x})
            if jump := body(state):
                return state[jump.removeprefix("return ")]
            results = ("a", "b", "local.pair.y", f"local.items[{x % 4}]", f"lanes[{x % 3}]")
            return sum(state[name] for name in results) & MASK

        self.functions[name := self.name()] = call
        return f"""fn {name}(x: u32) -> u32 {{
            var a = x; var b = ~x; var local: Record; var lanes = vec3u(x, 0, 0);
            {body}
            return a + b + local.pair.y + local.items[x % 4u] + lanes[x % 3u];
        }}"""


def scene(seed, invocations=16):
    generator = Generator(seed)
    functions = "\n".join(generator.function(depth) for depth in (0, 2))
    name, call = generator.functions.popitem()
    wgsl = f"""{PRELUDE}{functions}
    @compute @workgroup_size({invocations}) fn main(@builtin(local_invocation_index) i: u32) {{
        trace = i * 0x9e3779b9u;
        output[i] = i32({name}(i) ^ trace ^ record.count ^ record.items[i % 4u]) + input[0];
    }}"""
    expected = []
    for i in range(invocations):
        state = State(defaultdict(int, trace=i * 0x9E3779B9 & MASK))
        result = call(state, i)
        expected.append(
            result ^ state["trace"] ^ state["record.count"] ^ state[f"record.items[{i % 4}]"]
        )
    return program(f"statements {seed}", wgsl, expected)
