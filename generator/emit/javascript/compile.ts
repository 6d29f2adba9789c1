/** Generated TypeScript as JavaScript and its declarations, both with the contracts. */
import { ts } from "ts-morph";

const compilerOptions: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  newLine: ts.NewLineKind.LineFeed,
  strict: true,
};

/** The compiler drops empty lines but keeps comments, so this one holds their places. */
const EMPTY_LINE = "//\ue000";

/** The library behind `transpileDeclaration` lacks this symbol, so the method comes as a property too. */
const SECOND_ITERATOR = /^ *\[Symbol\.iterator\]: .*\n/gm;

/** A contract stands above a function's first signature, and the compiler would drop it with that. */
function withoutOverloads(source: string): string {
  const file = ts.createSourceFile("source.ts", source, ts.ScriptTarget.ESNext);
  const signatures = file.statements
    .flatMap((statement): readonly ts.Node[] =>
      ts.isClassDeclaration(statement) ? statement.members : [statement],
    )
    .filter(
      (node) => (ts.isFunctionDeclaration(node) || ts.isConstructorDeclaration(node)) && !node.body,
    );
  return signatures.reduceRight(
    (text, node) => text.slice(0, node.getStart(file)) + text.slice(node.end).trimStart(),
    source,
  );
}

/** Gives the two files that stand for the one at `path`, by their paths. */
export function compile(path: string, source: string): Map<string, string> {
  const headerEnd = source.indexOf("\n\n") + 2;
  const [header, body] = [source.slice(0, headerEnd), source.slice(headerEnd)];
  const options = { compilerOptions, reportDiagnostics: true };
  const code = ts.transpileModule(
    withoutOverloads(body).replaceAll("\n\n", `\n${EMPTY_LINE}\n`),
    options,
  );
  const types = ts.transpileDeclaration(body, options);
  const errors = [code, types].flatMap(({ diagnostics = [] }) => diagnostics);
  if (errors.length > 0) {
    const details = errors.map(({ messageText, start = 0 }) => {
      const message = ts.flattenDiagnosticMessageText(messageText, " ");
      return `${message} At: ${body.slice(start, body.indexOf("\n", start))}`;
    });
    throw new Error(`the generated ${path} does not compile:\n${details.join("\n")}`);
  }
  const stem = path.replace(/\.ts$/, "");
  return new Map([
    [`${stem}.js`, header + code.outputText.replace(new RegExp(` *${EMPTY_LINE}`, "g"), "")],
    [
      `${stem}.d.ts`,
      header +
        types.outputText.replace(SECOND_ITERATOR, "").replace(/(?<=[;}]\n)(?=[^\s}])/g, "\n"),
    ],
  ]);
}
