/** The conversions that a copy between PyTorch tensors performs on values within range. */
import { builtInFormats, type Conversion, type Format } from "../../../generator/index.ts";
import { sameEncoding } from "../../../generator/model/format.ts";

const DTYPES = {
  f64: "float64",
  f32: "float32",
  f16: "float16",
  bf16: "bfloat16",
  e4m3: "float8_e4m3fn",
  e5m2: "float8_e5m2",
  e4m3fnuz: "float8_e4m3fnuz",
  e5m2fnuz: "float8_e5m2fnuz",
  ue8m0: "float8_e8m0fnu",
  i64: "int64",
  i32: "int32",
  i8: "int8",
  u8: "uint8",
};

function dtypeOf(format: Format): string | undefined {
  const builtIn = builtInFormats();
  return Object.entries(DTYPES).find(([name]) => sameEncoding(builtIn.get(name)!, format))?.[1];
}

/** A line for program/pytorch.py, or nothing. */
export function torchLine({ name, from, to, rounding }: Conversion): string {
  const dtypes = [from, to].map(dtypeOf);
  return dtypes.every(Boolean) && rounding === "nearest-even"
    ? `${name} ${dtypes.join(" ")}\n`
    : "";
}
