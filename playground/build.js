// Joins the playground into one HTML file that needs no server: node playground/build.js OUTPUT
// The npm package must be built first. A second argument names another umber.wasm.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const here = (/** @type {string} */ name) => fileURLToPath(new URL(name, import.meta.url));
const [output, wasm = here("../bindings/js/umber.wasm")] = process.argv.slice(2);
const packages = new Set();

/** @param {string} name @param {Record<string, string>} constants */
function bundle(name, constants = {}) {
  const { outputFiles, metafile } = buildSync({
    entryPoints: [here(name)],
    absWorkingDir: here("."),
    define: Object.fromEntries(
      Object.entries(constants).map(([key, text]) => [key, JSON.stringify(text)]),
    ),
    loader: { ".wgsl": "text" },
    logOverride: { "empty-import-meta": "silent" }, // for the default place of umber.wasm
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const folder = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (folder) packages.add(folder);
  }
  return outputFiles[0].text;
}

const worker = bundle("compiler.ts", {
  PACKED_WASM: gzipSync(fs.readFileSync(wasm), { level: 9 }).toString("base64"),
});
const script = bundle("page.ts", { WORKER_SCRIPT: worker });
const hash = createHash("sha256").update(script).digest("base64");
// The browser itself then keeps the promise that nothing leaves it.
const policy = `default-src 'none'; script-src 'sha256-${hash}' 'wasm-unsafe-eval'; worker-src blob:; style-src 'unsafe-inline'; img-src data:`;

const licenceFiles = [
  "../LICENSE",
  "../bindings/js/NOTICE",
  ...[...packages].map((folder) => `${folder}/LICENSE`),
];
const licences = new Set(licenceFiles.map((name) => fs.readFileSync(here(name), "utf8")));

const page = fs
  .readFileSync(here("index.html"), "utf8")
  .replace("{{policy}}", policy)
  .replace("<!-- style -->", () => `<style>${bundle("style.css")}</style>`)
  .replace("<!-- script -->", () => `<script>${script}</script>`);
fs.mkdirSync(path.dirname(output), { recursive: true });
fs.writeFileSync(output, `${page}<!--\n${[...licences].join("\n")}-->\n`);
