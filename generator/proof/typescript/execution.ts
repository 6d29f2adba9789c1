/**
 * Runs functions on symbolic arguments. Both sides of every branch are run, each under the condition
 * that it is reached. Whatever is not modelled here is refused, even where it cannot be reached.
 */
import { ts } from "ts-morph";
import type { Condition } from "../subject.ts";
import { FALSE, int, TRUE, type Bool } from "../terms.ts";
import type { Module } from "./module.ts";
import { binary, builtIn, choose, SHIFTS, toBoolean, unary, type Primitive } from "./operators.ts";
import { SCRATCH_FUNCTION, scratchWords, type Word } from "./scratch.ts";
import { TABLE_FUNCTION, tableRead } from "./tables.ts";

export type Value = Primitive | { readonly type: "undefined" | "views" | "words" };

interface Variable {
  /** Absent until its declaration has run. */
  value?: Value;
  readonly isConstant: boolean;
}

interface Frame {
  /** Innermost first. */
  readonly scopes: Map<string, Variable>[];
  returned?: Value;
}

const UNDEFINED: Value = { type: "undefined" };
/** A longer one might not be allocated. */
const LONGEST_TABLE = 2 ** 16;
const EXACT_BITS = 53;
const EXACT_LIMIT = 1n << BigInt(EXACT_BITS);

export class Execution {
  readonly conditions: Condition[] = [];
  readonly #module: Module;
  readonly #callers = new Set<ts.Node>();
  #frame: Frame = { scopes: [] };
  #isReached = TRUE;
  #words: Word[] | undefined;
  /** A table is filled for all indices, and on one call only, so its function may have no effects. */
  #isFillingTable = false;

  constructor(module: Module) {
    this.#module = module;
  }

  call(callee: ts.FunctionDeclaration | ts.ArrowFunction, args: readonly Value[]): Value {
    const { body, parameters, asteriskToken } = callee;
    const isAsync = ts.getCombinedModifierFlags(callee) & ts.ModifierFlags.Async;
    if (!body || !ts.isBlock(body) || asteriskToken || isAsync) return this.#module.refuse(callee);
    if (this.#callers.has(callee)) this.#module.refuse(callee, "it calls itself");
    const scope = new Map<string, Variable>();
    for (const [index, parameter] of parameters.entries()) {
      const { name, initializer, dotDotDotToken } = parameter;
      if (!ts.isIdentifier(name) || name.text === "this" || initializer || dotDotDotToken) {
        return this.#module.refuse(parameter);
      }
      scope.set(name.text, { value: args[index] ?? UNDEFINED, isConstant: false });
    }

    const [outer, isCalled] = [this.#frame, this.#isReached];
    this.#frame = { scopes: [scope] };
    this.#callers.add(callee);
    this.#run(body);
    const { returned = UNDEFINED } = this.#frame;
    if (returned !== UNDEFINED) {
      this.#require(FALSE, callee.name ?? callee, () => "ends without returning a value");
    }
    this.#callers.delete(callee);
    [this.#frame, this.#isReached] = [outer, isCalled];
    return returned;
  }

  #run(node: ts.Statement): void {
    if (ts.isBlock(node)) {
      this.#frame.scopes.unshift(variablesOf(node));
      for (const statement of node.statements) this.#run(statement);
      this.#frame.scopes.shift();
    } else if (ts.isVariableStatement(node) && isLexical(node) && ts.isBlock(node.parent)) {
      for (const declaration of node.declarationList.declarations) this.#declare(declaration);
    } else if (ts.isIfStatement(node)) {
      const test = toBoolean(this.#primitive(node.expression));
      const [first, second] = [node.thenStatement, node.elseStatement].map((branch, index) =>
        this.#assuming(index === 0 ? test : test.not(), () => {
          if (branch) this.#run(branch);
          return this.#isReached;
        }),
      );
      this.#isReached = first!.or(second!);
    } else if (ts.isReturnStatement(node)) {
      const value = node.expression ? this.#evaluate(node.expression) : UNDEFINED;
      this.#frame.returned = this.#update(node, this.#frame.returned ?? value, value);
      this.#isReached = FALSE;
    } else if (ts.isThrowStatement(node) && !this.#isFillingTable) {
      this.#require(FALSE, node, () => "is reached");
      this.#isReached = FALSE;
    } else if (ts.isExpressionStatement(node)) {
      this.#perform(node.expression);
    } else if (!ts.isEmptyStatement(node)) {
      this.#module.refuse(node);
    }
  }

  #declare(node: ts.VariableDeclaration): void {
    const value = this.#evaluate(node.initializer ?? this.#module.refuse(node, "it has no value"));
    const takesWords = value.type === "views" && /^{\s*words,?\s*}$/.test(node.name.getText());
    if (!takesWords && !ts.isIdentifier(node.name)) return this.#module.refuse(node);
    const name = takesWords ? "words" : node.name.getText();
    const [scope, ...outer] = this.#frame.scopes;
    const variable = scope!.get(name)!;
    const isParameter = outer.length === 1 && outer[0]!.has(name);
    if (variable.value || isParameter) this.#module.refuse(node, `${name} is declared twice`);
    variable.value = takesWords ? { type: "words" } : value;
  }

  /** Assignments are modelled only as whole statements. */
  #perform(node: ts.Expression): void {
    if (!ts.isBinaryExpression(node)) return void this.#evaluate(node);
    const operator = /^([-+*&|^]|<<|>>>?|)=$/.exec(node.operatorToken.getText())?.[1];
    if (operator === undefined) return void this.#evaluate(node);
    const assigned = (): Primitive =>
      operator ? this.#operate(node, operator) : this.#primitive(node.right);

    if (ts.isElementAccessExpression(node.left)) {
      const [word, value] = [this.#word(node.left), assigned()];
      if (value.type !== "number") return this.#module.refuse(node);
      word.value = this.#isReached.select(value.value.unsigned(32), word.value);
      word.isWritten = word.isWritten.or(this.#isReached);
    } else {
      const variable = ts.isIdentifier(node.left) ? this.#variable(node.left.text) : undefined;
      if (!variable?.value || variable.isConstant) return this.#module.refuse(node);
      variable.value = this.#update(node, variable.value, assigned());
    }
  }

  #evaluate(node: ts.Expression): Value {
    const isErased = ts.isNonNullExpression(node) || ts.isAsExpression(node);
    if (isErased || ts.isParenthesizedExpression(node)) return this.#evaluate(node.expression);
    if (ts.isIdentifier(node)) return this.#read(node);
    if (ts.isCallExpression(node)) return this.#invoke(node);
    if (ts.isBinaryExpression(node)) return this.#operate(node, node.operatorToken.getText());
    if (ts.isPrefixUnaryExpression(node)) {
      return this.#exact(
        node,
        unary(ts.tokenToString(node.operator)!, this.#primitive(node.operand)),
      );
    }
    if (ts.isConditionalExpression(node)) {
      const test = toBoolean(this.#primitive(node.condition));
      const ifTrue = this.#assuming(test, () => this.#primitive(node.whenTrue));
      const ifFalse = this.#assuming(test.not(), () => this.#primitive(node.whenFalse));
      return this.#exact(node, choose(test, ifTrue, ifFalse));
    }
    if (ts.isElementAccessExpression(node)) {
      const { value, isWritten } = this.#word(node);
      this.#require(isWritten, node, () => "is read before it is written");
      return { type: "number", value };
    }
    if (ts.isVoidExpression(node)) {
      this.#evaluate(node.expression);
      return UNDEFINED;
    }
    return this.#exact(node, literal(node));
  }

  #primitive(node: ts.Expression): Primitive {
    const value = this.#evaluate(node);
    return "value" in value ? value : this.#module.refuse(node, "it is not a number or a boolean");
  }

  #variable(name: string): Variable | undefined {
    return this.#frame.scopes.find((scope) => scope.has(name))?.get(name);
  }

  #read(node: ts.Identifier): Value {
    const variable = this.#variable(node.text);
    if (variable) return variable.value ?? this.#module.refuse(node, "it has no value yet");
    const outer = this.#module.declarationOf(node.text);
    const given = outer && ts.isVariableDeclaration(outer) && outer.initializer;
    const value = given && ts.isIdentifier(outer.name) ? literal(given) : undefined;
    return value ?? this.#module.refuse(node, "it is neither a local nor a literal constant");
  }

  #word(node: ts.ElementAccessExpression): Word {
    const isWords = this.#evaluate(node.expression).type === "words";
    const index = this.#primitive(node.argumentExpression);
    const at = isWords && index.type === "number" ? index.value.value : undefined;
    return this.#words?.[Number(at)] ?? this.#module.refuse(node, "it is not a fixed scratch word");
  }

  #operate(node: ts.BinaryExpression, operator: string): Primitive {
    const left = this.#primitive(node.left);
    if (operator === "&&" || operator === "||") {
      const goesOn = operator === "&&" ? toBoolean(left) : toBoolean(left).not();
      const right = this.#assuming(goesOn, () => this.#primitive(node.right));
      return this.#exact(node, choose(goesOn, right, left));
    }
    const right = this.#primitive(node.right);
    if (SHIFTS.includes(operator) && right.type === "number") {
      this.#require(right.value.isWithin(0, 31), node, () => `shifts by ${right.value.value}`);
    }
    return this.#exact(node, binary(operator, left, right));
  }

  #invoke(node: ts.CallExpression): Value {
    const name = node.expression.getText().replace(/\s/g, "");
    const root = /^([\w$]+)(\.\w+)?$/.exec(name)?.[1];
    if (root === undefined || this.#variable(root)) return this.#module.refuse(node);
    const callee = this.#module.declarationOf(root);
    if (!callee) {
      const args = node.arguments.map((argument) => this.#primitive(argument));
      return this.#exact(node, builtIn(name, args));
    }
    const keepsState = name === TABLE_FUNCTION || name === SCRATCH_FUNCTION;
    if (name !== root || (keepsState && this.#isFillingTable)) return this.#module.refuse(node);
    if (name === TABLE_FUNCTION) return this.#lookUp(node);
    const args = node.arguments.map((argument) => this.#evaluate(argument));
    if (name !== SCRATCH_FUNCTION)
      return this.call(functionOf(callee) ?? this.#module.refuse(node), args);
    this.#words ??= scratchWords(this.#module, callee);
    return { type: "views" };
  }

  #lookUp(node: ts.CallExpression): Primitive {
    const read = tableRead(this.#module, node, (name) => Boolean(this.#variable(name)));
    const [size, index] = [this.#primitive(read.length), this.#primitive(read.index)];
    const length = size.type === "number" ? size.value.value : undefined;
    if (!length || length < 0 || length > LONGEST_TABLE || index.type !== "number")
      return this.#module.refuse(node, "it needs a fixed length and a number for an index");
    this.#require(index.value.isWithin(0, length - 1n), node, () => "reads outside its table");
    this.#isFillingTable = true;
    const entry = this.call(read.entryOf, [index]);
    this.#isFillingTable = false;
    if (entry.type !== "number") return this.#module.refuse(node, "its entries are not numbers");
    return { type: "number", value: entry.value.signed(32) };
  }

  /** A number is modelled as an integer, which it is only while no operation rounds. */
  #exact(node: ts.Node, result: Primitive | undefined): Primitive {
    if (result?.type !== "number") return result ?? this.#module.refuse(node);
    const isExact = result.value.isWithin(-EXACT_LIMIT, EXACT_LIMIT);
    this.#require(isExact, node, () => `is ${result.value.value}, where numbers are not exact`);
    return { type: "number", value: result.value.signed(EXACT_BITS + 2) };
  }

  /** The new value where this point is reached, and the old one elsewhere. */
  #update(node: ts.Node, old: Value, value: Value): Value {
    if (old === value) return value;
    const either = "value" in old && "value" in value && choose(this.#isReached, value, old);
    return either || this.#module.refuse(node, "the type of the value varies");
  }

  #assuming<Result>(test: Bool, run: () => Result): Result {
    const outer = this.#isReached;
    this.#isReached = outer.and(test);
    const result = run();
    this.#isReached = outer;
    return result;
  }

  #require(holds: Bool, node: ts.Node, fault: () => string): void {
    this.conditions.push({
      holds: this.#isReached.implies(holds),
      fault: () => `${this.#module.where(node)}: ${this.#module.quote(node)} ${fault()}`,
    });
  }
}

function functionOf(declaration: ts.Node): ts.FunctionDeclaration | ts.ArrowFunction | undefined {
  if (ts.isFunctionDeclaration(declaration)) return declaration;
  const isNamed = ts.isVariableDeclaration(declaration) && ts.isIdentifier(declaration.name);
  const value = isNamed ? declaration.initializer : undefined;
  return value && ts.isArrowFunction(value) ? value : undefined;
}

function isLexical({ declarationList, modifiers }: ts.VariableStatement): boolean {
  return !modifiers && ["const", "let"].includes(declarationList.getFirstToken()!.getText());
}

/** A block's variables hide outer ones from its very start. */
function variablesOf(block: ts.Block): Map<string, Variable> {
  const declarations = block.statements
    .filter(ts.isVariableStatement)
    .flatMap((statement) => statement.declarationList.declarations);
  return new Map(
    declarations.flatMap(({ name, parent }) => {
      const names = ts.isIdentifier(name) ? [name] : name.elements;
      const isConstant = (parent.flags & ts.NodeFlags.Const) !== 0;
      return names.map((each) => [each.getText(), { isConstant }] as const);
    }),
  );
}

function literal(node: ts.Node): Primitive | undefined {
  if (node.kind === ts.SyntaxKind.TrueKeyword) return { type: "boolean", value: TRUE };
  if (node.kind === ts.SyntaxKind.FalseKeyword) return { type: "boolean", value: FALSE };
  if (ts.isBigIntLiteral(node))
    return { type: "bigint", value: int(BigInt(node.text.slice(0, -1))) };
  const isInteger = ts.isNumericLiteral(node) && Number.isSafeInteger(Number(node.text));
  return isInteger ? { type: "number", value: int(Number(node.text)) } : undefined;
}
