// Compiles the library to umber.wasm and the command to command.wasm, beside this file.
// npm runs it to pack the package and to install it from git. CFLAGS replaces -Os, and
// WASI_SDK_PATH names a WASI SDK to use in place of the system's clang.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));

const sdk = process.env.WASI_SDK_PATH;
const clang = sdk ? path.join(sdk, "bin/clang") : "clang";
const target = [
  "--target=wasm32-wasi",
  "-mbulk-memory",
  "-mmutable-globals",
  "-mnontrapping-fptoint",
  "-msign-ext",
];
const compiling = [
  ...target,
  ...(process.env.CFLAGS || "-Os").trim().split(/\s+/),
  "-ftls-model=local-exec",
  "-Iinclude",
  "-Ibindings/js/wasm",
];
// With the stack first in memory, an overflow traps.
const linking =
  "-Wl,--strip-all,--stack-first,-z,stack-size=1048576,--export-table,--export=__stack_pointer";
const folder = "build/wasm";

/** @type {(program: string, ...words: string[]) => void} */
function run(program, ...words) {
  if (spawnSync(program, words, { stdio: ["ignore", 2, 2] }).status !== 0) process.exit(1);
}

// Where most of a compile's time goes. The smallest code is half as slow again, so these are spared.
const HOT_FILES = new RegExp(
  "^(base/|ir/(build|constant|ir|simplify|type)\\.|lower/(walk|operations)|wgsl/(lexer|parse|select_e|check_expression)|" +
    "dxil/(arithmetic|bitstream|code|flow|hash|instructions|memory|prune|translate|variables))",
);

/** Marks the other files of the one-file library for the smallest code. @param {string} source */
function shrinkColdFiles(source) {
  return source.replace(/^\/\/ ==== (\S+\.c) ====$[^]*?(?=^\/\/ ==== |(?![^]))/gm, (text, name) =>
    HOT_FILES.test(name)
      ? text
      : `#pragma clang attribute push(__attribute__((minsize)), apply_to = function)\n${text}#pragma clang attribute pop\n`,
  );
}

function checkTools() {
  const probe = [...target, "-xc", "-", "-o", `${folder}/probe.wasm`];
  const compiles = spawnSync(clang, probe, { input: "int main(void) { return 0; }" }).status === 0;
  if (compiles && spawnSync("cmake", ["--version"]).status === 0) return;
  console.error(`Building Umber's WebAssembly needs CMake, and a clang that links for wasm32-wasi. Either
  apt install cmake clang lld wasi-libc libclang-rt-dev-wasm32
or set WASI_SDK_PATH. The packed archive (make npm) needs none of these.`);
  process.exit(1);
}

fs.mkdirSync(folder, { recursive: true });
checkTools();
run("cmake", `-DOUTPUT=${folder}`, "-P", "cmake/amalgamate.cmake");
const [source, library] = [`${folder}/umber.c`, `${folder}/umber.o`];
fs.writeFileSync(source, shrinkColdFiles(fs.readFileSync(source, "utf8")));
run(clang, ...compiling, "-Wno-pragma-clang-attribute", "-c", source, "-o", library);

const exports = "-Wl,--export-dynamic,--export=malloc,--export=free";
run(
  clang,
  ...target,
  "-mexec-model=reactor",
  linking,
  exports,
  library,
  "-o",
  "bindings/js/umber.wasm",
);

const command = fs
  .readdirSync("cli")
  .filter((name) => name.endsWith(".c") && name !== "posix.c" && name !== "windows.c")
  .map((name) => `cli/${name}`);
run(
  clang,
  ...compiling,
  "-Icli",
  linking,
  ...command,
  "bindings/js/wasm/node.c",
  library,
  "-o",
  "bindings/js/command.wasm",
);
