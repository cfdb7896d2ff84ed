// Times the npm package's `compile` for bindings.py, which describes the requests.
import fs from "node:fs";
import readline from "node:readline";
import { load } from "../bindings/js/umber.js";

const umber = await load();
for await (const line of readline.createInterface({ input: process.stdin })) {
  const [runs, file, entry, ...override] = line.split("\t");
  const source = fs.readFileSync(file, "utf8");
  let [best, size] = [Infinity, 0];
  for (let run = 0; run < Number(runs); run++) {
    const start = performance.now();
    size = umber.compile(source, { entry, override }).code.length;
    best = Math.min(best, performance.now() - start);
  }
  console.log(`${best / 1000} ${size}`);
}
