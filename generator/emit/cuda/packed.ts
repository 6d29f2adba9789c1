/** Conversions between arrays of words in registers, for block formats' kernels. */
import { keyOfCast } from "../../algorithms/callees.ts";
import { WORD_BITS } from "../../ir/node.ts";
import type { Conversion } from "../../model/conversion.ts";
import { elementsFilling } from "../../model/storage.ts";
import type { Packer } from "../../schedule/readers/levels.ts";
import { conversionFor } from "../callees.ts";
import { helper } from "../output.ts";
import { planOf } from "../plan.ts";
import { render } from "../templates.ts";
import { wordsHolding } from "../vectors.ts";
import type { CudaFile } from "./file.ts";
import { declareScalar } from "./functions.ts";
import { vectorType } from "./types.ts";
import { vectorFunction } from "./vectors.ts";

const packed = new Map<string, Conversion>();

/** The count must fill whole words of both sides. */
export function packerOf(file: CudaFile): Packer {
  return (cast, packing, count) => {
    const scalar = conversionFor(file.module, cast);
    const identity = `${scalar.name} ${packing.from} ${packing.to}`;
    const known = `${identity} ${keyOfCast(cast)}`;
    if (!packed.has(known)) packed.set(known, { ...scalar, packing });
    const plan = planOf(packed.get(known)!);
    const code = (name: string): string => {
      declareScalar(file, scalar, undefined);
      const width = Math.max(
        ...[plan.from, plan.to].map((side) => elementsFilling(side, WORD_BITS)),
      );
      return render("cuda/packed-words", {
        name,
        chunks: count / width,
        convert: vectorFunction(file, plan, width),
        fromType: vectorType(plan.from, width),
        fromWords: wordsHolding(plan.from, count),
      });
    };
    const key = `${count} words of ${identity}`;
    helper(file.module, `${scalar.name}_all${count}`, code, key);
    return key;
  };
}
