"""The judges from a shell: see tools/judge."""

import argparse
import sys
from pathlib import Path

from . import vulkan
from .host import JudgeError
from .microsoft import CHROME_DXC_FLAGS, Microsoft
from .peers import Naga


def validate(arguments: argparse.Namespace) -> int:
    status = 0
    with Microsoft() as microsoft:
        for file in arguments.files:
            try:
                microsoft.validate(file.read_bytes())
                print(f"{file}: valid and signed")
            except JudgeError as error:
                print(f"{file}: {error}")
                status = 1
    return status


def disassemble(arguments: argparse.Namespace) -> int:
    with Microsoft() as microsoft:
        print(microsoft.disassemble(arguments.file.read_bytes()))
    return 0


def compile_hlsl(arguments: argparse.Namespace) -> int:
    given = arguments.file.read_text(), arguments.entry, arguments.profile
    with Microsoft() as microsoft:
        if arguments.command == "fxc":
            compiled = microsoft.fxc(*given)
        else:
            compiled = microsoft.dxc(*given, [*CHROME_DXC_FLAGS, *arguments.flags])
        print(compiled.warnings, end="", file=sys.stderr)
        if arguments.output:
            arguments.output.write_bytes(compiled.code)
        elif arguments.command == "dxc":
            print(microsoft.disassemble(compiled.code))
    print(f"{len(compiled.code)} bytes in {compiled.seconds * 1000:.1f} ms", file=sys.stderr)
    return 0


def translate(arguments: argparse.Namespace) -> int:
    with Naga() as naga:
        translated = naga.translate(arguments.file.read_bytes(), arguments.target, arguments.entry)
    sys.stdout.buffer.write(translated.code)
    return 0


def pack(arguments: argparse.Namespace) -> int:
    vulkan.pack(arguments.folder)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="judge")
    commands = parser.add_subparsers(dest="command", required=True)

    command = commands.add_parser("validate", help="Microsoft's validator, and its hash")
    command.add_argument("files", nargs="+", type=Path)
    command.set_defaults(run=validate)

    command = commands.add_parser("disassemble", help="DXC's listing of a container")
    command.add_argument("file", type=Path)
    command.set_defaults(run=disassemble)

    for name in ("dxc", "fxc"):
        command = commands.add_parser(name, help=f"{name.upper()} with Chrome's flags")
        command.add_argument("file", type=Path)
        command.add_argument("profile", help="such as cs_6_0 or ps_5_1")
        command.add_argument("-e", "--entry", default="main")
        command.add_argument("-o", "--output", type=Path, help="without it, DXC prints a listing")
        command.add_argument("--flags", nargs=argparse.REMAINDER, default=[], help="for DXC")
        command.set_defaults(run=compile_hlsl)

    command = commands.add_parser("naga", help="naga's translation, on standard output")
    command.add_argument("file", type=Path)
    command.add_argument("target", choices=["check", "spirv", "hlsl", "glsl", "wgsl"])
    command.add_argument("-e", "--entry", default="main")
    command.set_defaults(run=translate)

    command = commands.add_parser(
        "pack", help="copy the vkd3d and Vulkan hosts, for a machine with a GPU"
    )
    command.add_argument("folder", type=Path)
    command.set_defaults(run=pack)

    arguments = parser.parse_args()
    try:
        return arguments.run(arguments)
    except (JudgeError, OSError) as error:
        print(error, file=sys.stderr)
        return 1


sys.exit(main())
