/** The scaled form of a conversion in WGSL, and its WebGPU kernels. */
import { magnitudeProgram } from "../../algorithms/binary32.ts";
import { sourceMagnitudeProgram } from "../../algorithms/scaled.ts";
import { WORD_BITS } from "../../ir/node.ts";
import type { Program } from "../../ir/program.ts";
import { camelCase } from "../../model/names.ts";
import { printWgsl } from "../../print/wgsl.ts";
import { named, type Piece } from "../feature.ts";
import { render } from "../templates.ts";
import { ARRAY_TYPES } from "../typescript/elements.ts";
import { floatSupport, floatSupportNames } from "../typescript/float.ts";
import { supportNames } from "../typescript/support.ts";
import { bufferOf } from "../webgpu/conversions.ts";
import { groupSizeOf, groupStatements } from "../webgpu/group.ts";
import { kernelConstant, kernelPiece, wgslLiteral } from "../webgpu/kernel.ts";
import { floatHelperNames, floatHelpers, ownHelperPrefix } from "../wgsl/float.ts";
import { hasAmax, scaledFeature, type ScaledPlan } from "./plan.ts";

/** The elements that one invocation reduces to their largest magnitude. */
const AMAX_RUN = 64;

function scaledFunction(
  plan: ScaledPlan,
  name: string,
  helperPrefix: string,
): Required<Omit<Piece, "kernels">> {
  return {
    code: render("scaled/wgsl", { ...plan, name, body: printWgsl(plan.scaled, helperPrefix) }),
    support: floatHelpers([plan.scaled], helperPrefix),
  };
}

export const wgslScaled = scaledFeature({
  helpers: ({ identifier }, { wgslPrefix }) =>
    named("private", floatHelperNames(`${wgslPrefix}${identifier}_`)),
  names: (conversion, { wgslPrefix }) =>
    named("public", [`${wgslPrefix}${conversion.name}_scaled_bits`], conversion),
  piece: (plan, { wgslPrefix }, { identifier }) =>
    scaledFunction(plan, wgslPrefix + plan.conversion.name, `${wgslPrefix}${identifier}_`),
});

function amaxKernel(
  name: string,
  bits: number,
  magnitude: Program,
): ReturnType<typeof kernelPiece> {
  const perWord = WORD_BITS / bits;
  return kernelPiece({
    name,
    inputs: [{ name: "src", bits }],
    outputs: [{ name: "dst", bits: WORD_BITS, per: AMAX_RUN }],
    groupSize: AMAX_RUN,
    includes: [],
    body: render("scaled/webgpu-amax", {
      run: AMAX_RUN,
      bits,
      perWord: perWord > 1 && perWord,
      magnitude: printWgsl(magnitude),
    }),
  });
}

export const webgpuScaled = scaledFeature({
  helpers: () =>
    named("file", [
      ...floatSupportNames(),
      ...supportNames("scaled/webgpu-support"),
      kernelConstant("largest"),
    ]),

  names(conversion, { wgslPrefix }) {
    const { name } = conversion;
    const amax = hasAmax(conversion) ? ["AmaxRecord", "AmaxOnGpu"] : [];
    const exported = ["ScaledWgsl", "ScaledRecord", "ScaledOnGpu", ...amax].map(
      (end) => camelCase(name) + end,
    );
    const kernels = ["scaled", "amax"].map((end) => kernelConstant(`${name}_${end}`));
    return [
      ...named("private", exported, conversion),
      ...named(
        "file",
        [...kernels, ...floatHelperNames(ownHelperPrefix(wgslPrefix + name))],
        conversion,
      ),
    ];
  },

  piece(plan, { wgslPrefix }) {
    const { conversion, from, to, isStochastic } = plan;
    const [name, wgslName] = [camelCase(conversion.name), wgslPrefix + conversion.name];
    const functions = scaledFunction(plan, wgslName, ownHelperPrefix(wgslName));
    const kernel = kernelPiece({
      name: `${conversion.name}_scaled`,
      inputs: [bufferOf("src", from)],
      outputs: [bufferOf("dst", to)],
      groupSize: groupSizeOf(plan),
      parameters: ["scale"],
      isStochastic,
      includes: [`${name}ScaledWgsl`],
      body: groupStatements(plan, `${wgslName}_scaled`, ["this_job.scale"]),
    });
    const amax = plan.hasAmax
      ? amaxKernel(`${conversion.name}_amax`, from.storedBits, sourceMagnitudeProgram(conversion))
      : undefined;
    const largest = amaxKernel("largest", WORD_BITS, magnitudeProgram());
    const code = render("scaled/webgpu", {
      ...plan,
      name,
      wgslName,
      wgsl: wgslLiteral([functions.code, ...functions.support].join("\n")),
      kernelCode: kernel.code,
      amaxCode: amax?.code,
      srcType: ARRAY_TYPES[from.unitType],
      dstType: ARRAY_TYPES[to.unitType],
    });
    const shared = [largest.code, render("scaled/webgpu-support", {})];
    return { code, support: [...kernel.support, ...largest.support, ...floatSupport(), ...shared] };
  },
});
