/** Invents block formats as fields and a formula, leaning toward awkward layouts. */
import { loadSpecs, SpecError } from "../../generator/spec/index.ts";

const FORMATS = { e3m3: { exponentBits: 3, mantissaBits: 3, nanEncoding: "all-ones" } };
const FLOAT_BITS = { f16: 16, bf16: 16, f32: 32, e4m3: 8, e5m2: 8, ue8m0: 8, e2m1: 4, e3m3: 7 };
const SCALES = ["f16", "f16", "f16", "bf16", "f32", "e4m3", "ue8m0", "e3m3"];

const ceilDiv = (a, b) => Math.ceil(a / b);
const list = (length, item) => Array.from({ length }, (_, at) => item(at));
const divisorsOf = (count) => list(count, (at) => at + 1).filter((each) => count % each === 0);

/** An expression over the given names. The spec's checks throw out those that overflow. */
function expression(dice, type, names, depth) {
  const [integer, float] = ["integer", "float"].map(
    (wanted) => () => expression(dice, wanted, names, depth - 1),
  );
  const comparison = () => dice.pick(["<", "<=", ">", ">=", "==", "!="]);
  if (depth === 0) {
    const literal =
      type === "float" ? dice.pick(["0.5", "-1.25", "0.1", "3e-3"]) : dice.between(1, 9);
    return dice.oneIn(5) ? `(${literal})` : dice.pick(names[type]);
  }
  const ways =
    type === "float"
      ? [
          () => `(${float()} ${dice.pick(["+", "-", "*", "*", "/"])} ${float()})`,
          () => `(${float()} ${dice.pick(["+", "-", "*", "*"])} ${integer()})`,
          () => `(${integer()} * ${float()})`,
          () => `pow2(${integer()} - ${dice.pick([0, 7, 140])})`,
          () => `${dice.pick(["abs", "-", "f16", "bf16", "e4m3"])}(${float()})`,
          () => `${dice.pick(["min", "max"])}(${float()}, ${float()})`,
          () => `when(${integer()} & 1, ${float()}, ${float()})`,
        ]
      : [
          () => `(${integer()} ${dice.pick(["+", "-", "-", "*", "&", "|", "^"])} ${integer()})`,
          () => `(${integer()} ${dice.pick(["/", "%", "<<", ">>", "*"])} ${dice.between(1, 7)})`,
          () => `(${integer()} ${dice.pick(["/", "%"])} (1 + (${integer()} & 7)))`,
          () => `(${integer()} ${dice.pick(["<<", ">>"])} (${integer()} & 3))`,
          () => `(${integer()} ${comparison()} ${integer()})`,
          () => `(${float()} ${comparison()} ${float()})`,
          () => `${dice.pick(["abs", "-", "i4", "i8"])}(${integer()})`,
          () => `${dice.pick(["min", "max"])}(${integer()}, ${integer()})`,
          () => `(${dice.pick(["trunc", "floor", "rint", "round"])}(${float()}) % 100)`,
          () => `when(${integer()} > 2, ${integer()}, ${integer()})`,
        ];
  return dice.pick(ways)();
}

/** A value from a code `q` of some bits, a scale `d` and an offset `z`, with the tables that it needs. */
function drawValue(dice, { bits, isFloat }, places) {
  const entry = (isWhole) =>
    isWhole ? dice.between(-128, 127) : dice.between(-999, 999) / 512 + 0.001;
  const isWhole = dice.oneIn(2);
  const ways = [{ value: "(q - z) * d" }, { value: "d * q + z" }, { value: "d * z * q - d" }];
  if (!isFloat && bits <= 6) {
    const levels = list(2 ** bits, () => entry(isWhole));
    const grid = list(2 ** bits, () => list(3, () => entry(isWhole)));
    ways.push(
      { tables: { levels }, value: "d * levels[q] - z" },
      { tables: { levels }, value: "levels[q] * z * d" },
      { tables: { grid }, value: `(z + 0.5) * d * grid[q][${places[0]} % 3]` },
    );
  }
  const plain = dice.pick(ways);
  if (!dice.oneIn(2)) return plain;
  const names = {
    integer: ["z", ...places.map((place) => `(${place} % 50)`), ...(isFloat ? [] : ["q", "q"])],
    float: isFloat ? ["d", "q"] : ["d"],
  };
  const more = expression(dice, "float", names, dice.between(1, 3));
  return { ...plain, value: `${plain.value} ${dice.pick(["+", "*"])} ${more}` };
}

function drawQuantizer(dice, { bits, isFloat }, over, place) {
  const top = isFloat ? 6 : 2 ** bits - 1;
  const store = dice.pick([
    { d: `amax(x) / ${top}`, z: "rint(min(x))", q: "x / d" },
    { d: `(max(x) - min(x)) / ${top}`, z: "round(-min(x) / d)", q: "rint(x / d) + z" },
    { d: "peak(x) / -8", z: "peak(x) < 0", q: "trunc(x * when(d == 0, 0, 1 / d) + 8.5)" },
    { d: "max(x)", z: "3", q: `when(${place} % 2, abs(x), x - min(x)) * 3` },
  ]);
  return { over, store };
}

function drawCode(dice) {
  if (dice.oneIn(4)) {
    const format = dice.pick(["e2m1", "e3m3", "e4m3", "e5m2"]);
    return { bits: FLOAT_BITS[format], isFloat: true, format };
  }
  const bits = dice.pick([1, 2, 3, 4, 4, 4, 5, 6, 7, 8, 9, 12, 13]);
  return { bits, format: [4, 8].includes(bits) && dice.oneIn(3) ? `i${bits}` : "" };
}

function drawRecord(dice) {
  const values = dice.pick([1, 3, 7, 8, 12, 16, 20, 32, 32, 48, 64, 96, 128, 256]);
  const isTidy = dice.oneIn(2);
  let end = 0;
  /** The next `count` fields of `width` bits, after a gap. */
  const take = (count, width, index) => {
    const start = isTidy ? 8 * ceilDiv(end, 8) : end + dice.between(0, 11);
    end = start + count * width;
    return `bits(${start >> 3}, ${start & 7} + ${width} * (${index}), ${width})`;
  };
  const order = () => {
    const part = dice.pick(divisorsOf(values));
    return dice.pick(["i", `${values - 1} - i`, `i % ${part} * ${values / part} + i / ${part}`]);
  };
  const group = dice.pick(divisorsOf(values).slice(-3));
  const [code, scale] = [drawCode(dice), dice.pick(SCALES)];
  const low = code.bits > 1 && dice.oneIn(3) ? dice.between(1, code.bits - 1) : code.bits;
  const makers = {
    d: () => `${scale}(${take(values / group, FLOAT_BITS[scale], `i / ${group}`)})`,
    z: () => take(values / group, dice.between(1, 9), `i / ${group}`),
    q() {
      const high =
        low < code.bits ? ` + ${2 ** low} * ${take(values, code.bits - low, order())}` : "";
      return `${code.format}(${take(values, low, order())}${high})`;
    },
  };
  const names = dice.pick(["dzq", "qzd", "zqd"]);
  const fields = Object.fromEntries([...names].map((name) => [name, makers[name]()]));
  const rest = drawValue(dice, code, ["i"]);
  const isWritten = dice.oneIn(2);
  if (isWritten) {
    rest.quantize = drawQuantizer(dice, code, { values: group }, "i");
  } else if (dice.oneIn(2)) {
    // A field whose place the data gives.
    rest.value += ` + ${take(4, dice.between(1, 10), "z & 3")}`;
  }
  const bytes = ceilDiv(end, 8) + (isTidy ? 0 : dice.between(0, 2));
  return { record: { values, bytes }, fields, ...rest };
}

function drawCodes(dice, { bits }) {
  const [word, perWord] = dice.pick(
    [8, 16, 32].filter((size) => size >= bits).map((size) => [size, Math.floor(size / bits)]),
  );
  const packed = (index) => `${bits} * (${index} % ${perWord}), ${bits})`;
  const streamed = (index) =>
    `${index} * ${bits} / ${word}], ${index} * ${bits} % ${word}, ${bits})`;
  return dice.pick([
    [`u${word}[rows][ceilDiv(cols, ${perWord})]`, `bits(codes[r][c / ${perWord}], ${packed("c")}`],
    [`u${word}[rows][cols / ${perWord}]`, `bits(codes[r][c / ${perWord}], ${packed("c")}`],
    [`u${word}[cols][ceilDiv(rows, ${perWord})]`, `bits(codes[c][r / ${perWord}], ${packed("r")}`],
    [`u${word}[cols / ${perWord}][rows]`, `bits(codes[c / ${perWord}][r], ${packed("c")}`],
    [`u${word}[rows][ceilDiv(cols * ${bits}, ${word})]`, `bits(codes[r][${streamed("c")}`],
    [`u${word}[ceilDiv(rows * cols * ${bits}, ${word})]`, `bits(codes[${streamed("n")}`],
  ]);
}

function drawMatrix(dice) {
  const [code, scale] = [drawCode(dice), dice.pick(SCALES)];
  const [high, wide] = [dice.pick([2, 3, 8, 16]), dice.pick([1, 3, 8, 16, 20, 32, 64])];
  const [over, shape, index] = dice.pick([
    [{ cols: wide }, `[rows][ceilDiv(cols, ${wide})]`, `[r][c / ${wide}]`],
    [{ cols: wide }, `[cols / ${wide}][rows]`, `[c / ${wide}][r]`],
    [
      { rows: high, cols: wide },
      `[ceilDiv(rows, ${high})][ceilDiv(cols, ${wide})]`,
      `[r / ${high}][c / ${wide}]`,
    ],
    [{ values: wide }, `[ceilDiv(rows * cols, ${wide})]`, `[n / ${wide}]`],
    ["row", "[rows]", "[r]"],
    ["tensor", "[1]", "[0]"],
  ]);
  const isOwnTensor = code.format !== "" && dice.oneIn(2);
  const [codes, q] = isOwnTensor
    ? [`${code.format}[rows][cols]`, "codes[r][c]"]
    : drawCodes(dice, code);
  const entry = {
    tensors: { codes, scales: scale + shape, zeros: dice.pick(["u4", "u8", "i8", "u2"]) + shape },
    fields: {
      q: isOwnTensor ? q : `${code.format}(${q})`,
      d: `scales${index}`,
      z: `zeros${index}`,
    },
    ...drawValue(dice, code, dice.pick([["c"], ["r", "n"]])),
  };
  if (dice.oneIn(2)) return { ...entry, quantize: drawQuantizer(dice, code, over, "c") };
  if (dice.oneIn(2)) return entry;
  // An index that the data gives, as GPTQ's does, or a tensor that only some values read.
  const [tensors, term] = dice.pick([
    [{ order: "i32[cols]", shifts: "f16[ceilDiv(cols, 8)][rows]" }, "shifts[order[c]][r]"],
    [{ shifts: "bf16[rows][cols / 2]" }, "when(c % 2, shifts[r][c / 2], 1)"],
  ]);
  return { ...entry, tensors: { ...entry.tensors, ...tensors }, value: `${entry.value} + ${term}` };
}

/** Words that a target reserves, or that generated code has for its own variables. */
const AWKWARD_NAMES = `at bytes code count constructor dst first float half in index item lanes
  let loop new record ref source src stream table thread value values vec word width`.split(/\s+/);

function renamed(dice, entry) {
  const unused = [...AWKWARD_NAMES];
  let text = JSON.stringify(entry);
  for (const name of ["q", "d", "z", "codes", "scales", "zeros", "levels", "grid"]) {
    if (!dice.oneIn(3)) continue;
    const [awkward] = unused.splice(dice.between(0, unused.length - 1), 1);
    text = text.replace(new RegExp(`\\b${name}\\b`, "g"), awkward);
  }
  return JSON.parse(text);
}

export function formulaSpec(entries) {
  return JSON.stringify({ formats: FORMATS, blocks: entries });
}

/** Record and matrix formats in turn, each of which a spec may hold. */
export function drawFormulas(dice, count) {
  const entries = [];
  for (let tries = 0; entries.length < count; tries++) {
    const draw = entries.length % 2 === 0 ? drawRecord : drawMatrix;
    const entry = { name: `drawn${entries.length}`, ...renamed(dice, draw(dice)) };
    try {
      loadSpecs([{ path: "drawn.json", text: formulaSpec([entry]) }]);
      entries.push(entry);
    } catch (error) {
      if (!(error instanceof SpecError) || tries > 10 * count) throw error;
    }
  }
  return entries;
}
