/** Checks the symbols of a run against each other and against each target's reserved names. */
import type { DeclaredSymbol, Language } from "../model/spec.ts";
import { fileAndLine, quote, startOf, type Location, type Problems } from "./problems.ts";
import { isReserved } from "../model/reserved.ts";
import type { LoadedSpec, Run } from "./run.ts";

const LANGUAGES: Record<Language, string> = { ts: "TypeScript", wgsl: "WGSL", cuda: "CUDA" };
const RENAME = 'Give it another "name".';

interface Declaration extends DeclaredSymbol {
  readonly spec: LoadedSpec;
  readonly location: Location;
}

export function checkSymbols(
  symbolsBySpec: ReadonlyMap<LoadedSpec, readonly DeclaredSymbol[]>,
  origins: Run["origins"],
  problems: Problems,
): void {
  const declarations = [...symbolsBySpec].flatMap(([spec, symbols]) =>
    symbols.map((symbol): Declaration => {
      const location = (symbol.owner && origins.get(symbol.owner.name)) ?? startOf(spec.path);
      return { ...symbol, spec, location };
    }),
  );
  // Helpers claim their names first, so that the blame falls on a name that the user can change.
  declarations.sort((a, b) => Number(a.owner !== undefined) - Number(b.owner !== undefined));

  const inRun = new Map<string, Declaration>();
  const inFile = new Map<string, Declaration>();
  const blamed = new Set<Location>();
  for (const symbol of declarations) {
    const runKey = `${symbol.target} ${symbol.name}`;
    const fileKey = `${runKey} ${symbol.spec.path}`;
    const isShared = symbol.scope !== "file";
    const rival = inFile.get(fileKey) ?? (isShared ? inRun.get(runKey) : undefined);
    // Each feature that needs a helper declares it, and the file has it once.
    const isRepeatedHelper = rival?.spec === symbol.spec && !rival.owner && !symbol.owner;
    // An entry that two specs share has passed as one definition.
    const isSharedEntry =
      symbol.owner && rival?.spec !== symbol.spec && rival?.owner?.name === symbol.owner.name;
    if (isRepeatedHelper) continue;
    const cause = rival && !isSharedEntry ? clash(symbol, rival) : reservation(symbol);
    if (cause === undefined) {
      inFile.set(fileKey, symbol);
      if (isShared) inRun.set(runKey, symbol);
    } else if (!blamed.has(symbol.location)) {
      blamed.add(symbol.location);
      problems.add(symbol.location, { cause, fix: symbol.owner ? RENAME : "Rename the file." });
    }
  }
}

function clash(symbol: Declaration, rival: Declaration): string {
  const owner = rival.owner
    ? `${rival.owner.name} at ${fileAndLine(rival.location)}`
    : `a helper of ${rival.spec.fileName}`;
  return `the ${LANGUAGES[symbol.target]} name ${quote(symbol.name)} clashes with that of ${owner}`;
}

/** A file's own helpers are the generator's business. */
function reservation({ name, target, owner }: Declaration): string | undefined {
  if (!owner || !isReserved(name, target)) return undefined;
  return `${quote(name)} is a reserved word or a built-in of ${LANGUAGES[target]}`;
}
