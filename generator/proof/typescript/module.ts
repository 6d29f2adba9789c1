/** A TypeScript file, parsed, with what its top-level names stand for. */
import { runInNewContext } from "node:vm";
import { Project, ts } from "ts-morph";
import { Unmodelled } from "../subject.ts";

const { SyntaxKind } = ts;
const QUOTED_LENGTH = 60;

/** Calls that only make or seal a value, and so may run as the file loads. */
const HARMLESS_CALLEES = /^(Object\.freeze|Symbol|(Weak)?(Map|Set)|\w+Array|ArrayBuffer|DataView)$/;

export class Module {
  readonly #path: string;
  readonly #file: ts.SourceFile;
  readonly #declarations = new Map<string, ts.Node[]>();
  readonly #writes = new Map<string, ts.Node[]>();
  #exports: Record<string, unknown> | undefined;

  /** @throws {Unmodelled} if the file does not parse, or does anything as it loads. */
  constructor(path: string, text: string) {
    const project = new Project({ useInMemoryFileSystem: true, compilerOptions: { noLib: true } });
    const file = project.createSourceFile("module.ts", text);
    [this.#path, this.#file] = [path, file.compilerNode];
    for (const error of project.getProgram().getSyntacticDiagnostics(file)) {
      const message = ts.flattenDiagnosticMessageText(error.compilerObject.messageText, " ");
      throw new Unmodelled(`${path}:${error.getLineNumber()}: syntax error: ${message}`);
    }
    for (const statement of this.#file.statements) this.#declare(statement);
    this.#findWrites(this.#file);
  }

  where(node: ts.Node): string {
    return `${this.#path}:${this.#file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
  }

  quote(node: ts.Node): string {
    const text = node.getText().replace(/\s+/g, " ");
    return `\`${text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}...` : text}\``;
  }

  refuse(node: ts.Node, reason?: string): never {
    const because = reason ? `: ${reason}` : "";
    throw new Unmodelled(`${this.where(node)}: cannot model ${this.quote(node)}${because}`);
  }

  /** Nothing, for a built-in. No code may write to the name, unless it lies within `owner`. */
  declarationOf(name: string, owner?: ts.Node): ts.Node | undefined {
    const [declaration, again] = this.#declarations.get(name) ?? [];
    if (again) this.refuse(again, `${name} is declared twice`);
    for (const write of this.#writes.get(name) ?? []) {
      if (!ts.findAncestor(write, (node) => node === owner))
        this.refuse(write, `it changes ${name}`);
    }
    return declaration;
  }

  exportedFunction(name: string): ts.FunctionDeclaration {
    const declaration = this.declarationOf(name);
    if (!declaration) throw new Unmodelled(`${this.#path} has no function ${name}`);
    const isExported =
      ts.isFunctionDeclaration(declaration) &&
      ts.getCombinedModifierFlags(declaration) === ts.ModifierFlags.Export;
    return isExported
      ? declaration
      : this.refuse(declaration, "it is not a plain exported function");
  }

  /** Runs the file itself. Gives nothing if the function throws. */
  call(name: string, ...args: (number | bigint)[]): unknown {
    const callee = this.load()[name] as (...args: unknown[]) => unknown;
    try {
      return callee(...args);
    } catch {
      return undefined;
    }
  }

  /** @throws {Unmodelled} if the file fails as it loads, so that none of its functions can run. */
  load(): Record<string, unknown> {
    if (this.#exports) return this.#exports;
    const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
    const { outputText } = ts.transpileModule(this.#file.text, { compilerOptions });
    const exports = {};
    try {
      runInNewContext(outputText, { exports });
    } catch (error) {
      throw new Unmodelled(`${this.#path} does not load: ${String(error)}`);
    }
    return (this.#exports = exports);
  }

  #declare(statement: ts.Statement): void {
    if (ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement)) return;
    const modifiers = ts.canHaveModifiers(statement) ? ts.getModifiers(statement) : undefined;
    if (modifiers?.some(({ kind }) => kind === SyntaxKind.DeclareKeyword)) {
      // This only gives a type to the engine's own, for projects whose library lacks it.
      if (declaresOnly(statement, "BigInt")) return;
      this.refuse(statement, "what is only declared does not exist when the file runs");
    }
    // An overload's signature is a type. Only its implementation runs.
    if (ts.isFunctionDeclaration(statement) && !statement.body) return;
    if (ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)) {
      if (statement.name) append(this.#declarations, statement.name.text, statement);
    } else if (ts.isVariableStatement(statement)) {
      for (const declaration of statement.declarationList.declarations) {
        for (const name of namesIn(declaration.name)) append(this.#declarations, name, declaration);
      }
    } else {
      this.refuse(statement, "only declarations may stand at the top level");
    }
    this.#refuseEffects(statement);
  }

  #refuseEffects(node: ts.Node): void {
    const runsLater =
      ts.isFunctionLike(node) ||
      (ts.isPropertyDeclaration(node) &&
        !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static));
    if (runsLater) return;
    const hasEffect =
      ts.isCallExpression(node) || ts.isNewExpression(node)
        ? !HARMLESS_CALLEES.test(node.expression.getText())
        : ts.isCallLikeExpression(node) || ts.isClassStaticBlockDeclaration(node) || targetOf(node);
    if (hasEffect) this.refuse(node, "it runs as the file loads");
    ts.forEachChild(node, (child) => this.#refuseEffects(child));
  }

  #findWrites(node: ts.Node): void {
    const target = targetOf(node);
    if (target) for (const name of namesIn(target)) append(this.#writes, name, node);
    ts.forEachChild(node, (child) => this.#findWrites(child));
  }
}

function declaresOnly(statement: ts.Statement, name: string): boolean {
  return (
    ts.isVariableStatement(statement) &&
    statement.declarationList.declarations.every((each) => each.name.getText() === name)
  );
}

function append(lists: Map<string, ts.Node[]>, name: string, node: ts.Node): void {
  if (!lists.has(name)) lists.set(name, []);
  lists.get(name)!.push(node);
}

/** What a node assigns to or deletes, if anything. */
function targetOf(node: ts.Node): ts.Node | undefined {
  if (ts.isBinaryExpression(node)) {
    const { kind } = node.operatorToken;
    const assigns = kind >= SyntaxKind.FirstAssignment && kind <= SyntaxKind.LastAssignment;
    return assigns ? node.left : undefined;
  }
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) {
    const steps = [SyntaxKind.PlusPlusToken, SyntaxKind.MinusMinusToken].includes(node.operator);
    return steps ? node.operand : undefined;
  }
  if (ts.isForInStatement(node) || ts.isForOfStatement(node)) {
    return ts.isVariableDeclarationList(node.initializer) ? undefined : node.initializer;
  }
  return ts.isDeleteExpression(node) ? node.expression : undefined;
}

/** The names that a target or a pattern binds or reaches into: `a` for `a.b[c]`. */
function namesIn(node: ts.Node): string[] {
  if (ts.isIdentifier(node)) return [node.text];
  if (ts.isCallExpression(node) || ts.isTypeNode(node)) return [];
  if (ts.isElementAccessExpression(node)) return namesIn(node.expression);
  if (ts.isPropertyAccessExpression(node)) {
    return node.expression.getText() === "globalThis" ? [node.name.text] : namesIn(node.expression);
  }
  const names: string[] = [];
  ts.forEachChild(node, (child) => void names.push(...namesIn(child)));
  return names;
}
