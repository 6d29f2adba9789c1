/** Runs the generated TypeScript of scaled conversions. */
import { conversionsInTypeScript } from "../conversions/typescript.ts";
import { javascriptRunners } from "../javascript.ts";
import { entriesOf, symbol, type Exports } from "../modules.ts";
import { has } from "../suite.ts";
import { scaleBits, searchedBytes, stemOf, verifyAmax } from "./subject.ts";
import type { ScaledSubject, Search } from "./subject.ts";

function bound(exports: Exports, subject: ScaledSubject): Exports {
  const scaled = (form: string): Exports[string] =>
    exports[symbol({ name: stemOf(subject) }, form)]!;
  const [onBits, bits] = [scaled("Bits"), scaleBits(subject)];
  return {
    [symbol(subject, "Bits")]: (code, random) => onBits(code, bits, random),
    [symbol(subject, "Array")]: (src, ...rest) => scaled("Array")(src, subject.scale, ...rest),
  };
}

export const { ts, js } = javascriptRunners({
  covers: conversionsInTypeScript.covers,
  session: (engine) => ({
    check: (subject: ScaledSubject) =>
      conversionsInTypeScript
        .session({ ...engine, exports: bound(engine.exports, subject) })
        .check(subject),
  }),
});

export const { ts: tsSearches, js: jsSearches } = javascriptRunners({
  covers: (search: Search) => has(search, "array"),
  session: ({ exports, run }) => ({
    async check(search: Search) {
      const src = entriesOf(searchedBytes(search), search.from.unit);
      run(search, src.length, () => verifyAmax(search, exports[symbol(search, "Amax")]!(src)));
    },
  }),
});
