/** Splits emitted text into its top-level declarations, knowing nothing of how it was linked. */
import ts from "typescript";

export interface Declared {
  readonly names: readonly string[];
  readonly uses: readonly string[];
  /** Whether users can reach it, so that it needs no other use. */
  readonly isRoot: boolean;
}

const wordsIn = (text: string): string[] => text.match(/(?<![\w.])[A-Za-z_]\w*/g) ?? [];

/** A declaration ends at a `;` or a `}` outside all brackets. */
function statementsIn(text: string): string[] {
  const statements: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(/[{(]|\)|\};?|;/g)) {
    depth += "{(".includes(mark) ? 1 : mark === ";" ? 0 : -1;
    if (depth > 0 || mark === ")") continue;
    statements.push(text.slice(start, index + mark.length).trim());
    start = index + mark.length;
  }
  if (depth !== 0) throw new Error(`unbalanced brackets after ${text.slice(start, start + 80)}`);
  return statements;
}

function nameIn(statement: string, pattern: RegExp): string {
  const name = pattern.exec(statement)?.slice(1).find(Boolean);
  if (!name) throw new Error(`no name found in ${statement.slice(0, 80)}`);
  return name;
}

export function inWgsl(text: string, isPublic: (name: string) => boolean): Declared[] {
  return statementsIn(text.replace(/\/\/.*/g, "")).map((statement) => {
    const name = nameIn(statement, /\b(?:fn|const|struct|alias|var(?:<[^>]*>)?) (\w+)/);
    const isRoot = isPublic(name) || statement.startsWith("@compute");
    return { names: [name], uses: wordsIn(statement), isRoot };
  });
}

/** Names are resolved by the compiler, so that a local variable is not taken for a helper. */
export function inTypeScript(text: string): Declared[] {
  const file = ts.createSourceFile("file.ts", text, ts.ScriptTarget.ES2022, true);
  const host = { ...ts.createCompilerHost({}), getSourceFile: () => file };
  const options = { noLib: true, noResolve: true, types: [] };
  const checker = ts.createProgram([file.fileName], options, host).getTypeChecker();
  const nodesOf = (statement: ts.Statement): readonly ts.NamedDeclaration[] =>
    ts.isVariableStatement(statement)
      ? statement.declarationList.declarations
      : [statement as ts.DeclarationStatement];
  const topLevel = new Set<ts.Node>(file.statements.flatMap(nodesOf));
  return file.statements.map((statement) => {
    const uses: string[] = [];
    const visit = (node: ts.Node): void => {
      if (ts.isIdentifier(node)) {
        const symbol =
          checker.getShorthandAssignmentValueSymbol(node.parent) ??
          checker.getSymbolAtLocation(node);
        if (symbol?.declarations?.some((each) => topLevel.has(each))) uses.push(node.text);
      }
      ts.forEachChild(node, visit);
    };
    visit(statement);
    const names = nodesOf(statement).map(({ name }) => name!.getText());
    return { names, uses, isRoot: statement.getText().startsWith("export") };
  });
}

function withoutTemplateHead(statement: string): string {
  if (!statement.startsWith("template")) return statement;
  let depth = 0;
  for (const { 0: mark, index } of statement.matchAll(/[<>]/g)) {
    depth += mark === "<" ? 1 : -1;
    if (depth === 0) return statement.slice(index + 1).trim();
  }
  return statement;
}

const CPP_NAME =
  /^(?:struct|class|enum class|using|constexpr \w+(?= \w+<)) (\w+)|(\w+)(?:\(|\[|\s=)/;
/** Users find these by their arguments, and not by a name that is exported. */
const BY_ARGUMENT = /^[^{(]*(?:\boperator\W+|\(\w+\))\(/;
const OWN_MACRO = /^#define (NARROWCAST_\w+)(.*)/gm;

/** Overloads and specialisations count as one declaration. Macros other than guards count too. */
export function inHeader(header: string): Declared[] {
  const text = header.replace(/"(?:\\.|[^"\\\n])*"|\/\/.*/g, "");
  const macros = [...text.matchAll(OWN_MACRO)]
    .filter(([, name]) => !text.includes(`#ifndef ${name}\n#define ${name}\n`))
    .map(([, name, body]) => ({ names: [name!], uses: wordsIn(body!), isRoot: false }));

  const declaredIn = (part: string, scope: string): Declared[] =>
    statementsIn(part).flatMap((statement): Declared[] => {
      const [, namespace, body] = /^namespace ([\w:]*) ?\{(.*)\}$/s.exec(statement) ?? [];
      if (body !== undefined) return declaredIn(body, namespace || scope);
      const uses = wordsIn(statement);
      if (/^(std|.*::detail|.*::exports)$/.test(scope) || /^using (::|namespace)/.test(statement))
        return scope === "narrowcast_internal" ? [] : [{ names: [], uses, isRoot: true }];
      const head = withoutTemplateHead(statement).replace(/__(launch_bounds|attribute)__\(/, "");
      if (BY_ARGUMENT.test(head)) return [{ names: [], uses, isRoot: true }];
      return [{ names: [nameIn(head, CPP_NAME)], uses, isRoot: false }];
    });
  // A condition uses a macro, unless it is the one that defines it.
  const conditions = text.slice(text.indexOf("\nnamespace ")).match(/^#(if|elif).*/gm) ?? [];
  // NVRTC has a line of its own that opens the same namespace.
  const code = text.replace(/^( *#.*|.*inline namespace rtc \{)$/gm, "");
  return [
    ...macros,
    { names: [], uses: wordsIn(conditions.join()), isRoot: true },
    ...declaredIn(code, ""),
  ];
}
