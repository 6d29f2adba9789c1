/** Type-checks generated TypeScript. */
import { Project, ts } from "ts-morph";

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
