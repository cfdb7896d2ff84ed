// umber.h for JavaScript. umber.d.ts describes the interface.
//
// In WebAssembly's C convention a struct is passed by its address, and returned through an
// address that comes first among the arguments.
/** @import * as Types from "./umber.d.ts" */
import { Host } from "./host.js";

/** @type {Types.Status[]} */
const STATUSES = ["ok", "invalid", "limit", "no-memory", "bad-options"];
/** @type {Types.Stage[]} */
const STAGES = ["vertex", "fragment", "compute"];
const TEXT_TARGETS = ["hlsl", "glsl", "wgsl"];
const [PLAIN_TEXT, JSON_TEXT] = [0, 2];
const SCRATCH_SIZE = 1 << 16;
// The C library's snprintf refers to these, though it never calls them.
const NO_FILES = Object.fromEntries(
  ["fd_close", "fd_seek", "fd_write"].map((name) => [name, () => 0]),
);
const encoder = new TextEncoder();

export class UmberError extends Error {
  name = "UmberError";

  /** @param {string} text @param {Types.Status} status @param {Types.Message[]} messages */
  constructor(text, status, messages = []) {
    super(text.trimEnd() || "out of memory");
    this.status = status;
    this.messages = messages;
  }
}

/** The library's JSON, whose keys are all its own, in camel case. @param {string} json */
function parseJson(json) {
  const camelCase = (/** @type {string} */ key) =>
    key.replace(/_(.)/g, (_, first) => first.toUpperCase());
  return JSON.parse(
    json.replace(/"(?:[^"\\]|\\.)*"(:)?/g, (text, colon) => (colon ? camelCase(text) : text)),
  );
}

/** The values to give umber_options_set, in turn. @param {unknown} value @param {string} form */
function optionValues(value, form) {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value))
    return form.includes(",...") ? [value.join() || "none"] : value.map(String);
  if (typeof value !== "object") return [String(value)];
  return Object.entries(value).map(([name, item]) => `${name}=${item}`);
}

/** The C functions, with JavaScript's values going in and out. */
class Library extends Host {
  /** The form of each option's value, by its name. @type {Map<string, string>} */
  #forms = new Map();
  #result = 0; // room for a struct
  #scratch = 0;
  modules = new FinalizationRegistry((module) => this.exports.umber_module_free(module));

  /** @param {WebAssembly.Instance} instance */
  start(instance) {
    this.exports = instance.exports;
    this.exports._initialize();
    this.#result = this.#allocate(16);
    this.#scratch = this.#allocate(SCRATCH_SIZE);
    for (let index = 0; ; index++) {
      const [name, form] = this.pair(this.exports.umber_option_info, index);
      if (!name) break;
      this.#forms.set(this.text(name), form ? this.text(form) : "");
    }
  }

  /** @param {number} size @returns {number} */
  #allocate(size) {
    const pointer = this.exports.malloc(size);
    if (!pointer) throw new UmberError("", "no-memory");
    return pointer;
  }

  /**
   * Lends a copy of some data, with a NUL after it, to the C code.
   * @template T
   * @param {Types.Source} data @param {(pointer: number, size: number) => T} use
   */
  #lend(data, use) {
    if (data instanceof ArrayBuffer) data = new Uint8Array(data);
    if (typeof data !== "string" && !ArrayBuffer.isView(data))
      throw new TypeError("a shader is a string, a typed array or an ArrayBuffer");
    let size = typeof data === "string" ? 3 * data.length : data.byteLength;
    const pointer = this.#allocate(size + 1);
    try {
      const room = this.span(pointer, size + 1);
      if (typeof data === "string") size = encoder.encodeInto(data, room).written;
      else room.set(new Uint8Array(data.buffer, data.byteOffset, size));
      room[size] = 0;
      return use(pointer, size);
    } finally {
      this.exports.free(pointer);
    }
  }

  /** @template T @param {Types.Source} source @param {(bytes: number) => T} use */
  withSource(source, use) {
    return this.#lend(source, (pointer, size) => use(this.#struct(pointer, size)));
  }

  /** @template T @param {Types.Options} options @param {(parse: number, emit: number) => T} use */
  withOptions(options, use) {
    const { linkedModule, ...named } = options;
    const handle = this.exports.umber_options_new(0);
    if (!handle) throw new UmberError("", "no-memory");
    try {
      for (const [key, value] of Object.entries(named)) {
        const name = key.replace(/[A-Z]/g, "-$&").replaceAll("_", "-").toLowerCase();
        for (const text of optionValues(value, this.#forms.get(name) ?? ""))
          this.#setOption(handle, name, text);
      }
      if (linkedModule)
        this.exports.umber_options_link(handle, Module.handleOf(linkedModule, this));
      return use(
        this.exports.umber_options_for_parse(handle),
        this.exports.umber_options_for_emit(handle),
      );
    } finally {
      this.exports.umber_options_free(handle);
    }
  }

  /** @type {(handle: number, name: string, value: string) => void} */
  #setOption(handle, name, value) {
    if ((name + value).includes("\0")) throw new UmberError("an option holds a NUL", "bad-options");
    const set = this.exports.umber_options_set;
    const status = this.#lend(name, (named) =>
      this.#lend(value, (valued) => set(handle, named, valued)),
    );
    if (status)
      throw new UmberError(this.text(this.exports.umber_options_error(handle)), STATUSES[status]);
  }

  /** The address of a struct of two words, until the next is made. @type {(first: number, second: number) => number} */
  #struct(first, second) {
    this.setWord(this.#result + 8, first);
    this.setWord(this.#result + 12, second);
    return this.#result + 8;
  }

  /** The first two words of the struct that a function returns. @type {(get: Function, from: number) => [number, number]} */
  pair(get, from) {
    get(this.#result, from);
    return [this.word(this.#result), this.word(this.#result + 4)];
  }

  /** Calls one of the umber_format_* functions. @type {(format: Function, ...given: number[]) => string} */
  format(format, ...given) {
    const size = format(...given, this.#scratch, SCRATCH_SIZE);
    if (size < SCRATCH_SIZE) return this.text(this.#scratch, size);
    const buffer = this.#allocate(size + 1);
    try {
      return this.text(buffer, format(...given, buffer, size + 1));
    } finally {
      this.exports.free(buffer);
    }
  }

  /**
   * Calls a function that makes a module or an output, and gives that with its messages. The caller
   * frees it, unless this throws.
   * @param {"module" | "output"} kind @param {Function} make @param {number[]} given
   */
  make(kind, make, ...given) {
    const status = STATUSES[make(...given, this.#result)];
    const handle = this.word(this.#result);
    const [items, count] = this.pair(this.exports[`umber_${kind}_messages`], handle);
    const formatted = (/** @type {number} */ style) =>
      this.format(this.exports.umber_format_messages, this.#struct(items, count), style);
    try {
      /** @type {Types.Message[]} */
      const messages = count ? parseJson(formatted(JSON_TEXT)) : [];
      if (status !== "ok") throw new UmberError(formatted(PLAIN_TEXT), status, messages);
      return { handle, messages };
    } catch (error) {
      this.exports[`umber_${kind}_free`](handle);
      throw error;
    }
  }

  /**
   * Makes an output, reads it and frees it.
   * @template T
   * @param {Function} make @param {number[]} given
   * @param {(output: number, messages: Types.Message[]) => T} read
   */
  withOutput(make, given, read) {
    const { handle, messages } = this.make("output", make, ...given);
    try {
      return read(handle, messages);
    } finally {
      this.exports.umber_output_free(handle);
    }
  }

  /** @type {(make: Function, given: number[], options: Types.Options) => Types.Output<any>} */
  emit(make, given, options) {
    const c = this.exports;
    return this.withOutput(make, given, (output, messages) => {
      const code = this.pair(c.umber_output_code, output);
      const signature = this.pair(c.umber_output_root_signature, output);
      const json = this.format(c.umber_format_reflection, c.umber_output_reflection(output));
      /** @type {Types.Reflection | null | undefined} */
      let reflection;
      return {
        code: TEXT_TARGETS.includes(options.target ?? "")
          ? this.text(...code)
          : this.span(...code).slice(),
        messages,
        get reflection() {
          return (reflection ??= parseJson(json));
        },
        rootSignature: signature[1] ? this.span(...signature).slice() : undefined,
        listing: options.listIr ? this.text(c.umber_output_listing(output)) : undefined,
      };
    });
  }
}

class Module {
  #library;
  #handle;

  /** @param {Library} library @param {Types.Source} source @param {Types.Options} options */
  constructor(library, source, options) {
    const { handle, messages } = library.withOptions(options, (parse) =>
      library.withSource(source, (bytes) =>
        library.make("module", library.exports.umber_parse, bytes, parse),
      ),
    );
    library.modules.register(this, handle, this);
    this.#library = library;
    this.#handle = handle;
    this.messages = messages;
    const [items, count] = library.pair(library.exports.umber_module_entry_points, handle);
    this.entryPoints = Array.from({ length: count }, (_, index) => ({
      name: library.text(library.word(items + 8 * index)),
      stage: STAGES[library.word(items + 8 * index + 4) - 1],
    }));
  }

  /** @type {(module: object, library: Library) => number} */
  static handleOf(module, library) {
    if (!(module instanceof Module) || module.#library !== library)
      throw new TypeError("a linked module must come from the same Umber's parse()");
    if (!module.#handle) throw new TypeError("the module has been freed");
    return module.#handle;
  }

  /** @template T @param {Types.Options} options @param {(library: Library, given: number[]) => T} use */
  #call(options, use) {
    const library = this.#library;
    return library.withOptions(options, (_, emit) =>
      use(library, [Module.handleOf(this, library), emit]),
    );
  }

  /** @param {Types.Options} options */
  emit(options = {}) {
    return this.#call(options, (library, given) =>
      library.emit(library.exports.umber_emit, given, options),
    );
  }

  /** @param {Types.Options} options */
  check(options = {}) {
    return this.#call(options, (library, given) =>
      library.withOutput(library.exports.umber_check, given, (_, messages) => messages),
    );
  }

  /** @param {Types.Options} options @returns {Types.Cost} */
  cost(options = {}) {
    return this.#call(options, (library, given) => {
      const c = library.exports;
      const read = (/** @type {number} */ output) =>
        library.format(c.umber_format_cost, c.umber_output_cost(output));
      return parseJson(library.withOutput(c.umber_cost, given, read));
    });
  }

  free() {
    this.#library.modules.unregister(this);
    this.#library.exports.umber_module_free(this.#handle);
    this.#handle = 0;
  }
}

/** @param {Types.WasmSource} source @returns {Promise<WebAssembly.Module>} */
async function compileWasm(source) {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source);
  // Asked for in this way, Node's module stays out of a bundler's sight.
  const files =
    String(source).startsWith("file:") && globalThis.process?.getBuiltinModule("node:fs");
  if (files) return WebAssembly.compile(await files.promises.readFile(new URL(source)));
  const response = await fetch(source);
  if (!response.ok) throw new Error(`cannot fetch ${source}: status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** @param {Types.WasmSource} wasm @returns {Promise<Types.Umber>} */
export async function load(wasm = new URL("./umber.wasm", import.meta.url)) {
  const library = new Library();
  const imports = { env: library.imports, wasi_snapshot_preview1: NO_FILES };
  library.start(await WebAssembly.instantiate(await compileWasm(wasm), imports));

  /** @template T @param {Types.Source} source @param {Types.Options} options @param {(module: Module) => T} use */
  function withModule(source, options, use) {
    const module = new Module(library, source, options);
    try {
      return use(module);
    } finally {
      module.free();
    }
  }

  /** @param {Types.Source} source @param {Types.Options} options */
  function compile(source, options = {}) {
    return library.withOptions(options, (parse, emit) =>
      library.withSource(source, (bytes) =>
        library.emit(library.exports.umber_compile, [bytes, parse, emit], options),
      ),
    );
  }

  return {
    version: library.text(library.exports.umber_version()),
    compile,
    /** @param {Types.Source} source @param {Types.Options} options */
    parse: (source, options = {}) => new Module(library, source, options),
    /** @param {Types.Source} source @param {Types.Options} options */
    cost: (source, options = {}) => withModule(source, options, (module) => module.cost(options)),
    /** @param {Types.Source} source @param {Types.Options} options */
    shareCalls: (source, options = {}) =>
      /** @type {string} */ (
        compile(source, { shareCalls: "auto", ...options, target: "wgsl" }).code
      ),
  };
}
