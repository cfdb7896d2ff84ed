/**
 * Umber compiles WGSL and SPIR-V to signed DXIL, HLSL, SPIR-V, GLSL and WGSL.
 *
 * ```js
 * const umber = await load();
 * device.createShaderModule({ code: umber.shareCalls(wgsl) });
 * ```
 */

/** Starts the compiler. By default its WebAssembly comes from beside this module. */
export function load(wasm?: WasmSource): Promise<Umber>;

export type WasmSource = URL | string | ArrayBuffer | Uint8Array<ArrayBuffer> | WebAssembly.Module;

/** WGSL as text or UTF-8, or SPIR-V. */
export type Source = string | ArrayBuffer | ArrayBufferView;

/** Every call is synchronous, and throws an {@link UmberError} when it fails. */
export interface Umber {
  readonly version: string;
  /** Compiles one entry point. */
  compile<T extends Target = "dxil">(source: Source, options?: Options<T>): Output<T>;
  /** Gives WGSL that means the same, with one copy of each heavy function after D3D's inlining. */
  shareCalls(source: Source, options?: Options<"wgsl">): string;
  /** Estimates an entry point's size as DXIL, and says which calls make it large. */
  cost(source: Source, options?: Options): Cost;
  /** Checks a shader once, to emit from it many times. */
  parse(source: Source, options?: Options): Module;
}

export interface Module {
  readonly entryPoints: EntryPoint[];
  /** The warnings. */
  readonly messages: Message[];
  emit<T extends Target = "dxil">(options?: Options<T>): Output<T>;
  /** Makes the checks of pipeline creation, and gives the warnings. */
  check(options?: Options): Message[];
  cost(options?: Options): Cost;
  /** Gives the memory back now. The garbage collector otherwise does so, in its own time. */
  free(): void;
}

export interface Output<T extends Target = Target> {
  code: T extends "dxil" | "spirv" ? Uint8Array<ArrayBuffer> : string;
  /** The warnings. */
  messages: Message[];
  readonly reflection: T extends "wgsl" ? null : Reflection;
  /** With the option `rootSignature`. */
  rootSignature?: Uint8Array<ArrayBuffer>;
  /** With the option `listIr`. */
  listing?: string;
}

/** Its `message` is the compiler's messages as a person would read them. */
export class UmberError extends Error {
  status: Status;
  messages: Message[];
}

export type Status = "ok" | "invalid" | "limit" | "no-memory" | "bad-options";
export type Target = "dxil" | "hlsl" | "spirv" | "glsl" | "wgsl";
export type Stage = "vertex" | "fragment" | "compute";

export interface EntryPoint {
  name: string;
  stage: Stage;
}

export interface Message {
  /** A note explains the nearest message before it that is not a note. */
  severity: "error" | "warning" | "info" | "note";
  text: string;
  file: string;
  /** From 1, with columns in code points. The line is 0 where there is no place. */
  line: number;
  column: number;
  /** In bytes of UTF-8. */
  offset: number;
  length: number;
  /** In the units of a JavaScript string. */
  utf16Offset: number;
  utf16Length: number;
  utf16Column: number;
  sourceLine: string;
}

/** The command's flags in camel case. docs/options.md explains each. */
export interface Options<T extends Target = Target> {
  entry?: string;
  stage?: Stage;
  /** By name or id. */
  override?: Record<string, number | boolean>;
  assumeOverrides?: boolean;
  denyFeature?: string[];

  target?: T;
  shaderModel?: "5.0" | "5.1" | `6.${0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8}`;
  spirvVersion?: `1.${0 | 1 | 2 | 3 | 4 | 5 | 6}`;
  glslVersion?: "300es" | "310es" | "320es" | "330" | "400" | "430" | "450";
  rename?: string;
  stripNames?: boolean;
  minify?: boolean;

  fastMath?: boolean;
  noUnroll?: boolean;
  shareCalls?: "auto" | "never" | "always";
  /** Fail, and name the calls to blame, past this many bytes of code. */
  budget?: number;

  noBoundsChecks?: boolean;
  /** Such as `["0:1"]`. */
  uncheckedBinding?: string[];
  noLoopBounds?: boolean;
  noWorkgroupZeroing?: boolean;
  noDivisionGuards?: boolean;
  noRangeAnalysis?: boolean;
  guardSpirv?: boolean;

  /** Such as `{ "workgroup-storage": 16384 }`. */
  deviceLimit?: Record<string, number>;
  workaround?: string[];

  runtime?: "plain" | "dawn" | "wgpu" | "sdl" | "mesa";
  /** Such as `{ "0:1": "storage,dynamic" }`. */
  layout?: Record<string, string>;
  immediateSize?: number;
  /** Such as `{ "0:1": "3,0" }`. */
  register?: Record<string, string | number>;
  allowUnmapped?: boolean;
  samplerHeap?: boolean;
  combineSamplers?: boolean;
  externalTextures?: "dawn" | "wgpu";
  readOnlyImages?: "uav" | "declared" | "inferred";
  /** Such as `{ "first-vertex": "0,8+4" }`. */
  rootConstant?: Record<string, string | number>;
  constantBuffer?: string | number;
  drawBases?: "constants" | "zero" | "native";
  rootSignature?: boolean;

  link?: string;
  /** The module that has the pipeline's other stage. */
  linkedModule?: Module;
  noAutomaticLink?: boolean;
  keepLocations?: number[];
  semantic?: string;
  snorm10_10_10_2?: number[];
  flipY?: "never" | "always" | "constant";
  flipZ?: "never" | "always" | "constant";
  glDepthRange?: boolean;
  forceSampleRateShading?: boolean;
  firstWorkgroup?: boolean;
  viewIndexFromConstant?: boolean;
  viewIndexToLayer?: boolean;

  /** Such as `{ memory: 16_000_000 }`. */
  limit?: Record<string, number>;
  fileName?: string;
  listIr?: boolean;
}

/** Sizes are estimates, in bytes of DXIL. */
export interface Cost {
  inlinedBytes: number;
  sharedBytes: number;
  functions: FunctionCost[];
  /** Each path of calls is followed by those that extend it, the costliest first. */
  paths: PathCost[];
}

export interface FunctionCost {
  name: string;
  line: number;
  copies: number;
  ownBytes: number;
  inlinedBytes: number;
  shared: boolean;
}

export interface PathCost {
  function: string;
  depth: number;
  calls: number;
  line: number;
  copies: number;
  bytes: number;
}

/** docs/reflection.md explains each key. */
export interface Reflection {
  entryPoint: string;
  name: string;
  stage: Stage;
  target: Target;
  shaderModel?: string;
  spirvVersion?: string;
  glslVersion?: string;
  needs: string[];
  workgroupSize?: [number, number, number];
  workgroupStorage?: number;
  subgroupSize?: number;
  usesVertexIndex: boolean;
  usesInstanceIndex: boolean;
  usesNumWorkgroups: boolean;
  overrides: { name: string; id?: number; type: string; hasDefault: boolean }[];
  inputs: StageVariable[];
  outputs: StageVariable[];
  bindings: Binding[];
  samplerHeap: boolean;
  samplerPairs: SamplerPair[];
  rootConstants: RootConstant[];
  rootConstantsName?: string;
  immediates?: Type;
  structs: Struct[];
  sdl?: SdlCounts;
  rootParameters?: RootParameter[];
}

export interface BindingPoint {
  group: number;
  binding: number;
}

export interface Register {
  index: number;
  space: number;
}

export type RegisterClass = "b" | "t" | "u" | "s";

export interface Binding extends BindingPoint {
  name: string;
  nameInCode?: string;
  part: string;
  kind: string;
  type: Type;
  count: number;
  minimumSize: number;
  viewDimension?: string;
  sampleType?: string;
  multisampled?: boolean;
  format?: string;
  access?: string;
  registerClass: RegisterClass;
  target: Register;
  inCode: boolean;
}

export interface Type {
  name: string;
  size?: number;
  alignment?: number;
  /** Its place in `structs`. */
  struct?: number;
  count?: number;
  stride?: number;
  element?: Type;
}

export interface Struct {
  name: string;
  size: number;
  alignment: number;
  members: { name: string; offset: number; type: Type }[];
}

export interface StageVariable {
  name: string;
  type: string;
  builtin?: string;
  location?: number;
  blendSource?: number;
  interpolation?: string;
  sampling?: string;
  semantic?: string;
}

export interface SamplerPair {
  texture: BindingPoint;
  part: string;
  sampler: BindingPoint | null;
  name?: string;
  target?: Register;
}

export interface RootConstant extends Partial<BindingPoint> {
  kind: string;
  buffer: Register;
  offset: number;
  size: number;
}

export interface SdlCounts {
  samplers: number;
  readOnlyStorageTextures: number;
  readOnlyStorageBuffers: number;
  readWriteStorageTextures: number;
  readWriteStorageBuffers: number;
  uniformBuffers: number;
}

export type RootParameter =
  | { kind: "constants"; buffer: Register; wordCount: number }
  | { kind: "resource-table" | "sampler-table"; ranges: DescriptorRange[] };

export interface DescriptorRange {
  registerClass: RegisterClass;
  first: Register;
  count: number;
  tableOffset: number;
}
