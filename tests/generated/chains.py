"""Short random chains of operations, which is what compilers' peephole rules work on.

Floats have few bits, so every step is exact and results can be compared bit for bit.
"""

import array
import random
import re
from collections.abc import Iterator, Mapping

from judges.host import JudgeError
from judges.jobs import Binding, Buffer, Dispatch, Runner, Shader

CHAINS = 48  # in one shader
LONGEST = 4
INPUTS = 16
SIGNED_ZERO = 0xDEADBEEF  # what the reference gives where WGSL leaves the sign of a zero open

# F, I, U and B are the types: f32, i32, u32 and bool, or vectors of them. V is the value so far,
# and T its type. $F is some other F. A step that changes the type starts with the new one.
ANY_NUMBER = [
    "V + $T", "V - $T", "$T - V", "V * $T", "V * $T + $T", "$T * $T + V", "$T - V * $T", "V + V",
    "abs(V)", "min(V, $T)", "max($T, V)", "select(V, $T, $B)", "select($T, V, V < $T)",
    "B: V < $T", "B: V >= $T", "B: $T <= V", "B: V == $T", "B: V != $T", "B: B(V)",
]  # fmt: skip
ANY_INTEGER = [
    "~V", "V & $T", "V | $T", "V ^ $T", "V << $U", "V >> $U", "$T << U(V)", "$T >> U(V)",
    "V / $T", "$T / V", "V % $T", "$T % V", "V * V", "clamp(V, $T, $T)", "countOneBits(V)",
    "reverseBits(V)", "firstLeadingBit(V)", "firstTrailingBit(V)", "countLeadingZeros(V)",
    "countTrailingZeros(V)", "extractBits(V, $N, $N)", "insertBits(V, $T, $N, $N)",
    "insertBits($T, V, $N, $N)", "F: F(V % 32)", "F: F(V >> U(27))",
    "F: bitcast<F>((U(V) & U(0x80700000)) | U(0x3f800000))",
]  # fmt: skip
STEPS = {
    "F": [
        *ANY_NUMBER, "-V", "-abs(V)", "V / 4", "floor(V)", "ceil(V)", "trunc(V)", "round(V)",
        "fract(V)", "saturate(V)", "sign(V)", "step($F, V)", "clamp(V, F(-1), F(2))",
        "fma(V, $F, $F)", "mix(V, $F, 0.5)", "I: I(V)", "U: U(V)",
        *["I: bitcast<I>(NOT_ZERO(V))", "U: bitcast<U>(NOT_ZERO(V))"] * 3,
    ],
    "I": [*ANY_NUMBER, *ANY_INTEGER, "-V", "-abs(V)", "sign(V)", "U: U(V)", "U: bitcast<U>(V)"],
    "U": [*ANY_NUMBER, *ANY_INTEGER, "I: I(V)", "I: bitcast<I>(V)"],
    "B": [
        "!V", "V & $B", "V | $B", "V == $B", "V != $B", "select($B, V, $B)", "F: F(V)", "I: I(V)",
        "U: U(V)", "F: select($F, $F, V)", "I: select($I, $I, V)", "U: select($U, $U, V)",
    ],
}  # fmt: skip
# Mesa's CPU drivers get this pair wrong for -1. NVIDIA's gets the same SPIR-V right.
WRONG_ON_MESA = ("F", "I: I(V)", "firstLeadingBit(V)")

WORDS = [0, 1, 2, 3, 8, 31, 32, 255, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF]
CONSTANTS = {
    "F": [f"F({number})" for number in (0, 1, -1, 2, 0.5, -1.5)],
    "I": [f"I(i32({word}u))" for word in WORDS],
    "U": [f"U({word})" for word in WORDS],
    "B": ["B(false)", "B(true)"],
    "N": [f"{count}u" for count in (0, 1, 8, 16, 31, 32, 40)],
}
# N is a count of bits. `#` becomes an index, and `@` a swizzle.
LOADS = {
    "F": "inputs.floats[#]@",
    "I": "inputs.integers[#]@",
    "U": "inputs.words[#]@",
    "B": "(inputs.floats[#]@ > F(0))",
    "N": "(inputs.words[#].x % 40)",
}


class Chain:
    def __init__(self, generator: random.Random, swizzle: str) -> None:
        self.generator, self.swizzle = generator, swizzle
        self.share_of_constants = generator.choice([0.3, 0.3, 0.3, 1])  # the last is for folders
        self.lines: list[str] = []
        self.last_step = ("", "")
        kind = generator.choice("FFIU")
        value = self.operand(kind)
        for _ in range(generator.randint(2, LONGEST)):
            kind, value = self.step(kind, value)
        self.result = f"bitcast<U>(NOT_ZERO({value}))" if kind == "F" else f"U({value})"

    def named(self, expression: str) -> str:
        self.lines.append(f"let v{len(self.lines)} = {expression};")
        return f"v{len(self.lines) - 1}"

    def operand(self, kind: str) -> str:
        """A constant is named, since WGSL would refuse some of what it can evaluate."""
        if self.generator.random() < self.share_of_constants:
            return self.named(self.generator.choice(CONSTANTS[kind]))
        index = str(self.generator.randrange(INPUTS))
        return LOADS[kind].replace("#", index).replace("@", self.swizzle)

    def step(self, kind: str, value: str) -> tuple[str, str]:
        step = self.generator.choice(STEPS[kind])
        if (*self.last_step, step) == WRONG_ON_MESA:
            return kind, value
        self.last_step = (kind, step)
        new_kind, _, text = step.rpartition(": ")
        text = re.sub(
            r"\$(.)", lambda match: self.operand(match[1]), text.replace("$T", f"${kind}")
        )
        value = self.named(value) if self.generator.random() < 0.3 else f"({value})"
        return new_kind or kind, re.sub(r"\bV\b", value, text)


def module(chains: list[Chain], width: int, marks_zeros: bool) -> str:
    """With `marks_zeros`, a chain that takes the bits of a zero gives SIGNED_ZERO."""
    shape = "{}" if width == 1 else f"vec{width}<{{}}>"
    types = zip("FIUB", ("f32", "i32", "u32", "bool"), strict=True)
    lines = [f"alias {name} = {shape.format(scalar)};" for name, scalar in types]
    lines += [
        f"struct Inputs {{ floats: array<vec4f, {INPUTS}>, integers: array<vec4i, {INPUTS}>,",
        f"    words: array<vec4u, {INPUTS}> }}",
        "@group(0) @binding(0) var<uniform> inputs: Inputs;",
        "@group(0) @binding(1) var<storage, read_write> outputs: array<U>;",
        "var<private> has_zero: B;",
        "fn marked(value: F) -> F { has_zero |= value == F(0); return value; }",
        "@compute @workgroup_size(1) fn main() {",
    ]
    for index, chain in enumerate(chains):
        body = f"{' '.join(chain.lines)} outputs[{index}] = {chain.result};"
        if marks_zeros:
            body += f" outputs[{index}] = select(outputs[{index}], U({SIGNED_ZERO}), has_zero);"
            body += " has_zero = B(false);"
        lines.append(f"    {{ {body.replace('NOT_ZERO', 'marked' * marks_zeros)} }}")
    return "\n".join([*lines, "}"])


def inputs(generator: random.Random) -> bytes:
    floats = [generator.randint(-14, 14) / 4 for _ in range(4 * INPUTS)]
    words = [
        generator.choice([generator.choice(WORDS), generator.getrandbits(32)])
        for _ in range(8 * INPUTS)
    ]
    return array.array("f", floats).tobytes() + array.array("I", words).tobytes()


def differences(seed: int, reference: Runner, routes: Mapping[str, Runner]) -> Iterator[str]:
    """Describes each chain of one shader on which a route disagrees with the reference."""
    generator = random.Random(seed)
    width = generator.choice([1, 1, 2, 4])
    chains = [
        Chain(generator, "." + "".join(generator.sample("xyzw", width))) for _ in range(CHAINS)
    ]
    given = inputs(generator)

    def run(runner: Runner, marks_zeros: bool) -> array.array:
        outputs = Buffer(4 * width * CHAINS)
        bindings = [Binding(0, 0, "uniform", Buffer(given)), Binding(0, 1, "write", outputs)]
        shader = Shader(module(chains, width, marks_zeros))
        return array.array("I", runner.run(Dispatch(shader, bindings))[outputs])

    expected = run(reference, True)
    for name, route in routes.items():
        try:
            found = run(route, False)
        except JudgeError as error:
            yield f"{name}: {error}"
            continue
        for index, (wanted, actual) in enumerate(zip(expected, found, strict=True)):
            if wanted not in (actual, SIGNED_ZERO):
                chain = chains[index // width]
                code = " ".join([*chain.lines, chain.result])
                yield f"{name}: {actual:#x}, not {wanted:#x}: {code}"
