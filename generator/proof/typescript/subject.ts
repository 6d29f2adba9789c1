/** The `...Bits` function of a conversion, in a file as it is, as a subject. */
import { isStochastic, type Conversion } from "../../model/conversion.ts";
import { codeBits, type Format } from "../../model/format.ts";
import { camelCase } from "../../model/names.ts";
import type { Domain, Subject } from "../subject.ts";
import { Execution, type Value } from "./execution.ts";
import type { Module } from "./module.ts";
import type { Numeric } from "./operators.ts";

function codeType(format: Format): Numeric["type"] {
  return codeBits(format) > 32 ? "bigint" : "number";
}

/** A caller may pass a word as a signed or an unsigned number. One more bit covers both. */
function domainOf(type: Numeric["type"]): Domain {
  return { bits: type === "bigint" ? 65 : 33, signed: true };
}

export function functionName(conversion: Conversion): string {
  return `${camelCase(conversion.name)}Bits`;
}

export function functionSubject(module: Module, conversion: Conversion): Subject {
  const name = functionName(conversion);
  const [from, to] = [codeType(conversion.from), codeType(conversion.to)];
  const arity = isStochastic(conversion) ? 2 : 1;
  return {
    code: domainOf(from),
    random: domainOf("number"),
    run(code, random) {
      const declaration = module.exportedFunction(name);
      const execution = new Execution(module);
      const args: Value[] = [
        { type: from, value: code },
        { type: "number", value: random },
      ];
      const result = execution.call(declaration, args.slice(0, arity));
      if (result.type !== to) return module.refuse(declaration, `it does not return a ${to}`);
      return { result: result.value, conditions: execution.conditions };
    },
    replay(code, random) {
      const args = [from === "bigint" ? code : Number(code), Number(random)];
      const result = module.call(name, ...args.slice(0, arity));
      return typeof result === "bigint" || Number.isInteger(result)
        ? BigInt(result as number)
        : undefined;
    },
  };
}
