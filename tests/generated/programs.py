"""A seeded generator of valid WGSL programs that end, and whose results are fully defined.

They use integers, so that every compiler must give the same bits. An index may be out of range
only where WebGPU's implementations all clamp it. Literals reach expressions through `let`, so no
expression is a constant one that could fail, yet a compiler that folds sees constants everywhere.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

LANES = 4
INPUT_WORDS = 16
BUFFER_WORDS = 4096  # of the uniform buffer, and of the storage buffer with a random type
OUTPUT_WORDS = 64  # for each lane
INTERESTING = (0, 1, 2, 3, 4, 5, 7, 8, 16, 31, 32, 33, 255, 2**31 - 1, 2**31, 2**32 - 1)
MOST_WORK = 4000  # statements that one call may run, roughly


@dataclass(frozen=True)
class Type:
    name: str
    element: "Type | None" = None  # of a vector or array
    count: int = 0
    members: tuple["Type", ...] = ()

    def __str__(self) -> str:
        return self.name

    @property
    def is_vector(self) -> bool:
        return self.name.startswith("vec")

    @property
    def is_primitive(self) -> bool:
        return self.is_vector or not (self.element or self.members)

    @property
    def scalar(self) -> "Type":
        return self.element or self

    @property
    def parts(self) -> tuple["Type", ...]:
        return self.members or (self.scalar,) * self.count

    def holds(self, other: "Type") -> bool:
        return self == other or any(part.holds(other) for part in set(self.parts))

    @property
    def most_words(self) -> int:
        """A bound on its size in a buffer."""
        return 4 if self.is_primitive else sum(part.most_words for part in self.parts)

    def like(self, scalar: "Type") -> "Type":
        return vector(scalar, self.count) if self.count else scalar


U32, I32, BOOL = Type("u32"), Type("i32"), Type("bool")


def vector(scalar: Type, width: int) -> Type:
    return Type(f"vec{width}<{scalar}>", scalar, width)


def array(element: Type, count: int) -> Type:
    return Type(f"array<{element}, {count}>", element, count)


@dataclass(frozen=True)
class Name:
    text: str  # an expression
    type: Type
    is_writable: bool = False
    root: str = ""  # of function memory, to which a callee may get a pointer
    is_clamped: bool = True  # false in storage, where out of range has several right answers


@dataclass
class Function:
    name: str
    parameters: list[tuple[Type, bool]]  # and whether it is a pointer
    result: Type | None
    work: int = 0


@dataclass
class Generator:
    random: random.Random
    lines: list[str] = field(default_factory=list)
    types: list[Type] = field(default_factory=lambda: [U32, U32, U32, I32, I32, BOOL])
    names: list[Name] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    current: Function = field(default_factory=lambda: Function("", [], None))
    exits: tuple[str, ...] = ()  # the jumps that are allowed here
    repeats: int = 1  # how often the loops around this place run it
    depth: int = 0
    serial: int = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}{self.serial}"

    def line(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    @contextmanager
    def block(
        self, head: str, exits: tuple[str, ...] | None = None, repeats: int = 1
    ) -> Iterator[None]:
        self.line(f"{head} {{".lstrip())
        before = len(self.names), self.exits, self.repeats
        self.exits = self.exits if exits is None else exits
        self.repeats *= repeats
        self.depth += 1
        yield
        self.depth -= 1
        del self.names[before[0] :]
        self.exits, self.repeats = before[1:]
        self.line("}")

    # Expressions

    def index(self, count: int, is_clamped: bool, depth: int) -> str:
        if self.chance(0.5):
            return str(self.random.randrange(count))
        if is_clamped and self.chance(0.4):
            return self.value(self.random.choice([U32, I32]), depth - 1)
        return f"({self.value(U32, depth - 1)} % {count}u)"

    def descend(self, name: Name, wanted: Type, depth: int) -> str:
        text, type = name.text, name.type
        while type != wanted:
            if type.members:
                fitting = [i for i, member in enumerate(type.members) if member.holds(wanted)]
                member = self.random.choice(fitting)
                text, type = f"{text}.m{member}", type.members[member]
            else:
                text, type = (
                    f"{text}[{self.index(type.count, name.is_clamped, depth)}]",
                    type.scalar,
                )
        return text

    def pick(self, names: list[Name]) -> Name:
        """Prefers recent names, so that values flow."""
        return self.random.choice(names[-4:] if self.chance(0.5) else names)

    def leaf(self, type: Type, depth: int) -> str:
        fitting = [n for n in self.names if (n.type.holds(type) if depth > 0 else n.type == type)]
        if fitting:
            return self.descend(self.pick(fitting), type, depth)
        return self.construct(type, depth)

    def construct(self, type: Type, depth: int) -> str:
        if not type.parts:
            return f"{type}({self.value(U32, depth - 1)})"
        if not type.is_primitive and type in self.types and (type.count > 8 or depth < 0):
            return f"zero_{self.types.index(type)}()"
        return f"{type}({', '.join(self.value(part, depth - 1) for part in type.parts)})"

    def call(self, callee: Function, depth: int) -> str | None:
        work = callee.work * self.repeats
        if self.current.work + work > MOST_WORK:
            return None
        arguments, roots = [], {""}
        for type, is_pointer in callee.parameters:
            if not is_pointer:
                arguments.append(self.value(type, depth - 1))
                continue
            fitting = [n for n in self.names if n.root not in roots and n.type.holds(type)]
            if not fitting:
                return None
            name = self.pick(fitting)
            roots.add(name.root)
            arguments.append(f"&{self.descend(name, type, depth - 1)}")
        self.current.work += work
        return f"{callee.name}({', '.join(arguments)})"

    def truth(self, type: Type, depth: int) -> str:
        def operand(of: Type) -> str:
            return self.value(of, depth - 1)

        form = self.random.randrange(8)
        if form < 4:
            compared = type.like(self.random.choice([U32, I32]))
            operator = self.random.choice(["<", "<=", ">", ">=", "==", "!="])
            return f"(({operand(compared)}) {operator} ({operand(compared)}))"
        if form == 4:
            return f"(!{operand(type)})"
        if form == 5 and type == BOOL:
            return f"{self.random.choice(['all', 'any'])}({operand(vector(BOOL, 2))})"
        operators = ["&", "|", "==", "!="] + (["&&", "||"] * 4 if type == BOOL else [])
        return f"({operand(type)} {self.random.choice(operators)} {operand(type)})"

    def number(self, type: Type, depth: int) -> str:
        def operand(of: Type = type) -> str:
            return self.value(of, depth - 1)

        other = type.like(I32 if type.scalar == U32 else U32)
        form = self.random.randrange(18)
        if form < 7:
            return f"({operand()} {self.random.choice('+++--**&|^^/%')} {operand()})"
        if form == 7:
            return f"(({operand()}) {self.random.choice(['<<', '>>'])} ({operand(type.like(U32))}))"
        if form == 8:
            return f"({'-' if type.scalar == I32 else '~'}{operand()})"
        if form == 9:
            unary = ["abs", "countOneBits", "reverseBits", "firstLeadingBit", "firstTrailingBit"]
            unary += ["countLeadingZeros", "countTrailingZeros"]
            return f"{self.random.choice(unary)}({operand()})"
        if form == 10:
            return f"{self.random.choice(['min', 'max'])}({operand()}, {operand()})"
        if form == 11:
            return f"select({operand()}, {operand()}, {operand(type.like(BOOL))})"
        if form == 12:
            return f"bitcast<{type}>({operand(other)})"
        if form == 13:
            return f"{type}({operand(self.random.choice([other, type.like(BOOL)]))})"
        if form == 14:
            return f"extractBits({operand()}, {operand(U32)}, {operand(U32)})"
        if form == 15:
            return f"insertBits({operand()}, {operand()}, {operand(U32)}, {operand(U32)})"
        if form == 16 and type.is_vector:
            return f"({operand(type.scalar)} {self.random.choice('+-*/%')} {operand()})"
        wide = vector(type.scalar, 4)
        if form == 16:
            return f"dot4{'U' if type == U32 else 'I'}8Packed({operand(U32)}, {operand(U32)})"
        if type.is_vector:
            return f"{operand(wide)}.{''.join(self.random.choices('xyzw', k=type.count))}"
        return f"dot({operand(wide)}, {operand(wide)})"

    def value(self, type: Type, depth: int = 3) -> str:
        if depth <= 0 or self.chance(0.25):
            return self.leaf(type, depth)
        callees = [function for function in self.functions if function.result == type]
        if (
            callees
            and self.chance(0.25)
            and (call := self.call(self.random.choice(callees), depth))
        ):
            return call
        if type.count > 8:
            return self.leaf(type, depth)
        if not type.is_primitive or (type.is_vector and self.chance(0.2)):
            return self.leaf(type, depth) if self.chance(0.6) else self.construct(type, depth)
        return self.truth(type, depth) if type.scalar == BOOL else self.number(type, depth)

    # Statements

    def declare(self, spells_zero: bool = False) -> None:
        type, name = self.random.choice(self.types), self.fresh("v")
        fitting = [n for n in self.names if n.is_writable and n.type.holds(type)]
        if type.parts and fitting and self.chance(0.2):
            pointee = self.pick(fitting)
            self.line(f"let {name} = &{self.descend(pointee, type, 2)};")
            self.names.append(replace(pointee, text=f"(*{name})", type=type))
            return
        if self.chance(0.35):
            self.line(f"let {name} = {self.value(type)};")
            self.names.append(Name(name, type))
            return
        zero = f" = {type}()" if spells_zero else ""
        initial = f" = {self.value(type)}" if self.chance(0.8) else zero
        self.line(f"var {name}: {type}{initial};")
        self.names.append(Name(name, type, True, name))

    def assign(self) -> None:
        name = self.pick([name for name in self.names if name.is_writable])
        type = name.type
        while type.parts and self.chance(0.4 if type.is_vector else 0.85):
            type = self.random.choice(type.parts)
        target = self.descend(name, type, 2)
        is_number = type.is_primitive and type.scalar != BOOL
        operator = self.random.choice(["", "", *"++-^*/%|&", "<<", ">>"]) if is_number else ""
        if operator in ("+", "-") and not type.parts and self.chance(0.3):
            self.line(f"{target}{operator * 2};")
            return
        operand = type.like(U32) if operator in ("<<", ">>") else type
        self.line(f"{target} {operator}= {self.value(operand)};")

    def observe(self) -> None:
        self.line(f"trace = trace * 31u + {self.value(U32, 2)};")

    def call_statement(self) -> None:
        callee = self.random.choice(self.functions) if self.functions else None
        if callee and (call := self.call(callee, 3)):
            self.line(f"{call};")

    def jump(self) -> None:
        exit = self.random.choice(self.exits)
        result = self.current.result
        self.line(f"return {self.value(result, 2)};" if exit == "return" and result else f"{exit};")

    def body(self, most: int = 3, jump_chance: float = 0.0) -> None:
        for _ in range(self.random.randint(1, most)):
            self.statement()
        if self.exits and self.chance(jump_chance):
            self.jump()

    def choice(self) -> None:
        with self.block(f"if {self.value(BOOL)}"):
            self.body(2, 0.35)
        while self.chance(0.2):
            with self.block(f"else if {self.value(BOOL, 2)}"):
                self.body(2, 0.2)
        if self.chance(0.4):
            with self.block("else"):
                self.body(2, 0.2)

    def switch(self) -> None:
        selectors = ["default", *map(str, range(self.random.randrange(5)))]
        self.random.shuffle(selectors)
        selector = self.value(self.random.choice([U32, I32]), 2) + " % 5" * self.chance(0.7)
        with self.block(f"switch {selector}", (*self.exits, "break")):
            while selectors:
                count = self.random.choice([1, 1, 2])
                with self.block(f"case {', '.join(selectors[:count])}"):
                    self.body(2, 0.3)
                del selectors[:count]

    def loop(self) -> None:
        counter, trips = self.fresh("n"), self.random.randint(1, 4)
        exits = (*self.exits, "break", "continue", "continue")
        bound = f"{trips}u" if self.chance(0.5) else f"({self.value(U32, 1)} % {trips + 1}u)"
        if self.chance(0.6):
            head = f"for (var {counter} = 0u; {counter} < {bound}; {counter}++)"
            with self.block(head, exits, trips):
                self.names.append(Name(counter, U32))
                self.body(3, 0.05)
            return
        self.line(f"var {counter} = 0u;")
        self.names.append(Name(counter, U32))
        if self.chance(0.4):
            with self.block(f"while {counter} < {bound} && {self.value(BOOL, 1)}", exits, trips):
                self.line(f"{counter}++;")
                self.body(3, 0.05)
            return
        with self.block("loop", exits, trips):
            # Tint zeroes a variable that `continuing` uses only once, not on every turn.
            self.declare(spells_zero=True)
            visible = len(self.names)
            self.body(3, 0.05)
            del self.names[visible:]  # a `continue` may have skipped their declarations
            with self.block("continuing", ()):
                self.body(1)
                self.line(f"{counter}++; break if {counter} >= {bound};")

    def statement(self) -> None:
        self.current.work += self.repeats
        simple = [self.declare] * 2 + [self.assign] * 4 + [self.observe, self.call_statement]
        compound = [self.choice] * 3 + [self.switch] + ([self.loop] * 2 if self.repeats < 8 else [])
        self.random.choice(simple + (compound if self.chance(0.9 - 0.2 * self.depth) else []))()

    # Declarations

    def literal(self, type: Type) -> str:
        if type.parts:
            return f"{type}({', '.join(map(self.literal, type.parts))})"
        return f"{type}({self.random.choice(INTERESTING)}u)"

    def declare_types(self) -> None:
        for _ in range(3):
            self.types.append(vector(self.random.choice([U32, I32]), self.random.randint(2, 4)))
        for _ in range(self.random.randint(1, 4)):
            small = [type for type in self.types if len(self.literal(type)) < 400]
            if self.chance(0.5):
                element = self.random.choice(small)
                long = 3 if element.parts else 66  # too long to be copied as a value
                type = array(element, self.random.choice([1, 2, 3, 4, 6, long]))
            else:
                members = tuple(self.random.choices(small, k=self.random.randint(1, 3)))
                type = Type(self.fresh("S"), members=members)
                fields = ", ".join(f"m{i}: {member}" for i, member in enumerate(members))
                self.line(f"struct {type} {{ {fields} }}")
            self.line(f"fn zero_{len(self.types)}() -> {type} {{ return {type}(); }}")
            self.types.append(type)

    def declare_buffers(self) -> None:
        fitting = [t for t in self.types if t.most_words * LANES <= BUFFER_WORDS]
        given, kept = self.random.choices([t for t in fitting[4:] if not t.holds(BOOL)], k=2)
        self.line(f"@group(0) @binding(2) var<uniform> given: {given};")
        self.line(f"@group(0) @binding(3) var<storage, read_write> kept: {array(kept, LANES)};")
        self.names.append(Name("given", given, is_clamped=False))
        self.names.append(Name("kept[lane]", kept, True, is_clamped=False))

    def declare_globals(self) -> None:
        self.line(f"@group(0) @binding(0) var<storage> inputs: array<u32, {INPUT_WORDS}>;")
        outputs = array(array(U32, OUTPUT_WORDS), LANES)
        self.line(f"@group(0) @binding(1) var<storage, read_write> outputs: {outputs};")
        self.line("var<private> lane: u32; var<private> trace: u32;")
        self.names.append(Name("inputs", array(U32, INPUT_WORDS), is_clamped=False))
        self.names.append(Name("outputs[lane]", outputs.scalar, True, is_clamped=False))
        self.names.append(Name("lane", U32))
        self.declare_buffers()
        for _ in range(self.random.randint(1, 3)):
            type, name = self.random.choice(self.types), self.fresh("g")
            if type.count and self.chance(0.2):
                self.line(f"const {name} = {self.literal(type)};")
                self.line(f"fn get_{name}() -> {type} {{ return {name}; }}")
                self.names.append(Name(f"get_{name}()", type))
                continue
            if self.chance(0.3):
                self.line(f"var<workgroup> {name}: {array(type, LANES)};")
                name += "[lane]"
            else:
                initial = f" = {self.literal(type)}" if self.chance(0.6) else ""
                self.line(f"var<private> {name}: {type}{initial};")
            self.names.append(Name(name, type, True))

    def open_function(self) -> None:
        for type in (U32, U32, I32, self.random.choice(self.types)):
            name = self.fresh("k")
            self.line(f"let {name} = {self.literal(type)};")
            self.names.append(Name(name, type))

    def declare_function(self) -> None:
        types = self.random.choices(self.types, k=self.random.randrange(4))
        # WGSL has no pointer to a vector's component, which a scalar pointer could end up at.
        parameters = [(type, bool(type.parts) and self.chance(0.5)) for type in types]
        result = self.random.choice(self.types) if self.chance(0.8) else None
        self.current = Function(self.fresh("f"), parameters, result)
        names = [self.fresh("p") for _ in parameters]
        declared = ", ".join(
            f"{name}: ptr<function, {type}>" if is_pointer else f"{name}: {type}"
            for name, (type, is_pointer) in zip(names, parameters, strict=True)
        )
        arrow = f" -> {result}" if result else ""
        with self.block(f"fn {self.current.name}({declared}){arrow}", ("return",)):
            self.open_function()
            for name, (type, is_pointer) in zip(names, parameters, strict=True):
                self.names.append(
                    Name(f"(*{name})", type, True, name) if is_pointer else Name(name, type)
                )
            self.body(4)
            if result:
                self.line(f"return {self.value(result)};")
        self.functions.append(self.current)

    def hash(self, text: str, type: Type) -> None:
        if type.members:
            for i, member in enumerate(type.members):
                self.hash(f"{text}.m{i}", member)
        elif type.count:
            for i in sorted({0, type.count // 2, type.count - 1}):
                self.hash(f"{text}[{i}]", type.scalar)
        else:
            self.line(f"trace = trace * 31u + u32({text});")

    def declare_entry_point(self) -> None:
        self.current = Function("main", [], None)
        head = (
            f"@compute @workgroup_size({LANES}) fn main(@builtin(local_invocation_index) id: u32)"
        )
        with self.block(head, ()):
            self.line("lane = id;")
            self.open_function()
            for _ in range(3):
                self.declare()
                self.body(3)
                self.call_statement()
            for name in self.names:
                if name.is_clamped and not name.text.startswith("k"):
                    self.hash(name.text, name.type)
            self.line("outputs[lane][0] ^= trace;")


def program(seed: int) -> str:
    generator = Generator(random.Random(seed))
    generator.declare_types()
    generator.declare_globals()
    for _ in range(generator.random.randint(1, 4)):
        generator.declare_function()
    generator.declare_entry_point()
    return "\n".join(generator.lines) + "\n"


def inputs(seed: int) -> list[int]:
    """The first words of each buffer that a program reads."""
    source = random.Random(seed)
    return [
        source.choice(INTERESTING) if source.random() < 0.6 else source.getrandbits(32)
        for _ in range(INPUT_WORDS)
    ]
