// Dawn as a host: wire.mjs has the framing, and dawn.py writes the jobs, as JSON.
// The one argument is the folder of the npm package `webgpu`.
import { pathToFileURL } from "node:url";

import { serve } from "./wire.mjs";

const CHECK = 0;

// Dawn polls by setImmediate while it waits, which would take a core from lavapipe.
globalThis.setImmediate = (poll) => setTimeout(poll, 1);

const { create, globals } = await import(pathToFileURL(`${process.argv[2]}/index.js`));
Object.assign(globalThis, globals);
// The instance must outlive the device, so it is kept where the collector sees it.
globalThis.gpu = create(["enable-dawn-features=allow_unsafe_apis"]);
const adapter = await globalThis.gpu.requestAdapter();
const requiredLimits = {};
for (const name in adapter.limits) {
  if (typeof adapter.limits[name] === "number") requiredLimits[name] = adapter.limits[name];
}
const device = await adapter.requestDevice({
  requiredFeatures: [...adapter.features],
  requiredLimits,
});

const decode = (base64) => new Uint8Array(Buffer.from(base64, "base64"));
const roundUp = (size, alignment) => Math.ceil(size / alignment) * alignment;

function createBuffer(buffer) {
  const data = decode(buffer.data);
  const { COPY_SRC, COPY_DST, UNIFORM, STORAGE, VERTEX, INDEX } = GPUBufferUsage;
  const usage = COPY_SRC | COPY_DST | UNIFORM | STORAGE | VERTEX | INDEX;
  const made = device.createBuffer({ size: data.length, usage });
  device.queue.writeBuffer(made, 0, data);
  return made;
}

function createTexture(texture) {
  const { COPY_SRC, COPY_DST, TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT } =
    GPUTextureUsage;
  let usage = COPY_SRC | COPY_DST;
  for (const use of texture.uses) {
    usage |= { sampled: TEXTURE_BINDING, target: RENDER_ATTACHMENT }[use] ?? STORAGE_BINDING;
  }
  const made = device.createTexture({
    format: texture.format,
    size: texture.size,
    dimension: ["1d", "3d"].includes(texture.dimension) ? texture.dimension : "2d",
    mipLevelCount: texture.levels,
    sampleCount: texture.samples,
    usage,
  });
  const data = decode(texture.data);
  if (!data.length) return made;
  let offset = 0;
  texture.level_sizes.forEach(([width, height, depth], mipLevel) => {
    const layout = { offset, bytesPerRow: width * texture.texel_size, rowsPerImage: height };
    device.queue.writeTexture({ texture: made, mipLevel }, data, layout, [width, height, depth]);
    offset += layout.bytesPerRow * height * depth;
  });
  return made;
}

function createSampler({ linear, address, compare }) {
  const filter = linear ? "linear" : "nearest";
  return device.createSampler({
    magFilter: filter,
    minFilter: filter,
    mipmapFilter: filter,
    addressModeU: address,
    addressModeV: address,
    addressModeW: address,
    compare: compare ?? undefined,
  });
}

function layoutEntry({ kind }, resource) {
  const bufferType = { uniform: "uniform", read: "read-only-storage", write: "storage" }[kind];
  if (bufferType) return { buffer: { type: bufferType } };
  if (kind === "sampler") {
    const plain = resource.linear ? "filtering" : "non-filtering";
    return { sampler: { type: resource.compare ? "comparison" : plain } };
  }
  const { format, dimension: viewDimension } = resource;
  if (kind !== "sampled") return { storageTexture: { access: kind, format, viewDimension } };
  const multisampled = resource.samples > 1;
  const isUnfilterable = multisampled && resource.sample_type === "float";
  const sampleType = isUnfilterable ? "unfilterable-float" : resource.sample_type;
  return { texture: { sampleType, viewDimension, multisampled } };
}

function boundResource({ range }, resource) {
  if (resource.class === "Sampler") return resource.object;
  if (resource.class === "Texture") {
    return resource.object.createView({ dimension: resource.dimension });
  }
  return { buffer: resource.object, ...(range && { offset: range[0], size: range[1] }) };
}

function visibility(pass, { kind }) {
  if (pass.shader) return GPUShaderStage.COMPUTE;
  return GPUShaderStage.FRAGMENT | (kind.includes("write") ? 0 : GPUShaderStage.VERTEX);
}

function createGroups(pass, resources) {
  const length = Math.max(0, ...pass.bindings.map(({ group }) => group + 1));
  return Array.from({ length }, (_, index) => {
    const bindings = pass.bindings.filter(({ group }) => group === index);
    const layout = device.createBindGroupLayout({
      entries: bindings.map((entry) => ({
        binding: entry.binding,
        visibility: visibility(pass, entry),
        ...layoutEntry(entry, resources[entry.resource]),
      })),
    });
    const entries = bindings.map((entry) => ({
      binding: entry.binding,
      resource: boundResource(entry, resources[entry.resource]),
    }));
    return { layout, group: device.createBindGroup({ layout, entries }) };
  });
}

function stage({ code, entry, overrides }) {
  return { module: device.createShaderModule({ code }), entryPoint: entry, constants: overrides };
}

// "rgb32float" is "float32x3".
function vertexFormat(format) {
  const [, channels, bits, type] = format.match(/([rgba]+)(\d+)(.+)/);
  return type + bits + (channels.length > 1 ? `x${channels.length}` : "");
}

function createDrawPipeline(draw, layout, resources) {
  const buffers = draw.vertices.map(({ stride, per_instance, attributes }) => ({
    arrayStride: stride,
    stepMode: per_instance ? "instance" : "vertex",
    attributes: attributes.map(([shaderLocation, format, offset]) => ({
      shaderLocation,
      format: vertexFormat(format),
      offset,
    })),
  }));
  const targets = draw.targets.map(({ texture, blend }) => {
    const factors = blend && { srcFactor: blend[0], dstFactor: blend[1] };
    return {
      format: resources[texture].format,
      ...(blend && { blend: { color: factors, alpha: factors } }),
    };
  });
  const isIndexedStrip = draw.indices !== null && draw.topology.endsWith("strip");
  return device.createRenderPipeline({
    layout,
    vertex: { ...stage(draw.vertex), buffers },
    fragment: { ...stage(draw.fragment), targets },
    primitive: { topology: draw.topology, ...(isIndexedStrip && { stripIndexFormat: "uint32" }) },
    multisample: { count: resources[(draw.targets[0] ?? draw.depth).texture].samples },
    ...(draw.depth && {
      depthStencil: {
        format: resources[draw.depth.texture].format,
        depthWriteEnabled: true,
        depthCompare: draw.depth.compare,
      },
    }),
  });
}

function beginDraw(encoder, { targets, depth }, resources) {
  const view = ({ texture }) => resources[texture].object.createView();
  const loadOp = ({ clear }) => (clear === null ? "load" : "clear");
  return encoder.beginRenderPass({
    colorAttachments: targets.map((target) => ({
      view: view(target),
      loadOp: loadOp(target),
      clearValue: target.clear ?? [0, 0, 0, 0],
      storeOp: "store",
    })),
    ...(depth && {
      depthStencilAttachment: {
        view: view(depth),
        depthLoadOp: loadOp(depth),
        depthClearValue: depth.clear ?? 0,
        depthStoreOp: "store",
      },
    }),
  });
}

function recordDraw(commands, draw, resources) {
  draw.vertices.forEach(({ buffer }, slot) => {
    commands.setVertexBuffer(slot, resources[buffer].object);
  });
  if (draw.indices === null) {
    commands.draw(draw.count, draw.instances, draw.first_vertex, draw.first_instance);
  } else {
    commands.setIndexBuffer(resources[draw.indices].object, "uint32");
    commands.drawIndexed(draw.count, draw.instances, 0, draw.first_vertex, draw.first_instance);
  }
}

function runPass(pass, resources) {
  const groups = createGroups(pass, resources);
  const immediates = decode(pass.immediates);
  const layout = device.createPipelineLayout({
    bindGroupLayouts: groups.map((group) => group.layout),
    immediateSize: immediates.length,
  });
  const encoder = device.createCommandEncoder();
  const commands = pass.shader ? encoder.beginComputePass() : beginDraw(encoder, pass, resources);
  commands.setPipeline(
    pass.shader
      ? device.createComputePipeline({ layout, compute: stage(pass.shader) })
      : createDrawPipeline(pass, layout, resources),
  );
  groups.forEach(({ group }, index) => commands.setBindGroup(index, group));
  if (immediates.length) commands.setImmediates(0, immediates);
  if (pass.shader) commands.dispatchWorkgroups(...pass.groups);
  else recordDraw(commands, pass, resources);
  commands.end();
  device.queue.submit([encoder.finish()]);
}

// The bytes that `record` copies into a buffer of that size.
async function download(size, record) {
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const staging = device.createBuffer({ size, usage });
  const encoder = device.createCommandEncoder();
  record(encoder, staging);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = Buffer.from(staging.getMappedRange().slice(0));
  staging.destroy();
  return bytes;
}

async function readBack({ object, level_sizes, texel_size }) {
  if (!level_sizes) {
    return download(object.size, (encoder, staging) =>
      encoder.copyBufferToBuffer(object, 0, staging, 0, object.size),
    );
  }
  const rows = [];
  for (const [mipLevel, [width, height, depth]] of level_sizes.entries()) {
    const bytesPerRow = roundUp(width * texel_size, 256);
    const padded = await download(bytesPerRow * height * depth, (encoder, buffer) =>
      encoder.copyTextureToBuffer(
        { texture: object, mipLevel },
        { buffer, bytesPerRow, rowsPerImage: height },
        [width, height, depth],
      ),
    );
    for (let start = 0; start < padded.length; start += bytesPerRow) {
      rows.push(padded.subarray(start, start + width * texel_size));
    }
  }
  return Buffer.concat(rows);
}

async function run({ resources, passes, read_back }) {
  device.pushErrorScope("internal");
  device.pushErrorScope("validation");
  const creators = { Buffer: createBuffer, Texture: createTexture, Sampler: createSampler };
  for (const resource of resources) resource.object = creators[resource.class](resource);
  for (const pass of passes) runPass(pass, resources);
  const contents = [];
  for (const index of read_back) contents.push(await readBack(resources[index]));
  for (const { object } of resources) object.destroy?.();
  const errors = [await device.popErrorScope(), await device.popErrorScope()];
  return [errors.find(Boolean)?.message ?? "", ...contents];
}

async function check(code) {
  device.pushErrorScope("validation");
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  await device.popErrorScope();
  const plain = [...messages].map(({ type, message, lineNum, linePos, offset, length }) => {
    return { type, message, lineNum, linePos, offset, length };
  });
  return ["", JSON.stringify(plain)];
}

await serve((command, text) => (command === CHECK ? check(text) : run(JSON.parse(text))));
process.exit(0);
