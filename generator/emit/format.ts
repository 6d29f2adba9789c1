/** The formatters, each loaded on first use. */

const LINE_WIDTH = 100;

export async function formatTypeScript(source: string): Promise<string> {
  const [prettier, typescript, estree] = await Promise.all([
    import("prettier/standalone"),
    import("prettier/plugins/typescript"),
    import("prettier/plugins/estree"),
  ]);
  const plugins = [typescript.default, estree.default];
  return prettier.format(source, { parser: "typescript", plugins, printWidth: LINE_WIDTH });
}

const CLANG_STYLE = JSON.stringify({
  BasedOnStyle: "Google",
  ColumnLimit: 120,
  AllowShortFunctionsOnASingleLine: "All",
  BreakTemplateDeclarations: "Leave",
  DerivePointerAlignment: false,
  ReflowComments: false,
  SortIncludes: false,
});

export async function formatCuda(source: string): Promise<string> {
  const { format } = await import("@wasm-fmt/clang-format");
  return format(source, "header.cu", CLANG_STYLE);
}
