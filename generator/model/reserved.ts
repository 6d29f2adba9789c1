/** Names that a generated file cannot declare at its top level, per target. */
import type { Language } from "./spec.ts";
import { cppNames } from "./cpp-names.ts";
import { camelCase } from "./names.ts";

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

// A module that exports `then` hangs whoever imports it dynamically.
const TYPESCRIPT = words(`
  arguments await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new
  null package private protected public return static super switch this throw true try typeof
  undefined var void while with yield
  atob exports globalThis isFinite isNaN require then
`);

// A type's array class must not hide one of these.
const TYPESCRIPT_FAMILIES =
  /^((Big)?(Int|Uint|Float)(8|32|64)|(Int|Uint)16|Uint8Clamped|Readonly)Array$/;

// The keywords and reserved words of the WGSL specification.
const WGSL_WORDS = words(`
  alias break case const const_assert continue continuing default diagnostic discard else enable
  false fn for if let loop override requires return struct switch true var while
  NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become
  binding_array cast catch class co_await co_return co_yield coherent column_major common compile
  compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype delete
  demote demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough
  filter final finally friend from fxgroup get goto groupshared highp impl implements import inline
  instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut mutable
  namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null
  nullptr of operator package packoffset partition pass patch pixelfragment precise precision
  premerge priv protected pub public readonly ref regardless register reinterpret_cast require
  resource restrict self set shared sizeof smooth snorm static static_assert static_cast std
  subroutine super target template this thread_local throw trait try type typedef typeid typename
  typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with
  writeonly yield
`);

// WGSL lets a module shadow these, which would change the meaning of every shader that it joins.
// Names with capitals are left out: a generated name has none after its prefix.
const WGSL_PREDECLARED = words(`
  array atomic bool f16 f32 i32 u32 ptr sampler sampler_comparison
  function private read read_write storage uniform workgroup write
  abs acos acosh all any asin asinh atan atan2 atanh bitcast ceil clamp cos cosh cross degrees
  determinant distance dot dpdx dpdy exp exp2 floor fma fract frexp fwidth ldexp length log log2 max
  min mix modf normalize pow radians reflect refract round saturate select sign sin sinh smoothstep
  sqrt step tan tanh transpose trunc
`);
const WGSL_IN_BODIES = words("array bitcast bool f32 i32 u32 max min select");
const WGSL_FAMILIES =
  /^(vec[234][iufh]?|mat[234]x[234][fh]?|(un)?pack(2x16(float|[su]norm)|4x8[su]norm)|texture_(\dd|cube|depth|storage|external|multisampled)(_(\dd|cube|array|multisampled))*)$/;

// Keywords, then macros of headers that users include, and CUDA names that a header meets unqualified.
const CUDA = words(`
  alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
  char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
  constinit continue decltype default delete do double dynamic_cast else enum explicit export extern
  false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
  operator or or_eq private protected public register reinterpret_cast requires restrict return
  short signed sizeof static static_assert static_cast struct switch template this thread_local
  throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t
  while xor xor_eq
  assert errno i386 setjmp stderr stdin stdout va_arg va_copy va_end va_start
  dim3 max memcpy min size_t std vec
`);

// CUDA's vectors, and the integer types that `using namespace` would make ambiguous in any program.
const CUDA_FAMILIES =
  /^((u?(char|short|int|long|longlong)|float|double)[1-4]|(u?int((_fast|_least)?(8|16|32|64)|max|ptr)|ptrdiff|nullptr)_t)$/;

const RESERVED: Record<Language, { words: ReadonlySet<string>; families?: RegExp }> = {
  ts: { words: new Set(TYPESCRIPT), families: TYPESCRIPT_FAMILIES },
  wgsl: { words: new Set([...WGSL_WORDS, ...WGSL_PREDECLARED]), families: WGSL_FAMILIES },
  cuda: { words: new Set(CUDA), families: CUDA_FAMILIES },
};

export function isReserved(name: string, target: Language): boolean {
  const { words, families } = RESERVED[target];
  const isMacro = target === "cuda" && cppNames().macros.has(name);
  return isMacro || words.has(name) || (families?.test(name) ?? false);
}

/** For a snake_case name that a function's body declares in every language. */
export function isKeyword(name: string): boolean {
  const isWgslWord = WGSL_WORDS.includes(name) || WGSL_IN_BODIES.includes(name);
  return isWgslWord || isReserved(name, "cuda") || isReserved(camelCase(name), "ts");
}
