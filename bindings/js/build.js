// Compiles the library to umber.wasm and the command to command.wasm, beside this file.
// npm runs it to pack the package and to install it from git. CFLAGS replaces -Os, and
// WASI_SDK_PATH names a WASI SDK to use in place of the system's clang.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const CLANG = process.env.WASI_SDK_PATH
  ? path.join(process.env.WASI_SDK_PATH, "bin/clang")
  : "clang";
const TARGET = "--target=wasm32-wasi";
const COMPILING = `${TARGET} -mbulk-memory -mmutable-globals -mnontrapping-fptoint -msign-ext
  -ftls-model=local-exec -Wno-pragma-clang-attribute -Iinclude -Icli -Ibindings/js/wasm
  ${process.env.CFLAGS || "-Os"}`;
// With the stack first in memory, an overflow traps. host.js needs the two exports.
const LINKING = `${TARGET} -Wl,--strip-all,--stack-first,-z,stack-size=1048576
  -Wl,--export-table,--export=__stack_pointer`;
const LINKING_LIBRARY = "-mexec-model=reactor -Wl,--export-dynamic,--export=malloc,--export=free";
const FOLDER = "build/wasm";

// Where most of a compile's time goes. The rest is made as small as can be, which is slower.
const HOT_FILES = [
  /^(base\/|api\/sink)/,
  /^ir\/(build|constant|ir|simplify|type)\./,
  /^wgsl\/(lexer|parse|check_expression|select_expression)/,
  /^lower\/(walk|operations)/,
  /^dxil\/(arithmetic|bitstream|code|flow|hash|instructions|memory|prune|translate|variables)/,
];

/** @param {string} program @param {string} words with blanks between them */
function run(program, words) {
  if (spawnSync(program, words.trim().split(/\s+/), { stdio: ["ignore", 2, 2] }).status !== 0)
    process.exit(1);
}

function checkTools() {
  const probe = [TARGET, "-xc", "-", "-o", `${FOLDER}/probe.wasm`];
  const links = spawnSync(CLANG, probe, { input: "int main(void) { return 0; }" }).status === 0;
  if (links && spawnSync("cmake", ["--version"]).status === 0) return;
  console.error(`Umber's WebAssembly needs CMake, and a clang that links for wasm32-wasi. Either
  apt install cmake clang lld wasi-libc libclang-rt-dev-wasm32
or set WASI_SDK_PATH. The packed archive (make npm) needs none of these.`);
  process.exit(1);
}

/** Marks a section of the one-file library, if it is a cold C file. @param {string} section */
function shrinkIfCold(section) {
  const name = section.match(/^\/\/ ==== (\S+\.c) /)?.[1];
  if (!name || HOT_FILES.some((pattern) => pattern.test(name))) return section;
  return `#pragma clang attribute push(__attribute__((minsize)), apply_to = function)
${section}#pragma clang attribute pop\n`;
}

/** Gives the object file. @param {string} source */
function compile(source) {
  const object = `${FOLDER}/${path.basename(source, ".c")}.o`;
  run(CLANG, `${COMPILING} -c ${source} -o ${object}`);
  return object;
}

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
fs.mkdirSync(FOLDER, { recursive: true });
checkTools();

run("cmake", `-DOUTPUT=${FOLDER} -P cmake/amalgamate.cmake`);
const sections = fs.readFileSync(`${FOLDER}/umber.c`, "utf8").split(/^(?=\/\/ ==== )/m);
fs.writeFileSync(`${FOLDER}/umber.c`, sections.map(shrinkIfCold).join(""));
const library = compile(`${FOLDER}/umber.c`);
run(CLANG, `${LINKING} ${LINKING_LIBRARY} ${library} -o bindings/js/umber.wasm`);

const portable = fs.readdirSync("cli").filter((name) => /^(?!posix|windows).*\.c$/.test(name));
const command = ["bindings/js/wasm/node.c", ...portable.map((name) => `cli/${name}`)].map(compile);
run(CLANG, `${LINKING} ${command.join(" ")} ${library} -o bindings/js/command.wasm`);
