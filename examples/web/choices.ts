/** The list of formats to tick. */
import { byId, element } from "./dom.ts";
import type { Format } from "./formats/format.ts";
import { FAMILIES } from "./formats/index.ts";

const CHOSEN_AT_FIRST = ["e4m3", "nvfp4", "gguf_q4_0", "bnb_nf4"];

/** Gives a function that says which formats are ticked. */
export function offerFormats(onChange: () => void): () => Format[] {
  const scales = byId<HTMLInputElement>("scales");
  const boxes = new Map<Format, HTMLInputElement>();
  for (const { title, prefix = "", formats } of FAMILIES) {
    const labels = formats.map((format) => {
      const { name, bits } = format;
      const checked = CHOSEN_AT_FIRST.includes(name);
      const box = element("input", { type: "checkbox", ariaLabel: name, checked });
      boxes.set(format, box);
      return element("label", { title: `${name}: ${bits} bits` }, box, name.slice(prefix.length));
    });
    byId("formats").append(element("fieldset", {}, element("legend", {}, title), ...labels));
  }

  const chosen = (): Format[] =>
    [...boxes.keys()]
      .filter((format) => boxes.get(format)!.checked)
      .map((format) => (scales.checked ? format : (format.unscaled ?? format)));
  const showCount = (): void =>
    void (byId("ticked").textContent = `${chosen().length} of ${boxes.size}`);
  showCount();

  const panel = byId<HTMLDetailsElement>("choices");
  // Above the results, the open list would push them off the screen.
  panel.open = getComputedStyle(panel).position === "sticky";
  panel.onchange = () => {
    showCount();
    onChange();
  };
  return chosen;
}
