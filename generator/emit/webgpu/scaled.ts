/** The scaled forms of a conversion as WebGPU kernels. */
import { WORD_BITS } from "../../ir/node.ts";
import { asksFor, type Conversion } from "../../model/conversion.ts";
import { BINARY32, type Format } from "../../model/format.ts";
import { camelCase } from "../../model/names.ts";
import { storageOf } from "../../model/storage.ts";
import { runAmax } from "../../schedule/gpu.ts";
import { formOf, helper } from "../output.ts";
import { planOf } from "../plan.ts";
import { hasAmax } from "../scaled.ts";
import { render } from "../templates.ts";
import { wgslFunction } from "../wgsl/file.ts";
import { declareScaled as declareInWgsl } from "../wgsl/scaled.ts";
import { callContext, mapPlan } from "./conversions.ts";
import { declareFunctions, type WebGpuFile } from "./file.ts";
import { groupStatements } from "./group.ts";
import { declareCompute } from "./kernel.ts";

/** The elements that one invocation reduces to their largest magnitude. */
const AMAX_RUN = 64;

function declareSearch(file: WebGpuFile, format: Format): string {
  const { shaders } = file;
  const name = `search_${format.name}`;
  const search = helper(shaders.module, name, (self) =>
    wgslFunction(shaders, self, "", runAmax(format, shaders.dialect, AMAX_RUN)),
  );
  return declareCompute(file, {
    name,
    inputs: [{ name: "src", bits: storageOf(format, "padded").storedBits }],
    outputs: [{ name: "dst", bits: WORD_BITS, per: AMAX_RUN }],
    groupSize: AMAX_RUN,
    body: () => `${search}(id.x, this_job.count);`,
  });
}

export function declareScaled(file: WebGpuFile, conversion: Conversion): void {
  const [name, wgslName] = [
    camelCase(conversion.name),
    `${file.options.wgslPrefix}${conversion.name}_scaled`,
  ];
  const functions = declareFunctions(
    file,
    conversion,
    `${name}ScaledWgsl`,
    `\`${wgslName}_bits\``,
    () => declareInWgsl(file.shaders, conversion),
  );
  if (!asksFor(conversion, "kernel")) return;
  const declare = (end: string, template: string, kernel: string): unknown =>
    file.module.declare({
      ...formOf(conversion, true, `${name}${end}Record`, `${name}${end}OnGpu`),
      code: () => render(template, { ...callContext(conversion), kernel }),
    });

  const body = (): string => groupStatements(planOf(conversion), wgslName, ["this_job.scale"]);
  const plan = {
    name: `${conversion.name}_scaled`,
    ...mapPlan(conversion),
    parameters: ["scale"],
    functions,
    body,
  };
  declare("Scaled", "webgpu/scaled", declareCompute(file, plan, `scaled kernel ${name}`));
  if (!hasAmax(conversion)) return;
  // Later passes search what the first leaves, which is f32.
  declareSearch(file, BINARY32);
  declare("Amax", "webgpu/amax", declareSearch(file, conversion.from));
}
