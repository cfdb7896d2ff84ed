"""Seeded random compute shaders that are mostly calls, in every position that WGSL allows.

Each invocation folds all that it does, in order, into its words of `results`. Branches and trip
counts differ between invocations. With `barriers`, some functions also synchronise, under control
flow that is uniform only if a rewrite keeps it so.
"""

import random
from dataclasses import dataclass, field

INVOCATIONS = 64
WORDS = 4  # of results, for each invocation

PRELUDE = f"""
struct Pair {{ low: u32, high: vec2u }}
@group(0) @binding(0) var<storage, read_write> results: array<array<u32, {WORDS}>>;
@group(0) @binding(1) var<uniform> settings: vec4u;
var<private> trace: u32;
var<private> spare: array<u32, 4>;
var<private> me: u32;
var<workgroup> exchange: array<u32, {INVOCATIONS}>;
"""
VALUE_TYPES = ["u32", "u32", "u32", "vec2u", "f32", "bool", "Pair", "array<u32, 3>"]
POINTER_TYPES = [
    *("ptr<function, u32>", "ptr<function, array<u32, 3>>"),
    *("ptr<private, u32>", "ptr<storage, u32, read_write>"),
]
MOST_WORK = 60  # calls that one call of a function may lead to


@dataclass
class Function:
    name: str
    parameters: list[str]
    result: str | None
    synchronises: bool  # its first parameter and every call of it must be uniform
    work: int = 1
    touches_spare: bool = False
    touches_results: bool = False


@dataclass
class Scope:
    values: list[str] = field(default_factory=list)  # expressions of type u32
    places: list[str] = field(default_factory=list)  # those that can be assigned
    arrays: list[str] = field(default_factory=list)  # variables of type array<u32, 3>
    uniforms: list[str] = field(default_factory=list)
    is_uniform: bool = False
    jumps: tuple[str, ...] = ()
    turns: int = 1
    depth: int = 0

    def inner(self, *, is_uniform: bool = False, jumps: tuple[str, ...] | None = None) -> "Scope":
        lists = (list(each) for each in (self.values, self.places, self.arrays, self.uniforms))
        values, places, arrays, uniforms = lists
        return Scope(
            *(values, places, arrays, uniforms, self.is_uniform and is_uniform),
            *(self.jumps if jumps is None else jumps, self.turns, self.depth + 1),
        )


class Generator:
    def __init__(self, seed: int, barriers: bool) -> None:
        self.random = random.Random(seed)
        self.barriers = barriers
        self.functions: list[Function] = []
        self.current = Function("", [], None, False)
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def callees(self, scope: Scope) -> list[Function]:
        room = MOST_WORK - self.current.work
        return [f for f in self.functions[-6:] if f.work * scope.turns <= room]

    def pointer(self, type: str, scope: Scope, callee: Function, taken: set[str]) -> str | None:
        """No two pointers of a call, nor a pointer and what the callee names, have one root."""
        index = self.number(scope, 0)
        own = [place for place in scope.places if place.startswith("v")]
        if "private" in type:
            choices = [] if callee.touches_spare else [f"spare[{index} % 4]"]
        elif "storage" in type:
            choices = [] if callee.touches_results else [f"results[me][1 + {index} % 3]"]
        elif "array" in type:
            choices = scope.arrays
        else:
            choices = own + [f"{array}[{index} % 3]" for array in scope.arrays]
        choices = [choice for choice in choices if choice.split("[")[0] not in taken]
        if not choices:
            return None
        choice = self.random.choice(choices)
        taken.add(choice.split("[")[0])
        return f"&{choice}"

    def call(self, scope: Scope, callee: Function, depth: int) -> str | None:
        taken: set[str] = set()
        arguments = [self.uniform(scope)] if callee.synchronises else []
        for type in callee.parameters[len(arguments) :]:
            if not type.startswith("ptr"):
                arguments.append(self.typed(type, scope, depth))
            elif pointer := self.pointer(type, scope, callee, taken):
                arguments.append(pointer)
            else:
                return None
        self.current.work += callee.work * scope.turns
        self.current.touches_spare |= callee.touches_spare or "spare" in taken
        self.current.touches_results |= callee.touches_results or "results" in taken
        return f"{callee.name}({', '.join(arguments)})"

    def as_number(self, value: str, type: str) -> str:
        return {
            "u32": value,
            "vec2u": f"dot({value}, vec2u(3, 5))",
            "f32": f"bitcast<u32>({value})",
            "bool": f"u32({value})",
            "Pair": f"{value}.high.y",
            "array<u32, 3>": f"{value}[me % 3]",
        }[type]

    def number(self, scope: Scope, depth: int = 2) -> str:
        """Never a constant expression, which WGSL would check for overflow."""
        if depth == 0 or self.chance(0.2):
            return self.random.choice([*scope.values[-8:], "me"])
        callees = [f for f in self.callees(scope) if f.result and not f.synchronises]
        if callees and self.chance(0.5):
            callee = self.random.choice(callees)
            if callee.result and (call := self.call(scope, callee, depth - 1)):
                return self.as_number(call, callee.result)
        left = self.number(scope, depth - 1)
        right = self.number(scope, depth - 1)
        if self.chance(0.3):
            return f"({left} * {self.random.randrange(3, 99, 2)} + ({right} >> 3))"
        return f"({left} {self.random.choice(['+', '-', '^', '/', '%', '>>', '+', '^'])} {right})"

    def condition(self, scope: Scope, depth: int = 2) -> str:
        if depth and self.chance(0.35):
            left = self.condition(scope, depth - 1)
            return f"({left} {self.random.choice(['&&', '||'])} {self.condition(scope, depth - 1)})"
        return f"(({self.number(scope, depth)} + me) % 5 < {self.random.randrange(1, 5)})"

    def typed(self, type: str, scope: Scope, depth: int) -> str:
        if type == "bool":
            return self.condition(scope, depth)
        if type == "u32" and self.chance(0.15):
            return f"{self.random.randrange(3)}u"
        first, second = self.number(scope, depth), self.number(scope, 0)
        return {
            "u32": first,
            "vec2u": f"vec2u({first}, {second})",
            "f32": f"f32({first} & 1023) * 0.5",
            "Pair": f"Pair({second}, vec2u({first}))",
            "array<u32, 3>": f"array({first}, {second}, 7)",
        }[type]

    def uniform(self, scope: Scope) -> str:
        value = self.random.choice([*scope.uniforms, "settings.x", "settings.y"])
        return f"twice({value})" if self.chance(0.5) else value

    def declare(self, scope: Scope) -> str:
        name, kind = self.name(), self.random.choice(["let", "let", "var", "array", "pointer"])
        if kind == "array":
            text = f"var {name} = {self.typed('array<u32, 3>', scope, 2)};"
            scope.arrays.append(name)
            scope.values.append(f"{name}[me % 3]")
        elif kind == "pointer" and scope.arrays:
            text = f"let {name} = &{self.random.choice(scope.arrays)}[{self.number(scope)} % 3];"
            scope.values.append(f"(*{name})")
            scope.places.append(f"(*{name})")
        else:
            text = f"{'var' if kind == 'var' else 'let'} {name} = {self.number(scope)};"
            scope.values.append(name)
            scope.places += [name] * (kind == "var")
        return text

    def loop(self, scope: Scope) -> str:
        counter, is_uniform = self.name(), scope.is_uniform and self.chance(0.6)
        body = scope.inner(is_uniform=is_uniform, jumps=() if is_uniform else ("break", "continue"))
        if "return" in scope.jumps:
            body.jumps += ("return",)
        body.turns *= 3
        limit = f"({self.uniform(scope) if is_uniform else self.number(body, 1)} % 4)"
        body.values.append(counter)
        if is_uniform or self.chance(0.5):
            test = f"{counter} < {limit}"
            return f"for (var {counter} = 0u; {test}; {counter}++) {self.block(body)}"
        shared = self.declare(body)
        last = body.inner(jumps=())
        return (
            f"var {counter} = 0u; loop {{ {shared} {self.block(body)} continuing {{ {counter}++; "
            f"{self.block(last)} break if {counter} >= {limit}; }} }}"
        )

    def switch(self, scope: Scope) -> str:
        selector = self.number(scope)
        jumps = (*(jump for jump in scope.jumps if jump != "break"), "break")
        labels = self.random.sample(["case 0", "case 1, 2", "case 3"], 2) + ["default"]
        self.random.shuffle(labels)
        arms = (f"{label}: {self.block(scope.inner(jumps=jumps))}" for label in labels)
        return f"switch ({selector} + me) % 5 {{ {' '.join(arms)} }}"

    def branch(self, scope: Scope) -> str:
        is_uniform = scope.is_uniform and self.chance(0.5)
        test = f"{self.uniform(scope)} % 3 != 0" if is_uniform else self.condition(scope)
        text = f"if {test} {self.block(scope.inner(is_uniform=is_uniform), may_jump=True)}"
        if self.chance(0.5):
            text += f" else {self.block(scope.inner(is_uniform=is_uniform), may_jump=True)}"
        return text

    def synchronise(self, scope: Scope) -> str:
        name = self.name()
        callees = [f for f in self.callees(scope) if f.synchronises]
        if callees and self.chance(0.6):
            return self.call_statement(scope, self.random.choice(callees))
        if self.chance(0.3):
            text = f"let {name} = {self.uniform(scope)};"
            scope.uniforms.append(name)
            return f"{text} trace += twice(me + {name});"
        text = (
            f"exchange[me] = {self.number(scope)}; workgroupBarrier(); "
            f"let {name} = exchange[(me + 1) % {INVOCATIONS}]; workgroupBarrier();"
        )
        scope.values.append(name)
        return text

    def call_statement(self, scope: Scope, callee: Function) -> str:
        if not (call := self.call(scope, callee, 1)):
            return ""
        return f"trace += {self.as_number(call, callee.result)};" if callee.result else f"{call};"

    def statement(self, scope: Scope) -> str:
        if scope.is_uniform and self.chance(0.3):
            return self.synchronise(scope)
        kind = self.random.randrange(10 if scope.depth < 3 else 6)
        callees = [f for f in self.callees(scope) if not f.synchronises]
        if kind < 2:
            return self.declare(scope)
        if kind < 4 and callees:
            return self.call_statement(scope, self.random.choice(callees))
        if kind < 5 and scope.places:
            return f"{self.random.choice(scope.places)} += {self.number(scope)};"
        if kind < 6:
            return f"trace = trace * 33 + {self.number(scope)};"
        return [self.branch, self.branch, self.loop, self.switch][kind - 6](scope)

    def leave(self, scope: Scope) -> str:
        result = self.current.result
        if not result:
            return "return;"
        same = [f for f in self.callees(scope) if f.result == result and not f.synchronises]
        call = self.call(scope, self.random.choice(same), 1) if same and self.chance(0.5) else None
        return f"return {call or self.typed(result, scope, 2)};"

    def block(self, scope: Scope, may_jump: bool = False) -> str:
        lines = [self.statement(scope) for _ in range(self.random.randint(1, 2))]
        if may_jump and scope.jumps and self.chance(0.4):
            jump = self.random.choice(scope.jumps)
            lines.append(self.leave(scope) if jump == "return" else f"{jump};")
        return "{\n" + "\n".join(lines) + "\n}"

    def function(self) -> str:
        synchronises = self.barriers and self.chance(0.35)
        types = VALUE_TYPES * 2 + POINTER_TYPES
        parameters = ["u32"] * synchronises + self.random.sample(types, self.random.randint(1, 3))
        result = self.random.choice([*VALUE_TYPES, None])
        function = Function(f"f{len(self.functions)}", parameters, result, synchronises)
        self.current = function
        scope = Scope(is_uniform=synchronises, jumps=() if synchronises else ("return",))
        scope.uniforms += ["p0"] * synchronises
        for i, type in enumerate(parameters):
            if type.startswith("ptr"):
                place = f"(*p{i})[me % 3]" if "array" in type else f"(*p{i})"
                scope.places.append(place)
                scope.values.append(place)
            else:
                scope.values.append(self.as_number(f"p{i}", type))
        body = [self.statement(scope) for _ in range(self.random.randint(1, 4))]
        body += [f"trace = trace * 7 + {value};" for value in scope.values[-2:]]
        body += [self.leave(scope)] * bool(result)
        self.functions.append(function)
        declared = ", ".join(f"p{i}: {type}" for i, type in enumerate(parameters))
        arrow = f" -> {result}" if result else ""
        return f"fn {function.name}({declared}){arrow} {{\n" + "\n".join(body) + "\n}\n"

    def main(self) -> str:
        self.current = Function("main", [], None, False)
        scope = Scope(is_uniform=self.barriers)
        body = [self.declare(scope), *(self.statement(scope) for _ in range(5))]
        last = self.random.sample(self.functions[-3:], 2)
        body += [self.call_statement(scope, callee) for callee in last]
        total = " + ".join([*scope.values, "trace", "spare[0]", "spare[1]", "spare[2]", "spare[3]"])
        return (
            f"@compute @workgroup_size({INVOCATIONS})\n"
            "fn main(@builtin(local_invocation_index) index: u32) {\nme = index;\n"
            + "\n".join(body)
            + f"\nresults[me][0] = {total} + settings.z;\n}}\n"
        )


def program(seed: int, barriers: bool = False) -> str:
    generator = Generator(seed, barriers)
    helpers = "fn once(x: u32) -> u32 { return x * 5 + 1; }\n"
    helpers += "fn twice(x: u32) -> u32 { return once(once(x)); }\n"
    functions = [generator.function() for _ in range(generator.random.randint(3, 8))]
    return PRELUDE + helpers + "".join(functions) + generator.main()
