"""The library, for tests: a thin ctypes layer over include/umber.h.

    umber.compile(source, target="hlsl", entry="main", override={"size": 4}).text
    umber.check(source).messages
    umber.Module(source).emit(entry="main", shader_model="6.2").code

Options are the command's flags with `_` for `-`. A list or a dict sets one several times, and None
leaves it out. `link_module` takes a Module, `options_file` the text of one, and `allocator` an
Allocator. UMBER_BUILD names the folder that holds the library.
"""

import ctypes
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("UMBER_BUILD", "build")
COMMAND = BUILD / "umber"

OK, INVALID, LIMIT, NO_MEMORY, BAD_OPTIONS = range(5)
STAGES = [None, "vertex", "fragment", "compute"]
PLAIN_TEXT, COLOR_TEXT, JSON = range(3)

Source = str | bytes | Path
Pointer = ctypes.c_void_p
Size = ctypes.c_size_t
String = ctypes.c_char_p


class Slice(ctypes.Structure):
    """UmberBytes, UmberMessages and the other pairs of a pointer and a count."""

    _fields_ = [("data", Pointer), ("size", Size)]

    def read(self) -> bytes:
        return ctypes.string_at(self.data, self.size)


class EntryPoint(ctypes.Structure):
    _fields_ = [("name", String), ("stage", ctypes.c_int)]


class OptionInfo(ctypes.Structure):
    _fields_ = [(name, String) for name in ("name", "value", "help", "topic")]


class Limits(ctypes.Structure):
    NAMES = "source-size nesting type-size constant-size instructions output-size memory messages"
    _fields_ = [(name, Size) for name in NAMES.split()]


class Key(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_uint8 * 32)]


Allocate = ctypes.CFUNCTYPE(Pointer, Pointer, Size)
Release = ctypes.CFUNCTYPE(None, Pointer, Pointer, Size)


class Allocator(ctypes.Structure):
    _fields_ = [("allocate", Allocate), ("release", Release), ("user", Pointer)]


library = ctypes.CDLL(str(BUILD / "libumber.so"), mode=os.RTLD_LAZY)


def declare(name: str, result: Any, *parameters: Any) -> None:
    function = getattr(library, name)
    function.restype = result
    function.argtypes = parameters


declare("umber_default_limits", Limits)
declare("umber_parse", ctypes.c_int, Slice, Pointer, Pointer)
declare("umber_emit", ctypes.c_int, Pointer, Pointer, Pointer)
declare("umber_check", ctypes.c_int, Pointer, Pointer, Pointer)
declare("umber_compile", ctypes.c_int, Slice, Pointer, Pointer, Pointer)
declare("umber_cache_key", Key, Slice, Pointer, Pointer)
declare("umber_module_messages", Slice, Pointer)
declare("umber_module_entry_points", Slice, Pointer)
declare("umber_module_free", None, Pointer)
declare("umber_output_code", Slice, Pointer)
declare("umber_output_root_signature", Slice, Pointer)
declare("umber_output_messages", Slice, Pointer)
declare("umber_output_listing", String, Pointer)
declare("umber_output_reflection", Pointer, Pointer)
declare("umber_output_free", None, Pointer)
declare("umber_format_messages", Size, Slice, ctypes.c_int, Pointer, Size)
declare("umber_format_reflection", Size, Pointer, Pointer, Size)
declare("umber_option_info", OptionInfo, Size)
declare("umber_options_new", Pointer, Pointer)
declare("umber_options_set", ctypes.c_int, Pointer, String, String)
declare("umber_options_read", ctypes.c_int, Pointer, Slice)
declare("umber_options_link", None, Pointer, Pointer)
declare("umber_options_error", String, Pointer)
declare("umber_options_for_parse", Pointer, Pointer)
declare("umber_options_for_emit", Pointer, Pointer)
declare("umber_options_free", None, Pointer)


@dataclass(frozen=True)
class Message:
    severity: str  # "error", "warning", "info" or "note"
    text: str
    file: str
    offset: int
    length: int
    line: int
    column: int
    utf16_offset: int
    utf16_length: int
    utf16_column: int
    source_line: str


@dataclass
class Verdict:
    status: int
    messages: list[Message]
    report: str  # the messages as the command prints them

    @property
    def ok(self) -> bool:
        return self.status == OK


class Error(Exception):
    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.report)
        self.verdict = verdict
        self.status = verdict.status
        self.messages = verdict.messages


def formatted(function: Callable[..., int], *arguments: Any) -> str:
    """Calls one of the library's functions that work like snprintf."""
    size = function(*arguments, None, 0) + 1
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, buffer, size)
    return buffer.value.decode()


def verdict_of(status: int, messages: Slice) -> Verdict:
    if not messages.size:
        return Verdict(status, [], "")
    rows = json.loads(formatted(library.umber_format_messages, messages, JSON))
    report = formatted(library.umber_format_messages, messages, PLAIN_TEXT)
    return Verdict(status, [Message(**row) for row in rows], report)


def as_slice(source: Source) -> Slice:
    if isinstance(source, Path):
        source = source.read_bytes()
    data = source.encode() if isinstance(source, str) else source
    return Slice(ctypes.cast(String(data), Pointer), len(data))  # the cast keeps `data` alive


def option_texts(value: Any) -> list[str]:
    if value is None:
        return []
    if isinstance(value, dict):
        return [f"{key}={option_texts(item)[0]}" for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [text for item in value for text in option_texts(item)]
    return [str(value).lower() if isinstance(value, bool) else str(value)]


@contextmanager
def native_options(options: dict[str, Any]) -> Iterator[tuple[int, int]]:
    """Gives pointers to UmberParseOptions and UmberEmitOptions."""
    named = dict(options)
    allocator = named.pop("allocator", None)
    linked = named.pop("link_module", None)
    file = named.pop("options_file", "")
    handle = library.umber_options_new(None)

    def require(status: int) -> None:
        if status:
            why = library.umber_options_error(handle).decode(errors="replace")
            raise Error(Verdict(status, [], why))

    try:
        require(library.umber_options_read(handle, as_slice(file)))
        for name, value in named.items():
            for text in option_texts(value):
                flag = name.replace("_", "-").encode()
                require(library.umber_options_set(handle, flag, text.encode()))
        if linked:
            library.umber_options_link(handle, linked.handle)
        parse = library.umber_options_for_parse(handle)
        if allocator:
            ParseOptions.from_address(parse).allocator = allocator
        yield parse, library.umber_options_for_emit(handle)
    finally:
        library.umber_options_free(handle)


class ParseOptions(ctypes.Structure):
    _fields_ = [
        ("struct_size", Size),
        ("file_name", String),
        ("denied_features", ctypes.c_uint32),
        ("limits", Limits),
        ("allocator", Allocator),
    ]


class Output:
    """What a successful emit gave."""

    def __init__(self, status: int, handle: Pointer) -> None:
        try:
            self.verdict = verdict_of(status, library.umber_output_messages(handle))
            if status != OK:
                raise Error(self.verdict)
            self.messages = self.verdict.messages
            self.code: bytes = library.umber_output_code(handle).read()
            self.root_signature: bytes = library.umber_output_root_signature(handle).read()
            self.listing: str = library.umber_output_listing(handle).decode()
            reflection = library.umber_output_reflection(handle)
            self.json = formatted(library.umber_format_reflection, reflection)
        finally:
            library.umber_output_free(handle)

    @property
    def text(self) -> str:
        return self.code.decode()

    @cached_property
    def reflection(self) -> Any:
        return json.loads(self.json)


class Module:
    """A parsed source. Raises Error if it is not valid."""

    def __init__(self, source: Source, **options: Any) -> None:
        self.handle = Pointer()
        with native_options(options) as (parse, _):
            status = library.umber_parse(as_slice(source), parse, ctypes.byref(self.handle))
        self.verdict = verdict_of(status, library.umber_module_messages(self.handle))
        self.messages = self.verdict.messages
        if status != OK:
            self.close()
            raise Error(self.verdict)

    def close(self, free: Any = library.umber_module_free) -> None:
        free(self.handle)
        self.handle = Pointer()

    __del__ = close

    @property
    def entry_points(self) -> list[tuple[str, str | None]]:
        found = library.umber_module_entry_points(self.handle)
        items = ctypes.cast(found.data, ctypes.POINTER(EntryPoint))
        return [(items[i].name.decode(), STAGES[items[i].stage]) for i in range(found.size)]

    def run(self, function: Callable[..., int], options: dict[str, Any]) -> Output:
        output = Pointer()
        with native_options(options) as (_, emit_options):
            status = function(self.handle, emit_options, ctypes.byref(output))
        return Output(status, output)

    def emit(self, **options: Any) -> Output:
        return self.run(library.umber_emit, options)

    def check(self, **options: Any) -> Verdict:
        """The pipeline's checks."""
        try:
            return self.run(library.umber_check, options).verdict
        except Error as error:
            return error.verdict


def compile(source: Source, **options: Any) -> Output:
    """Raises Error on failure."""
    output = Pointer()
    with native_options(options) as (parse, emit):
        status = library.umber_compile(as_slice(source), parse, emit, ctypes.byref(output))
    return Output(status, output)


def check(source: Source, **options: Any) -> Verdict:
    """The module's checks and, with `entry` or `override`, the pipeline's. Never raises Error."""
    try:
        module = Module(source, **options)
    except Error as error:
        return error.verdict
    if options.get("entry") is None and options.get("override") is None:
        return module.verdict
    pipeline = module.check(**options)
    report = module.verdict.report + pipeline.report
    return Verdict(pipeline.status, module.messages + pipeline.messages, report)


def cache_key(source: Source, **options: Any) -> bytes:
    with native_options(options) as (parse, emit):
        return bytes(library.umber_cache_key(as_slice(source), parse, emit).bytes)


def default_limits() -> dict[str, int]:
    limits = library.umber_default_limits()
    return {name: getattr(limits, name) for name in Limits.NAMES.split()}


def option_forms() -> dict[str, str | None]:
    """Every option's name, with the form of its value, or None for a switch."""
    forms: dict[str, str | None] = {}
    while (info := library.umber_option_info(len(forms))).name:
        forms[info.name.decode()] = info.value and info.value.decode()
    return forms


def command(*arguments: str | Path, **keywords: Any) -> subprocess.CompletedProcess[bytes]:
    """Runs `umber` and captures what it prints. Keywords go to subprocess.run."""
    keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **keywords}
    return subprocess.run([COMMAND, *arguments], check=False, **keywords)
