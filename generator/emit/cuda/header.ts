/**
 * Lays a header out, so that any headers can be included together and any objects linked.
 *
 * top      macros and includes, which every header may repeat
 * common   the few types that never change, each defined by the first header that has it
 * own      everything else, with internal linkage, in a namespace named after this header's content
 * shared   `cast` and the number types, which all headers of one version extend together
 * std      what `std` must know of the shared types, and `released` what the first release's headers must
 * exports  what users see. A name is exported by the first header that gives it that meaning.
 */
import type { Linked } from "../../link/module.ts";
import { formatCuda } from "../format.ts";
import { render } from "../templates.ts";
import { CONDITIONS } from "./conditions.ts";
import {
  digestOf,
  sharedNamespace,
  type CudaDeclaration,
  type CudaFile,
  type Place,
} from "./file.ts";

type Item = Linked<CudaDeclaration>;

/** Stands for the header's own namespace, whose name changes with every edit of the spec. */
const OWN = "NARROWCAST_OWN";
/** Helpers as short as this need no empty line between them. */
const SHORT_LINES = 8;

const placeOf = ({ place }: CudaDeclaration): Place => place ?? "own";

interface Block {
  readonly text: string;
  readonly condition?: string | undefined;
  readonly isShort?: boolean;
}

/** Neighbours of one condition share its `#if`. */
function joined(blocks: readonly Block[]): string[] {
  return blocks.flatMap(({ text, condition, isShort }, at) => {
    const [before, after] = [blocks[at - 1], blocks[at + 1]];
    return [
      ...(before && !(isShort && before.isShort) ? [""] : []),
      ...(condition && condition !== before?.condition ? [`#if ${condition}`] : []),
      text,
      ...(condition && condition !== after?.condition ? ["#endif"] : []),
    ];
  });
}

function once(guard: string, text: string): string {
  return `#ifndef ${guard}\n#define ${guard}\n${text}\n#endif`;
}

function inNamespace(name: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`namespace ${name} {`, ...lines, `}  // namespace ${name}`] : [];
}

export async function headerOf(
  { spec, options, module }: CudaFile,
  onProgress: (share: number) => void,
): Promise<string | undefined> {
  const linked = await module.link({
    isOrdered: true,
    isRenamable: (each) => placeOf(each) === "own",
    onProgress: (share) => onProgress(share / 2),
  });
  if (linked.length === 0) return undefined;
  const namespace = options.cudaNamespace;
  const [internal, shared] = [`${namespace}_internal`, sharedNamespace()];
  const macro = (name: string): string =>
    `${namespace.replaceAll("::", "_")}_${name}`.toUpperCase();
  const qualifier = (from: Place, to: Place): string => {
    const isOutside = from === "std" || from === "released";
    const prefixes = {
      top: "",
      common: isOutside || from === "exports" ? `::${internal}::` : "",
      own: from === "exports" ? "own::" : `${OWN}::`,
      shared: isOutside ? `::${internal}::${shared}::` : `${shared}::`,
      std: "",
      released: "",
      exports: "",
    };
    return from === to ? "" : prefixes[to];
  };

  // The formatter's time grows faster than its input, so it gets one declaration at a time.
  let laidOut = 0;
  const layOut = async (item: Item): Promise<[Item, string]> => {
    const text = item.text((target, name) => qualifier(placeOf(item), placeOf(target)) + name);
    const formatted = placeOf(item) === "top" ? text : await formatCuda(text);
    onProgress((1 + ++laidOut / linked.length) / 2);
    return [item, formatted.trim()];
  };
  const texts = new Map(await Promise.all(linked.map(layOut)));
  const conditionOf = ({ when }: Item): string | undefined => when && CONDITIONS[when].text;
  const blocksIn = (place: Place, wrap = (_: Item, text: string): string => text): Block[] =>
    linked
      .filter((item) => placeOf(item) === place)
      .map((item) => {
        const text = wrap(item, texts.get(item)!);
        return {
          text,
          condition: conditionOf(item),
          isShort: !item.owner && text.split("\n").length <= SHORT_LINES && !text.includes("\n\n"),
        };
      });
  const sharedGuard = (item: Item): string =>
    macro(`${shared}_${item.guard ?? item.key ?? item.names[0]}`);
  const common = (item: Item, text: string): string => {
    const imports = item.names.map((name) => `using ::${namespace}::${name};`).join("\n");
    return once(
      macro(`common_${item.names[0]}`),
      `#ifdef ${macro(`${item.released}_V1`)}  // A header of the first release has it already.\n${imports}\n#else\n${text}\n#endif`,
    );
  };

  const exportCondition = (item: Item): string | undefined => {
    if (item.onlyWith) return `defined(${item.onlyWith})`;
    // A second `cast` would make the calls of the first release's users ambiguous.
    if (placeOf(item) === "shared") return `!defined(${macro(`${item.released}_V1`)})`;
    return conditionOf(item);
  };

  const exported = new Map<string, Item[]>();
  for (const item of linked.filter(
    (each) =>
      each.visibility !== "private" && (each.names.length > 0 || placeOf(each) === "exports"),
  )) {
    const key = `${exportCondition(item)} ${item.guard}`;
    exported.set(key, [...(exported.get(key) ?? []), item]);
  }
  const exports: Block[] = [];
  for (const items of exported.values()) {
    const [first] = items as [Item];
    const names = items.flatMap((item) =>
      placeOf(item) === "exports"
        ? []
        : item.names.map((name) => qualifier("exports", placeOf(item)) + name),
    );
    const aliases = items
      .filter((item) => placeOf(item) === "exports")
      .map((item) => texts.get(item)!);
    const text = [
      ...(names.length > 0 ? [(await formatCuda(`using ${names.join(", ")};`)).trim()] : []),
      ...aliases,
    ].join("\n");
    exports.push({
      text: first.owner
        ? once(macro(first.guard! + (first.onlyWith ? "_vendor" : "")), text)
        : text,
      condition: exportCondition(first),
      isShort: true,
    });
  }

  const identity = `${spec.identifier}_${digestOf([namespace, [...texts.values()], exports])}`;
  const own = `${internal}::${identity}`;
  const onceIn = (place: Place): string[] =>
    joined(blocksIn(place, (item, text) => once(sharedGuard(item), text)));
  const sharedLines = onceIn("shared");
  const between = [
    ...(sharedLines.length > 0
      ? [
          "",
          `#define ${OWN} ${identity}::own`,
          ...inNamespace(`${internal}::${shared}`, sharedLines),
          `#undef ${OWN}`,
          "",
        ]
      : []),
    ...inNamespace("std", onceIn("std")),
    ...inNamespace(`${namespace}::detail`, onceIn("released")),
  ];
  // The file's template closes this one.
  const opening = `namespace ${own}::exports {`;
  const sections = [
    ...joined(blocksIn("top").map((block) => ({ ...block, isShort: true }))),
    ...inNamespace(internal, joined(blocksIn("common", common))),
    "#ifdef __CUDACC_RTC__  // It needs no unnamed namespace, and would warn of each unused function in one.",
    `namespace ${own}::own { inline namespace rtc {`,
    "#else",
    `namespace ${own}::own { namespace {`,
    "#endif",
    ...joined(blocksIn("own")),
    ...(between.length > 0 ? ["}}  // namespace", ...between, opening] : [`}} ${opening}`]),
    ...joined(exports),
  ];
  const text = render("cuda/file", {
    spec,
    namespace,
    guard: macro(`${identity}_cuh`),
    exports: `${own}::exports`,
    sections,
  });
  // The directive already parts a comment from what went before.
  return text.replaceAll("#endif\n\n//", "#endif\n//");
}
