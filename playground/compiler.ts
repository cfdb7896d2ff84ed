// The worker that compiles, so that a slow shader never holds up typing.
import { load, UmberError } from "../bindings/js/umber.js";
import type {
  Cost,
  Message,
  Module,
  Options,
  Output,
  Target,
  Umber,
} from "../bindings/js/umber.js";

export interface Request {
  source: string;
  entry: string; // the first one, if the source has no such entry point
  target: Target;
  shareCalls: Options["shareCalls"];
}

export interface Reply {
  messages: Message[];
  entries?: string[]; // absent while the source has errors
  entry?: string;
  output?: Pick<Output, "code" | "reflection"> & { target: Target; milliseconds: number };
  inlined?: Cost;
  shared?: Cost;
}

/** The page's WebAssembly, gzipped and in base 64. build.js defines it. */
declare const PACKED_WASM: string;

const usedTargets = new Set<Target>();

async function start(): Promise<Umber> {
  const packed = Uint8Array.from(atob(PACKED_WASM), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return load(await new Response(unpacked).arrayBuffer());
}

/** Gives what `work` gives, or else adds the reasons to `messages`. */
function attempt<T>(messages: Message[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof UmberError) || error.messages.length === 0) throw error;
    messages.push(...error.messages);
    return undefined;
  }
}

function compile(
  umber: Umber,
  module: Module,
  { source, entry, target, shareCalls }: Request,
): Reply {
  const entries = module.entryPoints.map(({ name }) => name);
  if (entries.length === 0) return { messages: module.messages, entries };
  if (!entries.includes(entry)) entry = entries[0];
  const options = { entry, shareCalls, assumeOverrides: true };
  const reply: Reply = { messages: [], entries, entry };

  // WGSL keeps all of its entry points and overrides, so that it can replace the source.
  const emit = (): Output =>
    umber.compile(source, target === "wgsl" ? { target, shareCalls } : { ...options, target });
  // A browser compiles WebAssembly at its first use, which is no part of the shader's time.
  if (!usedTargets.has(target) && attempt([], emit)) usedTargets.add(target);
  const before = performance.now();
  const output = attempt(reply.messages, emit);
  const milliseconds = performance.now() - before;
  if (output) {
    reply.messages = output.messages;
    reply.output = { code: output.code, reflection: output.reflection, target, milliseconds };
  }

  // The second picture is the cost of the WGSL that sharing writes. Any errors are known by now.
  reply.inlined = attempt([], () => module.cost(options));
  if (reply.inlined?.functions.some(({ shared }) => shared)) {
    const sharing = {
      ...options,
      shareCalls: shareCalls === "always" ? shareCalls : "auto",
    } as const;
    reply.shared = attempt([], () => umber.cost(umber.shareCalls(source, sharing), options));
  }
  return reply;
}

function answer(umber: Umber, request: Request): Reply {
  const messages: Message[] = [];
  const module = attempt(messages, () => umber.parse(request.source));
  try {
    return module ? compile(umber, module, request) : { messages };
  } finally {
    module?.free();
  }
}

const started = start();
onmessage = ({ data }: MessageEvent<Request>): void => {
  started.then((umber) => postMessage(answer(umber, data))).catch(reportError);
};
