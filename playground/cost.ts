// The cost of an entry point as two flame graphs: before call sharing, and after.
import type { Cost } from "../bindings/js/umber.js";

const SMALLEST_SHARE_TO_TAB_TO = 0.04;

const bytesFormat = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/** Such as "12.3 KB". */
export function spellBytes(bytes: number): string {
  return `${bytesFormat.format(bytes).replace(/[A-Z]?$/, (unit) => ` ${unit.replace("B", "G")}`)}B`;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function drawFlames(cost: Cost, fullWidth: number, pick: (name: string) => void): HTMLElement {
  const flames = element("div", "flames");
  const nextLeft = [0]; // by depth
  for (const path of cost.paths) {
    const [left, share] = [nextLeft[path.depth], path.bytes / fullWidth];
    nextLeft[path.depth] = left + share;
    nextLeft[path.depth + 1] = left;
    const label =
      path.copies > 1 ? `${path.function} ×${path.copies.toLocaleString("en")}` : path.function;
    const flame = element("button", "", element("span", "", label));
    flame.title = `${label}: ${spellBytes(path.bytes)}`;
    flame.tabIndex = share < SMALLEST_SHARE_TO_TAB_TO ? -1 : 0;
    flame.style.cssText = `--depth: ${path.depth}; left: ${100 * left}%; width: ${100 * share}%`;
    flame.onclick = () => pick(path.function);
    flames.append(flame);
  }
  flames.style.setProperty("--rows", String(nextLeft.length - 1));
  return flames;
}

/** `pick` is given the name of a function that the reader clicks. */
export function drawCost(
  inlined: Cost,
  shared: Cost | undefined,
  pick: (name: string) => void,
): HTMLElement[] {
  const fullWidth = Math.max(inlined.paths[0].bytes, shared?.paths[0].bytes ?? 0, 1);
  const figure = (
    className: string,
    title: string,
    bytes: number,
    picture: HTMLElement,
  ): HTMLElement => {
    const size = element("strong", "", `about ${spellBytes(bytes)} of DXIL`);
    return element("figure", className, element("figcaption", "", title, size), picture);
  };
  const after = shared
    ? drawFlames(shared, fullWidth, pick)
    : element("p", "", "No call here is worth sharing.");
  return [
    figure(
      "before",
      "Every call inlined",
      inlined.inlinedBytes,
      drawFlames(inlined, fullWidth, pick),
    ),
    figure("after", "Calls shared", inlined.sharedBytes, after),
  ];
}
