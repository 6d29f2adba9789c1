/** Asks Z3 whether a formula can be true. Each instance of Z3 solves on a thread of its own. */
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { init, Z3_context, Z3_solver } from "z3-solver";
import type { ProofCache } from "./cache.ts";
import { script } from "./smt.ts";
import type { Bool } from "./terms.ts";

export type Answer =
  | { readonly kind: "never"; readonly wasCached: boolean }
  | { readonly kind: "example"; readonly values: ReadonlyMap<string, bigint> }
  | { readonly kind: "unknown"; readonly reason: string };

export interface SolverOptions {
  /** Processor time for one formula. Time spent waiting for a core does not count. */
  readonly timeoutSeconds: number;
  readonly cache?: ProofCache | undefined;
}

type Instance = Awaited<ReturnType<typeof init>>;

/** Straight to SAT; `aig` merges the gates that two circuits share. */
const TACTICS = ["simplify", "fpa2bv", "simplify", "bit-blast", "aig", "sat"];
const SETTINGS = {
  // Gives the bits of a NaN sum some fixed value, which leaves nothing that is not a bit vector.
  "rewriter.hi_fp_unspecified": "true",
  // In MB. Z3 then gives up before WebAssembly's 2 GB end the process.
  memory_max_size: "1500",
};
const [UNSATISFIABLE, SATISFIABLE] = [-1, 1];
const TICK_MS = 50;
const THREAD_EXIT_MS = 5000;

/** Starts an instance for each question that is asked while the others are busy. */
export class Solver {
  readonly #options: SolverOptions;
  readonly #instances: Instance[] = [];
  readonly #idle: Instance[] = [];
  /** Instruction sets often share a program, which is then solved once. */
  readonly #asked = new Map<string, Promise<Answer>>();
  #busy = 0;

  constructor(options: SolverOptions) {
    this.#options = options;
  }

  /** An example lacks the variables that do not matter. */
  async find(formula: Bool): Promise<Answer> {
    if (formula.value === false) return { kind: "never", wasCached: false };
    const text = script(formula.term);
    const key = createHash("sha256").update(text).digest("hex");
    if (!this.#asked.has(key)) this.#asked.set(key, this.#answer(text));
    return this.#asked.get(key)!;
  }

  async #answer(text: string): Promise<Answer> {
    const { cache } = this.#options;
    if (cache?.has(text)) return { kind: "never", wasCached: true };

    const instance = this.#idle.pop() ?? (await this.#start());
    const answer = await this.#solve(instance, text);
    // One that was stopped, or ran out of memory, is not trusted again.
    if (answer.kind !== "unknown") this.#idle.push(instance);
    else await this.#stop(instance);
    if (answer.kind === "never") cache?.add(text);
    return answer;
  }

  async close(): Promise<void> {
    this.#idle.length = 0;
    for (const instance of [...this.#instances]) await this.#stop(instance);
  }

  async #start(): Promise<Instance> {
    const instance = await (await import("z3-solver")).init();
    for (const setting of Object.entries(SETTINGS)) instance.Z3.global_param_set(...setting);
    this.#instances.push(instance);
    return instance;
  }

  async #stop(instance: Instance): Promise<void> {
    this.#instances.splice(this.#instances.indexOf(instance), 1);
    // A thread answers just before it ends, and complains on stderr if it is ended first.
    const threads = instance.em.PThread;
    const deadline = Date.now() + THREAD_EXIT_MS;
    while (threads.runningWorkers.length > 0 && Date.now() < deadline) await sleep(1);
    threads.terminateAllThreads();
  }

  async #solve({ Z3 }: Instance, text: string): Promise<Answer> {
    const config = Z3.mk_config();
    const context = Z3.mk_context(config);
    Z3.del_config(config);
    const solver = solverFor(Z3, context, text);

    const { timeoutSeconds } = this.#options;
    let isLate = false;
    const stopClock = this.#clock((seconds) => {
      isLate = seconds > timeoutSeconds;
      if (isLate) Z3.interrupt(context);
    });
    let verdict: number;
    try {
      verdict = await Z3.solver_check(context, solver);
    } catch (error) {
      return { kind: "unknown", reason: `the solver gave up: ${String(error)}` };
    } finally {
      stopClock();
    }

    let answer: Answer;
    if (verdict === UNSATISFIABLE) {
      answer = { kind: "never", wasCached: false };
    } else if (isLate) {
      answer = { kind: "unknown", reason: `timed out after ${timeoutSeconds} s of processor time` };
    } else if (verdict === SATISFIABLE) {
      answer = { kind: "example", values: valuesOf(Z3, context, solver) };
    } else {
      const reason = Z3.solver_get_reason_unknown(context, solver);
      answer = { kind: "unknown", reason: `the solver gave up: ${reason}` };
    }
    Z3.del_context(context);
    return answer;
  }

  /** Node reports only the whole process's time, so that is split among the busy threads. */
  #clock(onTick: (seconds: number) => void): () => void {
    let [seconds, last] = [0, processorSeconds()];
    this.#busy++;
    const timer = setInterval(() => {
      const now = processorSeconds();
      seconds += (now - last) / this.#busy;
      last = now;
      onTick(seconds);
    }, TICK_MS);
    return () => {
      this.#busy--;
      clearInterval(timer);
    };
  }
}

function processorSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function solverFor(Z3: Instance["Z3"], context: Z3_context, text: string): Z3_solver {
  const held = (tactic: ReturnType<typeof Z3.mk_tactic>): typeof tactic => {
    Z3.tactic_inc_ref(context, tactic);
    return tactic;
  };
  const tactic = TACTICS.map((name) => held(Z3.mk_tactic(context, name))).reduce((first, next) =>
    held(Z3.tactic_and_then(context, first, next)),
  );
  const solver = Z3.mk_solver_from_tactic(context, tactic);
  Z3.solver_inc_ref(context, solver);
  Z3.solver_from_string(context, solver, text);
  // Z3 would go on to judge whatever part it had read.
  const error = Z3.get_error_code(context);
  if (error) throw new Error(`Z3 refused a formula: ${Z3.get_error_msg(context, error)}`);
  return solver;
}

function valuesOf(Z3: Instance["Z3"], context: Z3_context, solver: Z3_solver): Map<string, bigint> {
  const text = Z3.model_to_string(context, Z3.solver_get_model(context, solver));
  const found = text.matchAll(/^(\w+) -> #([xb][\da-f]+)$/gm);
  return new Map([...found].map(([, name, digits]) => [name!, BigInt(`0${digits}`)]));
}
