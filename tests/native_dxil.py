"""Runs integer DXIL on the CPU, by way of Microsoft's disassembler and clang.

It is for code too large for lavapipe to compile, and knows only what such a test needs: a compute
shader with one buffer to read and one to write, and a few integer intrinsics.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from judges import tools
from judges.jobs import Buffer, Dispatch, Pass, Results
from judges.microsoft import Microsoft

# C cannot spell how LLVM returns a struct.
LOAD = """
declare i32* @operands_at(i32)
define %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 %op, %dx.types.Handle %h, i32 %at, i32 %u) {
  %words = call i32* @operands_at(i32 %at)
  %place = bitcast i32* %words to %dx.types.ResRet.i32*
  %row = load %dx.types.ResRet.i32, %dx.types.ResRet.i32* %place
  ret %dx.types.ResRet.i32 %row
}
"""
HOST = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define DX(result, name, spelling, ...) \\
    result name(__VA_ARGS__) __asm__("dx.op." spelling); result name(__VA_ARGS__)

static unsigned operands[INPUT_SIZE / 4 + 1], results[OUTPUT_SIZE / 4], thread;
void shader(void);

unsigned *operands_at(unsigned offset) { return operands + offset / 4; }
DX(void *, create_handle, "createHandle", void) { return NULL; }
DX(unsigned, thread_id, "threadId.i32", int op, int axis) { return axis ? 0 : thread; }
DX(int, first_bit_high, "unaryBits.i32", int op, unsigned x) {
    if (op != 33) abort();
    return x ? __builtin_clz(x) : -1;
}
DX(int, signed_extreme, "binary.i32", int op, int a, int b) {
    if (op != 37 && op != 38) abort();
    return (a > b) == (op == 37) ? a : b;
}
DX(void, store, "bufferStore.i32", int op, void *handle, unsigned offset, int unused, int x, int y,
   int z, int w, unsigned char mask) {
    memcpy(results + offset / 4, (int[]){x, y, z, w}, 4 * __builtin_popcount(mask & 15));
}

int main(void) {
    if (!fread(operands, INPUT_SIZE, 1, stdin)) return 1;
    for (thread = 0; thread < THREADS; thread++) shader();
    return !fwrite(results, OUTPUT_SIZE, 1, stdout);
}
"""


class Native:
    def __init__(self, microsoft: Microsoft, workgroup_size: int) -> None:
        self.microsoft = microsoft
        self.workgroup_size = workgroup_size

    def run(self, *passes: Pass) -> Results:
        (work,) = passes
        assert isinstance(work, Dispatch) and isinstance(work.shader.code, bytes)
        source, output = (binding.resource for binding in work.bindings)
        assert isinstance(source, Buffer) and isinstance(output, Buffer)
        listing = self.microsoft.disassemble(work.shader.code).replace("@main(", "@shader(")
        listing = re.sub(r"^(target|!|declare .*bufferLoad).*|, !\S+ !\d+", "", listing, flags=re.M)
        defines = [f"-DINPUT_SIZE={len(source.data)}", f"-DOUTPUT_SIZE={len(output.data)}"]
        defines.append(f"-DTHREADS={work.groups[0] * self.workgroup_size}")
        tools.install("compilers")
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "shader.ll").write_text(listing + LOAD)
            (folder / "host.c").write_text(HOST)
            build = ["clang", "-w", *defines, "shader.ll", "host.c", "-o", "run"]
            subprocess.run(build, cwd=folder, check=True, env=tools.environment())
            finished = subprocess.run(
                [folder / "run"], input=source.data, stdout=subprocess.PIPE, check=True
            )
        return Results({output: finished.stdout})
