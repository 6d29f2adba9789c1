/** The formats of quantisation libraries, with the group sizes that generated/ has. */
import * as awq from "../../../generated/ts/awq.ts";
import * as bnb from "../../../generated/ts/bitsandbytes.ts";
import * as ct from "../../../generated/ts/compressed-tensors.ts";
import * as mlx from "../../../generated/ts/mlx.ts";
import * as onnx from "../../../generated/ts/onnx.ts";
import * as awqGpu from "../../../generated/webgpu/awq.ts";
import * as bnbGpu from "../../../generated/webgpu/bitsandbytes.ts";
import * as ctGpu from "../../../generated/webgpu/compressed-tensors.ts";
import * as mlxGpu from "../../../generated/webgpu/mlx.ts";
import * as onnxGpu from "../../../generated/webgpu/onnx.ts";
import { matrixFormat, wholeBlocks, wholeRows, type Family, type ShapeRule } from "./format.ts";

/** A word holds a code from each of eight rows. */
const awqMisfit: ShapeRule = (shape) =>
  wholeBlocks(128)(shape) ??
  (shape.rows % 8 === 0
    ? wholeRows(shape)
    : `the number of rows, ${shape.rows}, is not a multiple of 8`);

export const BITSANDBYTES: Family = {
  title: "bitsandbytes",
  prefix: "bnb_",
  formats: [
    matrixFormat("bnb_nf4", { bits: 4.5 }, [
      bnb.bnbNf4Quantize,
      bnb.bnbNf4Dequantize,
      bnbGpu.bnbNf4QuantizeOnGpu,
      bnbGpu.bnbNf4DequantizeOnGpu,
    ]),
    matrixFormat("bnb_fp4", { bits: 4.5 }, [
      bnb.bnbFp4Quantize,
      bnb.bnbFp4Dequantize,
      bnbGpu.bnbFp4QuantizeOnGpu,
      bnbGpu.bnbFp4DequantizeOnGpu,
    ]),
  ],
};

export const COMPRESSED_TENSORS: Family = {
  title: "compressed-tensors",
  prefix: "ct_",
  formats: [
    matrixFormat("ct_int8", { bits: 8.125, misfit: wholeBlocks(128) }, [
      ct.ctInt8Quantize,
      ct.ctInt8Dequantize,
      ctGpu.ctInt8QuantizeOnGpu,
      ctGpu.ctInt8DequantizeOnGpu,
    ]),
    matrixFormat("ct_int4", { bits: 4.125, misfit: wholeBlocks(128) }, [
      ct.ctInt4Quantize,
      ct.ctInt4Dequantize,
      ctGpu.ctInt4QuantizeOnGpu,
      ctGpu.ctInt4DequantizeOnGpu,
    ]),
    matrixFormat("ct_int4_asym", { bits: 4.15625, misfit: wholeBlocks(128) }, [
      ct.ctInt4AsymQuantize,
      ct.ctInt4AsymDequantize,
      ctGpu.ctInt4AsymQuantizeOnGpu,
      ctGpu.ctInt4AsymDequantizeOnGpu,
    ]),
  ],
};

export const AWQ: Family = {
  title: "AWQ, without its search",
  prefix: "awq_",
  formats: [
    matrixFormat("awq_int4", { bits: 4.15625, misfit: awqMisfit }, [
      awq.awqInt4Quantize,
      awq.awqInt4Dequantize,
      awqGpu.awqInt4QuantizeOnGpu,
      awqGpu.awqInt4DequantizeOnGpu,
    ]),
  ],
};

export const MLX: Family = {
  title: "MLX",
  prefix: "mlx_",
  formats: [
    matrixFormat("mlx_affine8", { bits: 8.5, misfit: wholeBlocks(64) }, [
      mlx.mlxAffine8Quantize,
      mlx.mlxAffine8Dequantize,
      mlxGpu.mlxAffine8QuantizeOnGpu,
      mlxGpu.mlxAffine8DequantizeOnGpu,
    ]),
    matrixFormat("mlx_affine6", { bits: 6.5, misfit: wholeBlocks(64) }, [
      mlx.mlxAffine6Quantize,
      mlx.mlxAffine6Dequantize,
      mlxGpu.mlxAffine6QuantizeOnGpu,
      mlxGpu.mlxAffine6DequantizeOnGpu,
    ]),
    matrixFormat("mlx_affine5", { bits: 5.5, misfit: wholeBlocks(64) }, [
      mlx.mlxAffine5Quantize,
      mlx.mlxAffine5Dequantize,
      mlxGpu.mlxAffine5QuantizeOnGpu,
      mlxGpu.mlxAffine5DequantizeOnGpu,
    ]),
    matrixFormat("mlx_affine4", { bits: 4.5, misfit: wholeBlocks(64) }, [
      mlx.mlxAffine4Quantize,
      mlx.mlxAffine4Dequantize,
      mlxGpu.mlxAffine4QuantizeOnGpu,
      mlxGpu.mlxAffine4DequantizeOnGpu,
    ]),
    matrixFormat("mlx_affine3", { bits: 3.5, misfit: wholeBlocks(64) }, [
      mlx.mlxAffine3Quantize,
      mlx.mlxAffine3Dequantize,
      mlxGpu.mlxAffine3QuantizeOnGpu,
      mlxGpu.mlxAffine3DequantizeOnGpu,
    ]),
    matrixFormat("mlx_affine2", { bits: 2.5, misfit: wholeBlocks(64) }, [
      mlx.mlxAffine2Quantize,
      mlx.mlxAffine2Dequantize,
      mlxGpu.mlxAffine2QuantizeOnGpu,
      mlxGpu.mlxAffine2DequantizeOnGpu,
    ]),
  ],
};

export const ONNX: Family = {
  title: "ONNX Runtime",
  prefix: "onnx_",
  formats: [
    matrixFormat("onnx_nbits8", { bits: 9, misfit: wholeRows }, [
      onnx.onnxNbits8Quantize,
      onnx.onnxNbits8Dequantize,
      onnxGpu.onnxNbits8QuantizeOnGpu,
      onnxGpu.onnxNbits8DequantizeOnGpu,
    ]),
    matrixFormat("onnx_nbits8_asym", { bits: 9.25, misfit: wholeRows }, [
      onnx.onnxNbits8AsymQuantize,
      onnx.onnxNbits8AsymDequantize,
      onnxGpu.onnxNbits8AsymQuantizeOnGpu,
      onnxGpu.onnxNbits8AsymDequantizeOnGpu,
    ]),
    matrixFormat("onnx_nbits4", { bits: 5, misfit: wholeRows }, [
      onnx.onnxNbits4Quantize,
      onnx.onnxNbits4Dequantize,
      onnxGpu.onnxNbits4QuantizeOnGpu,
      onnxGpu.onnxNbits4DequantizeOnGpu,
    ]),
    matrixFormat("onnx_nbits4_asym", { bits: 5.125, misfit: wholeRows }, [
      onnx.onnxNbits4AsymQuantize,
      onnx.onnxNbits4AsymDequantize,
      onnxGpu.onnxNbits4AsymQuantizeOnGpu,
      onnxGpu.onnxNbits4AsymDequantizeOnGpu,
    ]),
  ],
};
