#!/usr/bin/env node
// `npx umber`: the command's own C code as WebAssembly, with its system calls made by Node.
import fs from "node:fs";
import path from "node:path";
import tty from "node:tty";
import { Host } from "./host.js";

/** WASI's numbers for the errors that a user can mend. @type {Record<string, number>} */
const ERRORS = {
  EACCES: 2,
  EBADF: 8,
  EEXIST: 20,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  ENAMETOOLONG: 37,
  ENOENT: 44,
  ENOSPC: 51,
  ENOTDIR: 54,
  EPERM: 63,
  EPIPE: 64,
  EROFS: 69,
  ESPIPE: 70,
};

const host = new Host();

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/** Gives the result of `call`, or a negated errno. @param {() => number | void} call */
function system(call) {
  for (;;) {
    try {
      return call() ?? 0;
    } catch (error) {
      const code = codeOf(error);
      if (!code) throw error;
      if (code === "EOF") return 0; // the end of a pipe on Windows
      if (code !== "EAGAIN") return -(ERRORS[code] ?? ERRORS.EIO);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); // a stream that does not block
    }
  }
}

/** @param {string} name */
function statusOf(name) {
  try {
    return fs.statSync(name, { bigint: true });
  } catch {
    return undefined;
  }
}

/** Whole or not at all; a link stays a link, and a device is written to. @type {(name: string, contents: Uint8Array) => void} */
function replaceFile(name, contents) {
  const older = statusOf(name);
  if (older && !older.isFile()) return fs.writeFileSync(name, contents);
  if (older) fs.accessSync(name, fs.constants.W_OK);
  const target = older ? fs.realpathSync(name) : name;
  const draft = path.join(path.dirname(target), `.umber-${crypto.randomUUID()}`);
  try {
    fs.writeFileSync(draft, contents, { flag: "wx" });
    if (older) fs.chmodSync(draft, Number(older.mode));
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** What wasm/node.c asks for. @type {Record<string, (...given: number[]) => unknown>} */
const node = {
  open_to_read: (name) => system(() => fs.openSync(host.text(name), "r")),
  replace_file: (name, data, size) =>
    system(() => replaceFile(host.text(name), host.span(data, size))),
  make_directory: (name) => system(() => fs.mkdirSync(host.text(name))),
  is_directory: (name) => statusOf(host.text(name))?.isDirectory(),
  same_file(first, second) {
    const [a, b] = [statusOf(host.text(first)), statusOf(host.text(second))];
    return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
  },
  is_separator: (code) => ["/", path.sep].includes(String.fromCharCode(code)),
  is_terminal: (file) => tty.isatty(file),
  clock: () => process.hrtime.bigint(),
};

/**
 * WASI's read or write. It moves the first buffer that is not empty, and the C library asks again.
 * @param {(file: number, buffer: Uint8Array) => number} move
 * @returns {(file: number, buffers: number, count: number, moved: number) => number}
 */
const transfer = (move) => (file, buffers, count, moved) => {
  for (; count > 1 && host.word(buffers + 4) === 0; count--) buffers += 8;
  const result = system(() => move(file, host.span(host.word(buffers), host.word(buffers + 4))));
  host.setWord(moved, Math.max(result, 0));
  return Math.max(-result, 0);
};

/** WASI's two calls that give a list of strings. @type {(name: string, texts: string[]) => object} */
function stringList(name, texts) {
  const strings = texts.map((text) => Buffer.from(`${text}\0`));
  return {
    [`${name}_sizes_get`](/** @type {number} */ count, /** @type {number} */ size) {
      host.setWord(count, strings.length);
      host.setWord(size, Buffer.concat(strings).length);
      return 0;
    },
    [`${name}_get`](/** @type {number} */ pointers, /** @type {number} */ buffer) {
      for (const [index, string] of strings.entries()) {
        host.setWord(pointers + 4 * index, buffer);
        host.bytes.set(string, buffer);
        buffer += string.length;
      }
      return 0;
    },
  };
}

/** What the C library asks for. */
const wasi = {
  ...stringList("args", process.argv.slice(1)),
  ...stringList(
    "environ",
    Object.entries(process.env).map(([name, value]) => `${name}=${value}`),
  ),
  fd_read: transfer((file, buffer) => fs.readSync(file, buffer)),
  fd_write: transfer((file, buffer) => fs.writeSync(file, buffer)),
  fd_close: (/** @type {number} */ file) => -system(() => fs.closeSync(file)),
  fd_seek: () => ERRORS.ESPIPE,
  fd_fdstat_get: () => ERRORS.EBADF,
  fd_fdstat_set_flags: () => ERRORS.EBADF,
  proc_exit: (/** @type {number} */ status) => process.exit(status),
};

const code = fs.readFileSync(new URL("./command.wasm", import.meta.url));
const imports = { env: { ...host.imports, ...node }, wasi_snapshot_preview1: wasi };
host.exports = new WebAssembly.Instance(new WebAssembly.Module(code), imports).exports;
host.exports._start();
