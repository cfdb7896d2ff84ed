"""Reads the LLVM assembly that DXC's disassembler prints."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from .numbers import from_float, garbage, to_float, wrap

TOKEN = re.compile(r'[%@!]?"[^"]*"|[%@!#]?[\w.$+-]+|\S')
LABEL = re.compile(r'; <label>:(\d+)|("[^"]*"|[\w.$-]+):')
FLOAT_BITS = {"half": 16, "float": 32, "double": 64}
RESOURCE_CLASSES = "tubs"  # in the order of their numbers

Item = TypeVar("Item")
Values = dict[str, Any]  # an invocation's values and variables, by name
Operand = Callable[[Values], Any]


@dataclass(frozen=True)
class Type:
    """A scalar or pointer, an array (`count` of one member), or a structure."""

    bits: int = 0
    is_float: bool = False
    members: tuple["Type", ...] = ()
    count: int | None = None

    @property
    def size(self) -> int:
        if self.count is not None:
            return self.count * self.members[0].size
        return (self.bits + 7) // 8 + sum(member.size for member in self.members)

    def member(self, index: int) -> tuple["Type", int]:
        """Its type and offset."""
        if self.count is not None:
            return self.members[0], index * self.members[0].size
        return self.members[index], sum(member.size for member in self.members[:index])

    def filled(self, scalar: Callable[[int], int]) -> Any:
        if not self.members:
            return scalar(self.bits)
        return [member.filled(scalar) for member in self.members] * (self.count or 1)

    def to_bytes(self, value: Any) -> bytes:
        if not self.members:
            return value.to_bytes(self.size, "little")
        return b"".join(self.member(i)[0].to_bytes(item) for i, item in enumerate(value))


POINTER = Type(bits=64)


class Pointer(NamedTuple):
    memory: bytearray
    offset: int


class Line:
    """The tokens of one line, taken from the left."""

    def __init__(self, text: str, structures: dict[str, str]) -> None:
        tokens = [*TOKEN.findall(text), ";"]
        self.tokens = tokens[tokens.index(";") :: -1]
        self.structures = structures

    def peek(self) -> str:
        return self.tokens[-1]

    def take(self) -> str:
        return self.tokens.pop()

    def skip(self, *words: str) -> bool:
        found = self.peek() in words
        while self.peek() in words:
            self.take()
        return found

    def expect(self, *words: str) -> None:
        for word in words:
            if (token := self.take()) != word:
                raise SyntaxError(f"expected {word}, not {token}")

    def items(self, read: Callable[[], Item], closing: str) -> list[Item]:
        items = []
        while self.peek() != closing:
            items.append(read())
            self.skip(",")
        self.take()
        return items

    def type(self) -> Type:
        token = self.take()
        if token in "[<":
            count = int(self.take())
            self.expect("x")
            type = Type(members=(self.type(),), count=count)
            self.take()
        elif token == "{":
            type = Type(members=tuple(self.items(self.type, "}")))
        elif token in self.structures:
            type = Line(self.structures[token], self.structures).type()
        elif token in FLOAT_BITS:
            type = Type(FLOAT_BITS[token], is_float=True)
        else:
            type = Type(0 if token in ("void", "opaque") else int(token[1:]))
        if self.skip("addrspace"):
            del self.tokens[-3:]
        return POINTER if self.skip("*") else type

    def constant(self, type: Type) -> Any:
        token = self.take()
        if token in "[<{":
            return self.items(
                lambda: self.constant(self.type()), {"[": "]", "<": ">", "{": "}"}[token]
            )
        if token in ("undef", "zeroinitializer", "null"):
            return type.filled(garbage if token == "undef" else lambda bits: 0)
        if token.startswith("0xH"):
            return int(token[3:], 16)
        if type.is_float:
            value = to_float(int(token, 16), 64) if token.startswith("0x") else float(token)
            return from_float(value, type.bits)
        return wrap(int({"true": "1", "false": "0"}.get(token, token)), type.bits)

    def operand(self, type: Type) -> Operand:
        if self.peek()[0] in "%@":
            return itemgetter(self.take())
        if self.skip("getelementptr"):
            return self.element_pointer()
        if self.skip("bitcast"):
            self.expect("(")
            pointer = self.typed()
            self.expect("to")
            self.items(self.type, ")")
            return pointer
        value = self.constant(type)
        return lambda values: value

    def typed(self) -> Operand:
        """An operand after its type, and the comma after that."""
        operand = self.operand(self.type())
        self.skip(",")
        return operand

    def element_pointer(self) -> Operand:
        self.skip("inbounds", "(")
        pointee = Type(members=(self.type(),), count=1)
        self.expect(",")
        base, indices = self.typed(), []
        while self.peek()[0] == "i":
            indices.append(self.typed())
        if self.peek() == ")":
            self.take()

        def locate(values: Values) -> Pointer:
            (memory, offset), type = base(values), pointee
            for index in indices:
                type, distance = type.member(index(values))
                offset += distance
            return Pointer(memory, offset)

        return locate


class Variable(NamedTuple):
    name: str
    is_shared: bool
    contents: bytes


class Resource(NamedTuple):
    """A record of !dx.resources."""

    letter: str
    id: int
    space: int
    register: int
    length: int  # 0xFFFFFFFF without a bound
    fields: list[Any]  # the rest, which depend on the class


class Listing:
    def __init__(self, text: str) -> None:
        self.text = text
        self.structures = dict(re.findall(r"^(%.+?) = type (.+)", text, re.M))
        self.nodes = dict(re.findall(r"^(![\w.]+) = (?:distinct )?!\{(.*)\}", text, re.M))

    def line(self, text: str) -> Line:
        return Line(text, self.structures)

    def metadata(self, name: str) -> list[Any]:
        """Nodes become lists and integers integers; all else stays text."""

        def read(field: str) -> Any:
            if field in self.nodes:
                return self.metadata(field)
            if match := re.fullmatch(r"i(\d+) (-?\d+)", field):
                return wrap(int(match[2]), int(match[1]))
            return {"null": [], "i1 true": 1, "i1 false": 0}.get(field, field)

        fields = re.findall(r'(?:"[^"]*"|[^,])+', self.nodes.get(name, ""))
        return [read(field.strip()) for field in fields]

    def resources(self) -> list[Resource]:
        return [
            Resource(letter, record[0], record[3], record[4], record[5], record[6:])
            for classes in self.metadata("!dx.resources")
            for letter, records in zip(RESOURCE_CLASSES, classes, strict=True)
            for record in records
        ]

    def workgroup_size(self) -> list[int]:
        properties = self.metadata("!dx.entryPoints")[0][4]
        return dict(zip(properties[::2], properties[1::2], strict=True))[4]

    def variables(self) -> Iterator[Variable]:
        pattern = r"^(@.+?) = (.*?)\b(?:global|constant) (.+)"
        for name, qualifiers, rest in re.findall(pattern, self.text, re.M):
            line = self.line(rest)
            type = line.type()
            value = type.filled(garbage) if "external" in qualifiers else line.constant(type)
            yield Variable(name, "addrspace(3)" in qualifiers, type.to_bytes(value))

    def blocks(self) -> dict[str, list[str]]:
        """The instructions of the one function, by label, the entry block first."""
        (body,) = re.findall(r"^define .*?\{\n(.*?)^\}", self.text, re.M | re.S)
        body = re.sub(r"\n(?=    i\d+ |  \])", " ", body)  # a switch spans lines
        blocks: dict[str, list[str]] = {}
        label = "%0"
        for text in re.findall(r".+", body):
            if match := LABEL.match(text):
                label = f"%{match[1] or match[2]}"
            else:
                blocks.setdefault(label, []).append(text)
        return blocks
