// The npm package's interface. test_package_npm.py runs this in a project that has installed it.
import assert from "node:assert/strict";
import test from "node:test";
import { load, UmberError } from "umber";

const umber = await load();
const COMPUTE = `override group_size: u32;
  @group(0) @binding(1) var<storage, read_write> the_cells: array<u32>;
  @compute @workgroup_size(group_size) fn main() { the_cells[0] = 1; }`;
const wide = (size) => ({ override: { group_size: size } });

test("a module emits many times, and keeps the author's names", () => {
  const module = umber.parse(COMPUTE);
  assert.deepEqual(module.entryPoints, [{ name: "main", stage: "compute" }]);
  const outputs = [8, 16].map((size) => module.emit(wide(size)));
  assert.equal(module.cost(wide(8)).paths[0].function, "main");
  assert.deepEqual(module.check(wide(8)), []);
  module.free();
  module.free();
  assert.throws(() => module.emit(wide(8)), /freed/);
  assert.deepEqual(
    outputs.map(({ reflection }) => reflection.workgroupSize[0]),
    [8, 16],
  );
  assert.equal(outputs[0].reflection.bindings[0].name, "the_cells");
});

test("a source may be any view of bytes", () => {
  const spirv = umber.compile(COMPUTE, { ...wide(8), target: "spirv" }).code;
  const padded = new Uint8Array([0, 0, 0, 0, ...spirv]);
  const expected = umber.compile(spirv).code;
  assert.deepEqual(umber.compile(new Uint32Array(padded.buffer, 4)).code, expected);
  assert.deepEqual(umber.compile(spirv.buffer).code, expected);
  assert.throws(() => umber.compile(undefined), TypeError);
});

test("an error has its place in JavaScript's units", () => {
  const source = "/* 😀 */ const x = missing;";
  assert.throws(
    () => umber.compile(source, { fileName: 'a_b": c.wgsl' }),
    (error) => {
      const [{ utf16Offset, utf16Length, file }] = error.messages;
      assert.equal(source.slice(utf16Offset, utf16Offset + utf16Length), "missing");
      assert.equal(file, 'a_b": c.wgsl');
      return error instanceof UmberError && error.message.startsWith(`${file}:1:19: error`);
    },
  );
});

test("each failure has its status", () => {
  const fails = (options, expected) =>
    assert.throws(() => umber.compile(COMPUTE, options), expected);
  fails({}, { status: "invalid" });
  fails({ ...wide(8), budget: 10 }, { status: "limit" });
  fails({ fastmath: true }, { status: "bad-options", message: /did you mean/ });
  fails({ entry: "main\0" }, { status: "bad-options" });
});

test("lists, objects and linked modules reach the library", async () => {
  const vertex = umber.parse(`struct Out { @builtin(position) p: vec4f, @location(0) a: f32,
    @location(1) b: f32, @location(2) c: f32 } @vertex fn main() -> Out { return Out(); }`);
  const kept = (options) =>
    vertex
      .emit(options)
      .reflection.outputs.map(({ name }) => name)
      .sort()
      .join("");
  const fragment = "@fragment fn main(@location(1) b: f32) {}";
  assert.equal(kept({ keepLocations: [0, 2], entry: undefined }), "acp");
  assert.equal(kept({ keepLocations: [] }), "p");
  assert.equal(kept({ linkedModule: umber.parse(fragment) }), "bp");
  const foreign = (await load()).parse(fragment);
  assert.throws(() => kept({ linkedModule: foreign }), TypeError);

  const output = umber.compile(COMPUTE, {
    ...wide(8),
    register: { "0:1": "5,6" },
    rootSignature: true,
  });
  assert.deepEqual(output.reflection.bindings[0].target, { index: 5, space: 6 });
  assert.equal(Buffer.from(output.rootSignature).toString("latin1", 0, 4), "DXBC");
});

test("failures deep in the compiler leave its stack and memory whole", () => {
  const deep = `const x = ${"(".repeat(1000)}1;`;
  const before = process.memoryUsage().external;
  for (let round = 0; round < 500; round++) assert.throws(() => umber.parse(deep), UmberError);
  assert.ok(process.memoryUsage().external - before < 20e6);
  assert.ok(umber.compile(COMPUTE, wide(8)).code.length > 1000);
});

test("results survive the growth of memory, and may be large", () => {
  const first = umber.compile(COMPUTE, wide(8));
  const members = Array.from({ length: 4000 }, (_, index) => `m${index}: f32`);
  const large = `struct S { ${members} } @group(0) @binding(0) var<storage> s: S;
    @fragment fn main() -> @location(0) f32 { return s.m3999; } ${" ".repeat(8 << 20)}`;
  assert.equal(umber.compile(large).reflection.structs[0].members.at(-1).offset, 4 * 3999);
  assert.deepEqual(first.code, umber.compile(COMPUTE, wide(8)).code);
});
