/** A line of ordinary code for each feature. `a`, `b` and `c` are of the type, and `x` is the other operand. */
import { testCodes, testPairs } from "../../../generator/reference/operands.ts";
import { compare } from "../../../generator/reference/arithmetic.ts";
import { encode } from "../../../generator/reference/encode.ts";
import { finite } from "../../../generator/reference/value.ts";
import { decode } from "../../../generator/reference/index.ts";
import { converted, inputsFor, operated, TYPES } from "./subjects.ts";

const COUNT = 400;
const OPERATORS = { "+": "add", "-": "sub", "*": "mul", "/": "div" };

function spread(items, step) {
  return Array.from({ length: COUNT }, (_, at) => items[(at * step) % items.length]);
}

/** `expected` takes the codes of `a`, `b` and `c`. */
function line(type, code, expected) {
  return () => {
    const { format } = TYPES[type];
    const thirds = spread(testCodes(format), 11);
    return {
      body: `using T = ${type};
        [[maybe_unused]] T a = as<T>(i), b = as<T>(j), c = as<T>(k);
        ${code.includes("return") ? code : `return bits(${code});`}`,
      checks: spread(testPairs(format), 257).map((pair, at) => {
        const codes = [BigInt.asUintN(32, pair), pair >> 32n, thirds[at]];
        return [codes, BigInt(expected(...codes))];
      }),
    };
  };
}

/** `expected` takes the codes of `a` and `x`. Every other `x` is `a` or next to it. */
function mixed(type, other, code, expected) {
  return () => {
    const others = spread(inputsFor(other, type, COUNT), 7);
    const width = TYPES[other].format.bits ?? { float: 32, double: 64, __half: 16 }[other];
    return {
      body: `[[maybe_unused]] ${type} a = as<${type}>(i);
        const ${other} x = as<${other}>(j);
        ${code.includes("return") ? code : `return bits(${code});`}`,
      checks: spread(testCodes(TYPES[type].format), 5).map((a, at) => {
        const near = BigInt.asUintN(width, converted(type, other, a) + BigInt((at % 3) - 1));
        const x = at % 2 ? others[at] : near;
        return [[a, x], BigInt(expected(a, x))];
      }),
    };
  };
}

/** Both operands as f32, its operation, and then the type's rounding. */
function inF32(type, operation, ...operands) {
  const codes = operands.map(([from, code]) => converted(from, "float", code));
  return converted("float", type, operated("float", operation, ...codes));
}

function order(type, a, other, x) {
  const values = [decode(TYPES[type].format, a), decode(TYPES[other].format, x)];
  return values.some(({ kind }) => kind === "nan") ? NaN : compare(...values);
}

const RELATIONS = {
  "==": (sign) => sign === 0,
  "!=": (sign) => sign !== 0,
  "<": (sign) => sign < 0,
  "<=": (sign) => sign <= 0,
  ">": (sign) => sign > 0,
  ">=": (sign) => sign >= 0,
};

const MIXED = [
  ["f16_t", "float"],
  ["f16_t", "int"],
  ["bf16_t", "double"],
  ["bf16_t", "long long"],
  ["cut_t", "__half"],
  ["i4_t", "float"],
].flatMap(([type, other]) => [
  ...Object.entries(OPERATORS).flatMap(([symbol, name]) => [
    mixed(type, other, `a ${symbol}= x`, (a, x) => inF32(type, name, [type, a], [other, x])),
    mixed(type, other, `x ${symbol} a`, (a, x) => inF32(type, name, [other, x], [type, a])),
  ]),
  ...Object.entries(RELATIONS).map(([symbol, holds]) =>
    mixed(type, other, `(a ${symbol} x) + 2 * (x ${symbol} a)`, (a, x) => {
      const sign = order(type, a, other, x);
      return Number(holds(sign)) + 2 * Number(holds(-sign));
    }),
  ),
  mixed(type, other, "a = x", (_, x) => converted(other, type, x)),
]);

function wholeOf(type, code) {
  const { bits, signed } = TYPES[type].format;
  return signed ? BigInt.asIntN(bits, code) : code;
}

const WHOLE = Object.entries({
  "+": (a, x) => a + x,
  "-": (a, x) => a - x,
  "*": (a, x) => a * x,
  "/": (a, x) => a / x,
}).flatMap(([symbol, compute]) =>
  [
    ["i4_t", "int"],
    ["nibble_t", "int"],
    ["nibble_t", "long long"],
    ["whole_t", "unsigned"],
    ["whole_t", "long long"],
    ["i4_t", "unsigned long"],
  ].map(([type, other]) =>
    mixed(type, other, `a ${symbol} x`, (a, x) => {
      if (symbol === "/" && x === 0n) return operated(type, "div", a, 0n);
      const exact = compute(wholeOf(type, a), wholeOf(other, x));
      return encode(
        TYPES[type].format,
        finite(exact < 0n, exact < 0n ? -exact : exact),
        TYPES[type],
      );
    }),
  ),
);

const f32 = (value) => BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);
const valueOf = (type, value) => converted("float", type, f32(value));

const OPERANDS = [
  line("f16_t", "a * 2.0f", (a) => operated("f16_t", "mul", a, valueOf("f16_t", 2))),
  line("f16_t", "a > 0", (a) => operated("f16_t", "greater", a, 0n)),
  line("f16_t", "a += 0.5f", (a) => operated("f16_t", "add", a, valueOf("f16_t", 0.5))),
  line("f16_t", "volatile T v; v = 1; v *= a; v -= true; return bits(T(v));", (a) =>
    operated("f16_t", "sub", a, valueOf("f16_t", 1)),
  ),
  mixed("e10m21_t", "double", "a * x", (a, x) =>
    operated("e10m21_t", "mul", a, converted("double", "e10m21_t", x)),
  ),
  mixed("f16_t", "__half", "f16_t(x)", (_, x) => x),
  mixed("e4m3_t", "__half", "e4m3_t(x)", (_, x) => converted("__half", "e4m3_t", x)),
  line("bf16_t", "static_cast<__half>(a)", (a) => converted("bf16_t", "__half", a)),
  line("f16_t", "e2m1_t(a)", (a) => converted("f16_t", "e2m1_t", a)),
  line("bf16_t", "float sum = 0.5f; sum += a; return bits(cast<T>(sum));", (a) =>
    inF32("bf16_t", "add", ["float", f32(0.5)], ["bf16_t", a]),
  ),
  line("f16_t", "fabs(a)", (a) => operated("f16_t", "abs", a)),
  line("i4_t", "-a", (a) => operated("i4_t", "neg", a)),
  ...["f16_t", "bf16_t", "tf32_t", "e4m3_t", "i4_t"].flatMap((type) => [
    ...Object.entries(OPERATORS).map(([symbol, name]) =>
      line(type, `a ${symbol} b`, (a, b) => operated(type, name, a, b)),
    ),
    line(type, "fma(a, b, c)", (...codes) => operated(type, "fma", ...codes)),
    line(type, "max(a, b)", (a, b) => operated(type, "max", a, b)),
    line(type, "a < b", (a, b) => operated(type, "less", a, b)),
  ]),
];

const HABITS = [
  line(
    "f16_t",
    `constexpr T tenth(0.1), sum = tenth + T(2.5f) * 2;
     static_assert(sum > 5 && sum.is_normal() && !isnan(sum) && sum.exponent() == 2 && int(sum) == 5);
     static_assert(isinf(std::numeric_limits<T>::max() + T(16)) && e4m3_t(1000) == 448 && float(i4_t(-3)) == -3);
     return bits(a * tenth);`,
    (a) => operated("f16_t", "mul", a, converted("double", "f16_t", 0x3fb999999999999an)),
  ),
  line("e4m3_t", "a.exponent() + 7", (a) => operated("e4m3_t", "exponent_field", a)),
  line("bf16_t", "fpclassify(a) == FP_SUBNORMAL", (a) => operated("bf16_t", "is_subnormal", a)),
  line("e2m1_t", "std::hash<T>()(a) == std::hash<T>()(b)", (a, b) =>
    operated("e2m1_t", "equal", a, b),
  ),
];

const PACKED = [
  line(
    "e3m2_t",
    "const packed_vec<T, 4> v{{a, b, c}}; return bits(v);",
    (a, b, c) => a | (b << 6n) | (c << 12n),
  ),
  line(
    "f16_t",
    "const packed_vec<T, 2> v = vec<T, 2>{{a, b}}; return bits(v);",
    (a, b) => a | (b << 16n),
  ),
  line(
    "e4m3_t",
    `using std::max;
     packed_vec<T, 2> v{{a, b}};
     static_assert(std::numeric_limits<decltype(v[0])>::digits == 4);
     return bits(max(v[0], v[1]));`,
    (a, b) => operated("e4m3_t", "max", a, b),
  ),
  line(
    "e2m1_t",
    `unsigned char byte = 0xff;
     packed_ref<T> element;
     element.reset(packed_ref<T>(&byte, 1)), element = a, element - 1 = {};
     return byte;`,
    (a) => a << 4n,
  ),
  line(
    "i4_t",
    `packed_vec<T, 8> v{};
     static_assert(sizeof v == 4 && alignof(decltype(v)) == 4 && alignof(packed_vec<f16_t, 16>) == 16);
     v.fill(c), v[1] = a, v[7] = b;
     return bits(v);`,
    (a, b, c) => c * 0x01111101n + (a << 4n) + (b << 28n),
  ),
  line(
    "e2m1_t",
    `T stored[2] = {};
     packed_ref<T> element(stored, 3);
     element = a, const_packed_ref<T>(stored).get(), packed_ref<T>(stored + 1) = 1.5;
     return bits(stored) + (packed_ref<T>().words() != nullptr);`,
    (a) => (a << 12n) | (valueOf("e2m1_t", 1.5) << 8n),
  ),
  ...["e2m1_t", "e3m2_t", "nibble_t", "e4m3_t", "f16_t"].flatMap((type) => {
    const span = "unsigned words[3] = {}; packed_span<T> s(words, 6); s[5] = a, s[2] = b;";
    const op = (...args) => operated(type, ...args);
    return [
      line(type, `${span} return bits(s[5] - s[2]);`, (a, b) => op("sub", a, b)),
      line(
        type,
        `${span} s[5] *= s[2], s[4] = c; return bits(T(element_at<T>(s.data(), 5)));`,
        (a, b) => op("mul", a, b),
      ),
      line(
        type,
        `${span} auto x = s[5]; s[5] = c, x += b, swap(s[2], s[5]); return bits(x / s[2]);`,
        (a, b, c) => op("div", op("add", a, b), c),
      ),
      line(
        type,
        `${span} int count = 0; for (T x : packed_span<const T>(s)) count += x > 0; return bits(count + (cast<float>(s[0]) != 0));`,
        (a, b) => op("greater", a, 0n) + op("greater", b, 0n),
      ),
    ];
  }),
];

/** Lane 1 is half of a pair, and lane 2 is left over. */
const LANES = [
  ["vec", "f16_t"],
  ["packed_vec", "bf16_t"],
  ["packed_vec", "e2m1_t"],
].flatMap(([kind, type]) =>
  Object.entries({
    add: "u + v",
    sub: "u -= v",
    mul: "u * v",
    div: "u / v",
    neg: "-u",
    min: "min(u, v)",
    max: "max(u, v)",
    fma: "fma(u, v, w)",
  }).map(([name, expression]) =>
    line(
      type,
      `[[maybe_unused]] ${kind}<T, 3> u{}, v{}, w{};
       u[0] = b, u[1] = u[2] = a, v[0] = c, v[1] = v[2] = b, w[0] = a, w[1] = w[2] = c;
       const auto r = (${expression});
       return bits(r[0]) | bits(r[1]) << 16 | bits(r[2]) << 32;`,
      (a, b, c) => operated(type, name, b, c, a) | (operated(type, name, a, b, c) * 0x100010000n),
    ),
  ),
);

const onHost = (make) => () => ({ ...make(), isForHost: true });

const ARRAYS = [
  mixed(
    "e4m3_t",
    "float",
    "e4m3_t out[2]; f32_to_e4m3_array(&x, out, 1); return bits(out[0]);",
    (_, x) => converted("float", "e4m3_t", x),
  ),
  mixed("e4m3_t", "float", "f32_to_e4m3_scaled_array(&x, &a, 1, 0.5f); return bits(a);", (_, x) =>
    converted("float", "e4m3_t", operated("float", "mul", x, f32(0.5))),
  ),
  line("f16_t", "__nv_bfloat16 out; f16_to_bf16_array(&a, &out, 1); return bits(out);", (a) =>
    converted("f16_t", "bf16_t", a),
  ),
  line(
    "i4_t",
    "packed_vec<T, 8> v{}; f16_t out[8]; v[3] = a; i4_to_f16_array(v.span(), out, 8); return bits(out[3]);",
    (a) => converted("i4_t", "f16_t", a),
  ),
  ...["e4m3_t", "i4_t"].map((type) =>
    line(
      type,
      `std::ostringstream text; text << std::setprecision(17) << a; return bits(std::stod(text.str()));`,
      (a) =>
        decode(TYPES[type].format, a).kind === "nan"
          ? 0x7ff8n << 48n
          : converted(type, "double", a),
    ),
  ),
].map(onHost);

/** These need a device, or the emulator. */
export const LAUNCHES = [
  line(
    "f16_t",
    "__nv_bfloat16 out; f16_to_bf16_launch(&a, &out, 1, cudaStreamPerThread); return bits(out);",
    (a) => converted("f16_t", "bf16_t", a),
  ),
  mixed(
    "e2m1_t",
    "float",
    "packed_vec<e2m1_t, 2> v{}; f32_to_e2m1_launch(&x, v.span(), 1, cudaStreamPerThread); return v[0].to_bits();",
    (_, x) => converted("float", "e2m1_t", x),
  ),
].map(onHost);

export const LINES = [...OPERANDS, ...MIXED, ...WHOLE, ...HABITS, ...PACKED, ...LANES, ...ARRAYS];
