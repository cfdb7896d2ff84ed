// Chromium's WebGL2 as a host: wire.h has the framing, and webgl.py writes the requests, as JSON.
// The arguments are the folder of the npm package `playwright-core`, and Chromium's program.
import { createRequire } from "node:module";

import { serve } from "./wire.mjs";

// Runs in the page, so it can name nothing outside itself. Gives an error, then the target's bytes.
function runInPage({ shaders, draw }) {
  const gl = (globalThis.gl ??= document.createElement("canvas").getContext("webgl2"));
  for (const name of gl.getSupportedExtensions()) gl.getExtension(name);
  const decode = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const viewOf = (format, bytes) => new globalThis[format.array](bytes.buffer);

  function createBuffer(kind, data) {
    const buffer = gl.createBuffer();
    gl.bindBuffer(kind, buffer);
    gl.bufferData(kind, decode(data), gl.STATIC_DRAW);
    return buffer;
  }

  function createTexture({ target, format, levels }) {
    const texture = gl.createTexture();
    gl.bindTexture(gl[target], texture);
    gl.texParameteri(gl[target], gl.TEXTURE_MAX_LEVEL, levels.length - 1);
    gl.texParameteri(gl[target], gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
    gl.texParameteri(gl[target], gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    const [internal, layout, type] = [format.internal, format.layout, format.type].map((n) => gl[n]);
    levels.forEach(({ size: [width, height, depth], data }, level) => {
      const texels = viewOf(format, decode(data));
      if (target === "TEXTURE_3D" || target === "TEXTURE_2D_ARRAY") {
        gl.texImage3D(gl[target], level, internal, width, height, depth, 0, layout, type, texels);
        return;
      }
      const first = target === "TEXTURE_2D" ? gl.TEXTURE_2D : gl.TEXTURE_CUBE_MAP_POSITIVE_X;
      for (let face = 0; face < depth; face++) {
        const start = (face * texels.length) / depth;
        gl.texImage2D(first + face, level, internal, width, height, 0, layout, type, texels, start);
      }
    });
    return texture;
  }

  function bind(program, { kind, unit, name, resource }) {
    const location = gl.getUniformLocation(program, name);
    if (kind === "constants") {
      gl.uniform1uiv(location, new Uint32Array(decode(resource).buffer));
    } else if (kind === "uniform") {
      gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, name), unit);
      gl.bindBufferBase(gl.UNIFORM_BUFFER, unit, createBuffer(gl.UNIFORM_BUFFER, resource));
    } else if (kind === "sampled") {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindSampler(unit, null);
      createTexture(resource);
      gl.uniform1i(location, unit);
    } else {
      const sampler = gl.createSampler();
      for (const [key, value] of Object.entries(resource)) {
        gl.samplerParameteri(sampler, gl[key], gl[value]);
      }
      gl.bindSampler(unit, sampler);
    }
  }

  function attach(attachment, texture) {
    gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, createTexture(texture), 0);
  }

  function render(program) {
    const [width, height] = draw.target.levels[0].size;
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.activeTexture(gl.TEXTURE31);
    attach(gl.COLOR_ATTACHMENT0, draw.target);
    gl.disable(gl.DEPTH_TEST);
    if (draw.depth) {
      attach(gl.DEPTH_ATTACHMENT, draw.depth);
      gl.enable(gl.DEPTH_TEST);
      gl.clear(gl.DEPTH_BUFFER_BIT);
    }
    gl.bindTexture(gl.TEXTURE_2D, null);
    gl.viewport(0, 0, width, height);
    gl.frontFace(gl.CW);
    gl.useProgram(program);
    for (const binding of draw.bindings) bind(program, binding);
    gl.bindVertexArray(gl.createVertexArray());
    for (const { location, data, channels, stride, offset, divisor } of draw.attributes) {
      createBuffer(gl.ARRAY_BUFFER, data);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, channels, gl.FLOAT, false, stride, offset);
      gl.vertexAttribDivisor(location, divisor);
    }
    gl.drawArraysInstanced(gl[draw.topology], 0, draw.count, draw.instances);

    const { format } = draw.target;
    const bytes = decode(draw.target.levels[0].data);
    gl.readPixels(0, 0, width, height, gl[format.layout], gl[format.type], viewOf(format, bytes));
    const error = gl.getError();
    return [error ? `WebGL error ${error}` : "", [...bytes]];
  }

  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  const program = gl.createProgram();
  for (const [stage, code] of Object.entries(shaders)) {
    const shader = gl.createShader(stage === "vertex" ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    gl.shaderSource(shader, code);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) return [gl.getShaderInfoLog(shader)];
    gl.attachShader(program, shader);
  }
  if (!shaders.vertex || !shaders.fragment) return [""];
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) return [gl.getProgramInfoLog(program)];
  return draw ? render(program) : [""];
}

const [playwright, executablePath] = process.argv.slice(2);
const { chromium } = createRequire(import.meta.url)(playwright);
const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage();
await serve((_, text) => page.evaluate(runInPage, JSON.parse(text)));
await browser.close();
