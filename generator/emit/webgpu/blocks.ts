/** A block format as WebGPU kernels, with the functions that dispatch them. */
import type { KernelFunction } from "../../ir/kernel/function.ts";
import { WORD_BITS } from "../../ir/node.ts";
import type { Direction } from "../../kernels/frame.ts";
import { entryKey } from "../../link/module.ts";
import {
  drawsRandom,
  hasForm,
  isRecord,
  recordBytes,
  takesTensorScale,
} from "../../model/formula/formula.ts";
import type { Formula, MatrixFormula, RecordFormula } from "../../model/formula/formula.ts";
import { camelCase, pascalCase } from "../../model/names.ts";
import {
  decodedPerThread,
  recordsFillingWords,
  teamEncoder,
  teamSize,
  threadDecoder,
  threadEncoder,
} from "../../schedule/gpu.ts";
import { contractOf, decodingSummary, DIRECTIONS, HALF_FORMATS } from "../blocks/plan.ts";
import { formOf, helper } from "../output.ts";
import { render } from "../templates.ts";
import { declareTensorScale, matrixContext, recordContext } from "../typescript/blocks.ts";
import { declareBlock as declareInWgsl } from "../wgsl/blocks.ts";
import { declareScalar } from "../wgsl/conversions.ts";
import { linkWgsl, wgslFunction } from "../wgsl/file.ts";
import { declareFunctions, wgslLiteral, type WebGpuFile } from "./file.ts";
import { halvesContext } from "./halves.ts";
import { declareCompute, WORKGROUP_SIZE, type KernelPlan } from "./kernel.ts";
import { declareReaderText } from "./readers.ts";

const VALUE_ACCESS = [
  {
    constant: "VALUE_READERS",
    template: "webgpu/read-values",
    way: "widen",
    names: ["load_values"],
    isPadded: true,
  },
  {
    constant: "MATRIX_READERS",
    template: "webgpu/read-values",
    way: "widen",
    names: ["load_values"],
    isPadded: false,
  },
  {
    constant: "VALUE_WRITERS",
    template: "webgpu/write-values",
    way: "narrow",
    names: ["store_values", "even_value", "VALUES_PER_WORD"],
    isPadded: false,
  },
] as const;

/** The WGSL by which kernels reach values of each format, and the kernel that clears a tensor. */
export function declareValueAccess(file: WebGpuFile): void {
  const { module, shaders } = file;
  for (const { constant, template, way, names, isPadded } of VALUE_ACCESS) {
    const formats = [
      { name: "f32", convert: "" },
      ...HALF_FORMATS.map((half) => ({
        name: half.name,
        convert: declareScalar(shaders, half[way], undefined),
      })),
    ];
    for (const { name, convert } of formats) {
      shaders.module.declare({
        key: `${constant} ${name}`,
        names,
        visibility: "support",
        code: () => render(template, { convert, isPadded, ...halvesContext(convert) }),
      });
    }
    helper(module, constant, async (self) => {
      const entries: string[] = [];
      for (const { name } of formats) {
        const linked = await linkWgsl(shaders, "narrowcast_", [`${constant} ${name}`]);
        entries.push(
          `${name}: ${wgslLiteral(linked.map((declaration) => declaration.text()).join("\n"))},`,
        );
      }
      return `const ${self} = {\n${entries.join("\n")}\n};`;
    });
  }
  declareCompute(file, {
    name: "clear",
    inputs: [],
    outputs: [{ name: "dst", bits: 8 }],
    groupSize: 4,
    body: () => "store_dst(id.x, 0u);",
  });
}

type Schedule = Omit<KernelPlan, "name" | "body"> & {
  readonly arguments: readonly string[];
  build(): KernelFunction;
};

function decoding(
  formula: Formula,
  inputs: KernelPlan["inputs"],
): Pick<KernelPlan, "inputs" | "outputs" | "perInvocation" | "puts"> {
  const perInvocation = decodedPerThread(formula);
  const puts = { most: perInvocation, words: `${perInvocation}u / VALUES_PER_WORD` };
  return { inputs, outputs: [{ name: "dst", bits: WORD_BITS }], perInvocation, puts };
}

function recordSchedule(
  { shaders }: WebGpuFile,
  formula: RecordFormula,
  direction: Direction,
): Schedule {
  const stored = formula.tensors.map((tensor) => ({
    name: tensor.name,
    bits: 8 * recordBytes(tensor),
    per: formula.extent,
  }));
  const groupSize = recordsFillingWords(formula) * formula.extent;
  const scale = takesTensorScale(formula) ? ["tensor_scale"] : [];
  const passed = (names: readonly string[]): string[] => [
    ...names.map((name) => `this_job.${name}`),
    "id.x",
  ];
  if (direction === "dequantize") {
    return {
      ...decoding(formula, stored),
      groupSize,
      parameters: scale,
      arguments: passed(scale),
      build: () => threadDecoder(formula, shaders.dialect),
    };
  }
  const key = drawsRandom(formula) ? ["key"] : [];
  const stream = key.length > 0 ? [...key, "index_low", "index_high"] : [];
  const buffers = { inputs: [{ name: "src", bits: WORD_BITS }], outputs: stored };
  return {
    ...buffers,
    groupSize,
    parameters: [...key, ...scale],
    arguments: passed([...scale, ...stream]),
    build: () => threadEncoder(formula, shaders.dialect),
  };
}

function matrixSchedule(
  { shaders }: WebGpuFile,
  formula: MatrixFormula,
  direction: Direction,
): Schedule {
  const whole = (name: string): KernelPlan["inputs"][number] => ({ name, bits: 8, bytes: 0 });
  const stored = formula.tensors.map(({ name }) => whole(name));
  const draws = direction === "quantize" && drawsRandom(formula);
  const parameters = [
    ...["rows", "cols"],
    ...(takesTensorScale(formula) ? ["tensor_scale"] : []),
    ...(draws ? ["key", "start_low", "start_high"] : []),
  ];
  const shape = parameters.map((name) => `this_job.${name}`);
  if (direction === "dequantize") {
    return {
      ...decoding(formula, stored),
      groupSize: decodedPerThread(formula),
      parameters,
      arguments: [...shape, "id.x", "this_job.index_low", "this_job.count"],
      build: () => threadDecoder(formula, shaders.dialect),
    };
  }
  const buffers = { inputs: [whole("src")], outputs: stored };
  // A team meets at two barriers for each halving of a search, which only a long group repays.
  const threads = teamSize(formula, WORKGROUP_SIZE, 2 * WORKGROUP_SIZE);
  return {
    ...buffers,
    groupSize: 1,
    perInvocation: threads > 1 ? "team" : 1,
    merges: true,
    parameters,
    arguments: [...shape, "this_job.index_low + id.x", threads > 1 ? "thread" : "0u"],
    build: () => teamEncoder(formula, shaders.dialect, threads),
  };
}

export function declareBlock(file: WebGpuFile, formula: Formula): void {
  const { module, shaders, options } = file;
  const name = camelCase(formula.name);
  const functions = declareFunctions(
    file,
    formula,
    `${name}Wgsl`,
    `The WGSL functions of ${options.wgslPrefix}${formula.name}`,
    () => declareInWgsl(shaders, formula),
  );
  if (hasForm(formula, "reader")) declareReaderText(file, formula);
  for (const direction of DIRECTIONS.filter((each) => hasForm(formula, each))) {
    const symbol = name + pascalCase(direction);
    const schedule = isRecord(formula)
      ? recordSchedule(file, formula, direction)
      : matrixSchedule(file, formula as MatrixFormula, direction);
    const work = helper(
      shaders.module,
      direction,
      (self) => wgslFunction(shaders, self, "", schedule.build(), formula),
      `kernel ${symbol}`,
    );
    // A buffer that the formula's constants leave unread must still be part of the pipeline's layout.
    const kept =
      isRecord(formula) && formula.tensors.length > 1
        ? []
        : schedule.inputs.map((buffer) => `_ = &${buffer.name}_words;\n`);
    const body = (): string => `${kept.join("")}${work}(${schedule.arguments.join(", ")});`;
    const kernel = declareCompute(
      file,
      { ...schedule, name: `${formula.name}_${direction}`, functions, body },
      `kernel ${symbol}`,
    );
    const context = (): object => ({
      name,
      key: entryKey(name),
      kernel,
      contract: contractOf(formula),
      summary: decodingSummary(
        formula,
        `Records the reverse of \`${name}QuantizeRecord\`.`,
        "Records the decoding of",
      ),
    });
    const code = (): string => {
      if (isRecord(formula))
        return render(`webgpu/${direction}`, {
          ...context(),
          ...recordContext(formula),
          buffers: formula.tensors.map((tensor) => tensor.name),
        });
      const facts = matrixContext(file, formula as MatrixFormula, direction);
      const layout = helper(
        module,
        `${symbol}Layout`,
        (self) => render("webgpu/layout", { ...facts, name: self }),
        `layout ${symbol}`,
      );
      return render(`webgpu/matrix-${direction}`, { ...context(), ...facts, layout });
    };
    module.declare({ ...formOf(formula, true, `${symbol}Record`, `${symbol}OnGpu`), code });
  }
  declareTensorScale(file, formula);
}
