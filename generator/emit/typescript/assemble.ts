/** Joins generated TypeScript with just the support code that it uses, and type-checks it. */
import { Node, Project, ts, type Statement } from "ts-morph";

/** As strict as a user's project can be, and with no types of any host. */
const project = new Project({
  useInMemoryFileSystem: true,
  compilerOptions: {
    target: ts.ScriptTarget.ES2020,
    module: ts.ModuleKind.ES2020,
    lib: ["lib.es2020.d.ts"],
    types: [],
    skipLibCheck: true,
    strict: true,
    exactOptionalPropertyTypes: true,
    noImplicitReturns: true,
    noUncheckedIndexedAccess: true,
    noUnusedLocals: true,
    noUnusedParameters: true,
  },
});

function declaredName(statement: Statement): string | undefined {
  if (Node.isVariableStatement(statement)) return statement.getDeclarations()[0]?.getName();
  return Node.hasName(statement) ? statement.getName() : undefined;
}

function identifiersIn(node: ts.Node, found = new Set<string>()): Set<string> {
  if (ts.isIdentifier(node)) found.add(node.text);
  node.forEachChild((child) => void identifiersIn(child, found));
  return found;
}

/** The declarations of `support` that `code` needs, directly or not, in their own order. */
export function usedSupport(code: string, support: string): string {
  const file = project.createSourceFile("support.ts", support);
  const statements = new Map(file.getStatements().map((node) => [declaredName(node), node]));
  const needed = identifiersIn(ts.createSourceFile("code.ts", code, ts.ScriptTarget.ES2020));
  for (const name of needed) {
    const statement = statements.get(name);
    if (statement) identifiersIn(statement.compilerNode, needed);
  }
  const text = [...statements]
    .filter(([name]) => name !== undefined && needed.has(name))
    .map(([, statement]) => statement.getFullText().trim())
    .join("\n\n");
  project.removeSourceFile(file);
  return text;
}

/** An error here is the generator's fault, never the spec's. */
export function checkTypes(path: string, source: string): void {
  const file = project.createSourceFile("checked.ts", source);
  try {
    const program = project.getProgram();
    const errors = [
      ...program.getSyntacticDiagnostics(file),
      ...program.getSemanticDiagnostics(file),
    ];
    if (errors.length > 0) {
      const details = project.formatDiagnosticsWithColorAndContext(errors.slice(0, 3));
      throw new Error(`the generated ${path} does not type-check:\n${details}`);
    }
  } finally {
    project.removeSourceFile(file);
  }
}
