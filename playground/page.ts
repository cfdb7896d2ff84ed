// The playground: sends the source to the worker at each change, and shows its reply.
import type { Message, Target } from "../bindings/js/umber.js";
import blur from "../examples/blur.wgsl";
import draw from "../examples/d3d12_draw.wgsl";
import terrain from "../examples/terrain.wgsl";
import type { Reply, Request } from "./compiler.ts";
import { drawCost, element, spellBytes } from "./cost.ts";
import { makeOutputViewer, makeSourceEditor, reveal, setText, underline } from "./editors.ts";

/** The code of compiler.ts. build.js defines it. */
declare const WORKER_SCRIPT: string;

const EXAMPLES: Record<string, string> = { Terrain: terrain, Blur: blur, "Textured quad": draw };
const DUMPED_BYTES = 1 << 16;

const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const [example, entry, target, share, view] = ["example", "entry", "target", "share", "view"].map(
  byId<HTMLSelectElement>,
);
const download = byId<HTMLButtonElement>("download");
const editor = makeSourceEditor(byId("source"), compile);
const viewer = makeOutputViewer(byId("output"));
const worker = new Worker(
  URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" })),
);

let shown: Reply = { messages: [] };
let isBusy = false;
let isOutdated = false; // the request that the worker has

function compile(): void {
  isOutdated = isBusy;
  if (isBusy) return;
  setBusy(true);
  worker.postMessage({
    source: editor.state.doc.toString(),
    entry: entry.value,
    target: target.value as Target,
    shareCalls: share.value as Request["shareCalls"],
  } satisfies Request);
}

function setBusy(busy: boolean): void {
  isBusy = busy;
  document.body.ariaBusy = String(busy);
}

function hexDump(bytes: Uint8Array): string {
  const rows = [];
  for (let offset = 0; offset < Math.min(bytes.length, DUMPED_BYTES); offset += 16) {
    const row = [...bytes.subarray(offset, offset + 16)];
    const digits = row.map(
      (byte, index) => (index % 4 ? "" : " ") + byte.toString(16).padStart(2, "0"),
    );
    const letters = String.fromCharCode(...row).replace(/\W/g, ".");
    rows.push(
      `0x${offset.toString(16).padStart(4, "0")} ${digits.join("").padEnd(36)}  // ${letters}`,
    );
  }
  if (bytes.length > DUMPED_BYTES) rows.push("// The download has the rest.");
  return rows.join("\n");
}

function outputText({ output }: Reply): string {
  if (!output) return "";
  if (view.value === "code")
    return typeof output.code === "string" ? output.code : hexDump(output.code);
  return output.reflection
    ? JSON.stringify(output.reflection, null, 2)
    : "// WGSL keeps the source's interface.";
}

function summary({ output, entries }: Reply): string {
  if (!output)
    return entries?.length === 0
      ? "There is no entry point to compile."
      : "No output: see the messages.";
  const language = output.target === "dxil" ? "signed DXIL" : target.selectedOptions[0].text;
  return `${spellBytes(new Blob([output.code]).size)} of ${language}, in ${output.milliseconds.toFixed(1)} ms`;
}

function messageRow({ severity, text, line, column, utf16Offset }: Message): HTMLElement {
  const button = element(
    "button",
    severity,
    `${line ? `${line}:${column}: ` : ""}${severity}: ${text}`,
  );
  if (line) button.onclick = () => reveal(editor, utf16Offset);
  return element("li", "", button);
}

function revealFunction(name: string): void {
  const line = shown.inlined?.functions.find((candidate) => candidate.name === name)?.line;
  if (line) reveal(editor, editor.state.doc.line(Math.min(line, editor.state.doc.lines)).from);
}

function show(reply: Reply): void {
  shown = reply;
  const { messages, entries, inlined, shared } = reply;
  underline(editor, messages);
  const rows = messages.length
    ? messages.map(messageRow)
    : [element("li", "", element("p", "", "No errors."))];
  byId("messages").replaceChildren(...rows);
  if (entries)
    entry.replaceChildren(
      ...entries.map((name) => new Option(name, name, false, name === reply.entry)),
    );
  setText(viewer, outputText(reply));
  byId("summary").textContent = summary(reply);
  download.disabled = !reply.output;
  // While an edit is half made, the last picture stays, so that the page keeps its shape.
  byId("cost").classList.toggle("outdated", !inlined);
  if (inlined) byId("cost").replaceChildren(...drawCost(inlined, shared, revealFunction));
}

worker.onmessage = ({ data }: MessageEvent<Reply>): void => {
  setBusy(false);
  if (isOutdated) compile();
  else show(data);
};

worker.onerror = ({ message }): void => {
  setBusy(false);
  if (isOutdated) return compile();
  show({ messages: [] });
  byId("messages").replaceChildren(
    element("li", "", element("p", "", `The compiler failed: ${message}`)),
  );
};

download.onclick = (): void => {
  if (!shown.output) return;
  const href = URL.createObjectURL(
    new Blob([shown.output.code], { type: "application/octet-stream" }),
  );
  const name = `${shown.entry}.${shown.output.target.replace("spirv", "spv")}`;
  Object.assign(element("a", ""), { href, download: name }).click();
  URL.revokeObjectURL(href);
};

entry.onchange = target.onchange = share.onchange = compile;
view.onchange = () => setText(viewer, outputText(shown));
example.onchange = () => setText(editor, EXAMPLES[example.value]);
example.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
setText(editor, EXAMPLES[example.value]);
