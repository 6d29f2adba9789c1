/** The run-time code that a TypeScript file may need. Each file keeps only what it uses. */
import { randomKeyProgram, randomWordProgram } from "../../algorithms/random.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { render, templateText } from "../templates.ts";

let rendered: string | undefined;

export function sharedSupport(): string {
  return (rendered ??= render("typescript/support", {
    randomKey: printTypeScript(randomKeyProgram()),
    randomWord: printTypeScript(randomWordProgram()),
  }));
}

/** What a support template declares. Constants in capitals can meet no name from a spec. */
export function supportNames(template = "typescript/support"): string[] {
  const declarations = templateText(template).matchAll(
    /^(?:export )?(?:function\*?|let|class|interface|type|const(?= [a-z])) (\w+)/gm,
  );
  return Array.from(declarations, ([, name]) => name!);
}
