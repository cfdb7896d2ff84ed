"""Runs a dispatch: each invocation is a generator that pauses at barriers and wave operations."""

import functools
import itertools
import re
from collections.abc import Callable, Generator, Iterator
from typing import Any, NamedTuple

from ..host import JudgeError
from ..jobs import Dispatch, Pass, Resource, Resources, Results
from ..microsoft import Microsoft
from .arithmetic import ARITHMETIC
from .buffers import Buffers
from .handles import Handles
from .instructions import BINARY, read_instruction
from .listing import Line, Listing, Operand, Pointer, Type, Values
from .numbers import from_float

WAVE_SIZE = 4
MAX_BLOCKS = 10_000_000  # that one invocation may enter
BARRIER, SYNC_GROUP = 80, 1
THREAD_ID, GROUP_ID, ID_IN_GROUP, INDEX_IN_GROUP = range(93, 97)
LANE_INDEX, LANE_COUNT = 111, 112
READ_LANE, READ_FIRST_LANE, WAVE_REDUCE, WAVE_PREFIX, QUAD_READ, QUAD_SWAP = (
    117,
    118,
    119,
    121,
    122,
    123,
)
MEETINGS = (BARRIER, READ_LANE, READ_FIRST_LANE, WAVE_REDUCE, WAVE_PREFIX, QUAD_READ, QUAD_SWAP)


class Meeting(NamedTuple):
    """An operation that an invocation cannot do alone."""

    position: int  # in the listing
    opcode: int
    type: Type
    arguments: list[Any]


class Block(NamedTuple):
    phis: list[tuple[str, dict[str, Operand]]]
    steps: list[tuple[str, Operand]]
    successor: Callable[[Values], str | None]


Invocation = Generator[Meeting, Any, None]


def _label(line: Line) -> str:
    line.skip(",")
    line.expect("label")
    return line.take()


def _read_branch(name: str, line: Line) -> Callable[[Values], str | None]:
    if name == "ret":
        return lambda values: None
    if name == "unreachable":
        return lambda values: "unreachable"
    if line.peek() == "label":
        target = _label(line)
        return lambda values: target
    selector, first = line.typed(), _label(line)
    if name == "br":
        second = _label(line)
        return lambda values: first if selector(values) else second
    line.expect("[")
    cases = dict(line.items(lambda: (line.constant(line.type()), _label(line)), "]"))
    return lambda values: cases.get(selector(values), first)


def _read_phi(line: Line) -> dict[str, Operand]:
    type, incoming = line.type(), {}
    while line.skip("["):
        value = line.operand(type)
        line.expect(",")
        incoming[line.take()] = value
        line.skip("]", ",")
    return incoming


def _combine(meeting: Meeting, values: list[int]) -> int:
    _, operation, is_unsigned = meeting.arguments
    bits = meeting.type.bits
    if meeting.type.is_float:
        function = [BINARY["fadd"], BINARY["fmul"], ARITHMETIC[36], ARITHMETIC[35]][operation]
    else:
        least, most = (ARITHMETIC[opcode + 2 * is_unsigned] for opcode in (38, 37))
        function = [BINARY["add"], BINARY["mul"], least, most][operation]
    if not values:  # the first lane's prefix: 0 for a sum, 1 for a product
        return from_float(operation, bits) if meeting.type.is_float else operation
    return functools.reduce(functools.partial(function, bits), values)


def _wave_result(lane: int, wave: dict[int, Meeting]) -> int:
    own = wave[lane]
    values = {other: meeting.arguments[0] for other, meeting in wave.items()}
    if own.opcode in (WAVE_REDUCE, WAVE_PREFIX):
        end = lane if own.opcode == WAVE_PREFIX else WAVE_SIZE
        return _combine(own, [value for other, value in values.items() if other < end])
    if own.opcode == READ_FIRST_LANE:
        return values[min(values)]
    return values[lane ^ (own.arguments[1] + 1) if own.opcode == QUAD_SWAP else own.arguments[1]]


def _run_together(invocations: list[Invocation]) -> None:
    """The wave operation that stands earliest goes first, which lets lanes meet again."""
    waiting: dict[int, Meeting] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(invocations)))
    while answers:
        for index, answer in answers.items():
            try:
                waiting[index] = invocations[index].send(answer)
            except StopIteration:
                waiting.pop(index, None)
        positions = [m.position for m in waiting.values() if m.opcode != BARRIER]
        if not positions:
            if waiting and len(waiting) < len(invocations):
                raise JudgeError("only some invocations reach a barrier")
            if len({meeting.position for meeting in waiting.values()}) > 1:
                raise JudgeError("invocations wait at different barriers")
            answers = dict.fromkeys(waiting)
            continue
        first = min(positions)
        waves: dict[int, dict[int, Meeting]] = {}
        for index in sorted(i for i, meeting in waiting.items() if meeting.position == first):
            waves.setdefault(index // WAVE_SIZE, {})[index % WAVE_SIZE] = waiting[index]
        answers = {
            number * WAVE_SIZE + lane: _wave_result(lane, wave)
            for number, wave in waves.items()
            for lane in wave
        }


def _grid(size: list[int]) -> Iterator[tuple[int, ...]]:
    return (point[::-1] for point in itertools.product(*map(range, size[::-1])))


class Program:
    def __init__(self, listing: Listing, buffers: Buffers) -> None:
        self.listing = listing
        self.size = listing.workgroup_size()
        self.variables = list(listing.variables())
        self.operations = ARITHMETIC | buffers.operations
        self.handles = Handles(listing.resources())
        self.positions = itertools.count()
        self.blocks = {label: self._read_block(texts) for label, texts in listing.blocks().items()}

    def _read_block(self, texts: list[str]) -> Block:
        phis, steps = [], []
        for line in map(self.listing.line, texts[:-1]):
            result = line.take() if line.peek()[0] == "%" else ""
            line.skip("=", "tail")
            name = line.take()
            if name == "phi":
                phis.append((result, _read_phi(line)))
            else:
                step = self._read_call(line) if name == "call" else read_instruction(name, line)
                steps.append((result, step))
        line = self.listing.line(texts[-1])
        return Block(phis, steps, _read_branch(line.take(), line))

    def _read_call(self, line: Line) -> Operand:
        line.skip("fast")
        type, callee = line.type(), line.take()
        if callee.startswith("@llvm.lifetime"):
            return lambda values: None
        line.expect("(")
        first, *operands = line.items(line.typed, ")")
        opcode, position = first({}), next(self.positions)
        overload = re.search(r"\.[if](\d+)$", callee)
        if opcode == BARRIER and not operands[0]({}) & SYNC_GROUP:
            return lambda values: None
        if opcode in MEETINGS:
            return lambda values: Meeting(position, opcode, type, [x(values) for x in operands])
        if opcode in (THREAD_ID, GROUP_ID, ID_IN_GROUP):
            return lambda values: values[f"op {opcode}"][operands[0](values)]
        if opcode in (INDEX_IN_GROUP, LANE_INDEX, LANE_COUNT):
            return lambda values: values[f"op {opcode}"]
        function: Callable[..., Any]
        if opcode in self.handles.operations:
            function = self.handles.operations[opcode]
        elif opcode in self.operations:
            function = functools.partial(
                self.operations[opcode], int(overload[1] if overload else 32)
            )
        else:
            raise JudgeError(f"the interpreter lacks {callee}, opcode {opcode}")
        return lambda values: function(*[operand(values) for operand in operands])

    def _allocate(self, shared: bool) -> Values:
        chosen = (variable for variable in self.variables if variable.is_shared == shared)
        return {variable.name: Pointer(bytearray(variable.contents), 0) for variable in chosen}

    def _invoke(self, values: Values) -> Invocation:
        previous, label = "", next(iter(self.blocks))
        for _ in range(MAX_BLOCKS):
            phis, steps, successor = self.blocks[label]
            values.update([(name, incoming[previous](values)) for name, incoming in phis])
            for name, step in steps:
                result = step(values)
                values[name] = (yield result) if type(result) is Meeting else result
            if not (target := successor(values)):
                return
            previous, label = label, target
        raise JudgeError("an invocation does not end")

    def dispatch(self, groups: list[int]) -> None:
        for group in _grid(groups):
            shared = self._allocate(shared=True)
            invocations = []
            for index, local in enumerate(_grid(self.size)):
                whole = [g * n + i for g, n, i in zip(group, self.size, local, strict=True)]
                inputs = {THREAD_ID: whole, GROUP_ID: group, ID_IN_GROUP: local}
                counts = {
                    INDEX_IN_GROUP: index,
                    LANE_INDEX: index % WAVE_SIZE,
                    LANE_COUNT: WAVE_SIZE,
                }
                values = {f"op {opcode}": value for opcode, value in (inputs | counts).items()}
                invocations.append(self._invoke(values | shared | self._allocate(shared=False)))
            _run_together(invocations)


class Interpreter:
    """A device, like Vkd3d. `tamper` edits each listing first, to plant a fault."""

    def __init__(self, microsoft: Microsoft, tamper: Callable[[str], str] = str) -> None:
        self.microsoft = microsoft
        self.tamper = tamper

    def run(self, *passes: Pass) -> Results:
        memory: dict[Resource, bytearray] = {}
        for work in passes:
            assert isinstance(work, Dispatch) and isinstance(work.shader.code, bytes)
            listing = Listing(self.tamper(self.microsoft.disassemble(work.shader.code)))
            Program(listing, Buffers(work.bindings, memory)).dispatch(list(work.groups))
        return Results({r: bytes(memory[r]) for r in Resources(passes).read_back()})
