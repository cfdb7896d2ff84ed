// Drives the playground in Chromium. tests/test_package_npm.py builds the page and starts this.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const { PAGE, PACKAGE, PLAYWRIGHT, CHROMIUM, SCREENSHOTS } = process.env;
const { chromium } = createRequire(import.meta.url)(PLAYWRIGHT);
const { load } = await import(pathToFileURL(`${PACKAGE}/umber.js`).href);
const umber = await load();
const SHADER = "@fragment fn paint() -> @location(0) vec4f { return vec4f(0.25); }";

const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
page.setDefaultTimeout(120_000);
const [faults, requests] = [[], []];
page.on("pageerror", (error) => faults.push(error.message));
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("request", (request) => requests.push(request.url()));
await page.goto(pathToFileURL(PAGE).href);

const settle = () => page.waitForSelector("body[aria-busy=false]");

async function paste(source) {
  await page.getByLabel("WGSL source").focus();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.insertText(source);
  await settle();
}

async function choose(id, value) {
  await page.selectOption(id, value);
  await settle();
}

test("it fits wide and narrow screens, light and dark", async () => {
  await settle();
  for (const [size, width] of Object.entries({ narrow: 390, wide: 1280 })) {
    await page.setViewportSize({ width, height: 800 });
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${SCREENSHOTS}/${size}-${colorScheme}.png`, fullPage: true });
    }
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
  }
});

test("the first example's cost shrinks when calls are shared", async () => {
  const width = async (figure) =>
    (await page.locator(`${figure} button`).first().boundingBox()).width;
  assert.ok((await width(".after")) < (await width(".before")) / 2);
  await page.locator(".before button", { hasText: "normal" }).click();
  assert.match(await page.textContent("#source .cm-activeLine"), /^fn normal/);
});

test("every example compiles, at each entry point", async () => {
  for (const example of await page.locator("#example option").allTextContents()) {
    await choose("#example", example);
    for (const entry of await page.locator("#entry option").allTextContents()) {
      await choose("#entry", entry);
      assert.equal(await page.textContent("#messages"), "No errors.");
      assert.match(await page.textContent("#summary"), /B of HLSL/);
    }
  }
});

test("an error is marked in place while typing, and stays text", async () => {
  await paste(`/* 😀 */ ${SHADER}\nconst x = missing;`);
  assert.equal(await page.textContent(".cm-lintRange-error"), "missing");
  assert.match(await page.textContent("#messages"), /^2:11: error: .*missing/);
  assert.ok(await page.isDisabled("#download"));
  await page.screenshot({ path: `${SCREENSHOTS}/error.png` });
  await page.keyboard.type(" const missing = 1;");
  await settle();
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);

  await paste("const x: u32 = vec3f();");
  assert.match(await page.textContent("#messages"), /vec3<f32>/);
});

test("each target downloads as the library writes it", async () => {
  await paste(SHADER);
  for (const target of ["dxil", "hlsl", "spirv", "glsl", "wgsl"]) {
    await choose("#target", target);
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    assert.equal(download.suggestedFilename(), `paint.${target === "spirv" ? "spv" : target}`);
    const expected = umber.compile(SHADER, { target }).code;
    assert.deepEqual(fs.readFileSync(await download.path()), Buffer.from(expected));
  }
  await choose("#target", "dxil");
  assert.match(await page.textContent("#output"), /DXBC/);
  await choose("#view", "reflection");
  assert.match(await page.textContent("#output"), /"entryPoint": "paint"/);
});

test("nothing failed, and nothing left the browser", () => {
  assert.deepEqual(faults, []);
  assert.deepEqual(
    requests.filter((url) => !/^(blob|data):/.test(url)),
    [pathToFileURL(PAGE).href],
  );
});

test("a page imports the package with no bundler", async () => {
  const site = await browser.newPage();
  await site.route("**/*", (route) => {
    const name = new URL(route.request().url()).pathname;
    return route.fulfill(name === "/" ? { contentType: "text/html" } : { path: PACKAGE + name });
  });
  await site.goto("http://localhost/");
  const code = await site.evaluate(async (source) => {
    const { load } = await import("/umber.js");
    return [...(await load()).compile(source).code];
  }, SHADER);
  assert.deepEqual(code, [...umber.compile(SHADER).code]);
});
