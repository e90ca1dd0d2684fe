import { type DeletePolicy, deletePolicies } from "../../model/argocd/hooks.ts";
import { guardOf, hasSyncOption } from "../../model/argocd/options.ts";
import { stringAt } from "../../model/json.ts";
import { NAMESPACE } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { requestDeletion, settle } from "../cluster/controllers.ts";
import type { HealthScript } from "../cluster/health.ts";
import { healthOf, waitsOf } from "../cluster/health.ts";
import type { Wait, WaitCause } from "../cluster/state/wait.ts";
import { applyObject } from "./apply.ts";
import type { Comparer } from "./compare.ts";
import type { SyncContext } from "./context.ts";
import { isAlwaysHealthy, scriptObstacles } from "./health-script.ts";
import { deletionObstacles } from "./obstacles.ts";
import { appendSteps, compareSteps } from "./order.ts";
import { preflight } from "./preflight.ts";
import { tasksOf } from "./tasks.ts";
import type { UnknownHealth } from "./trace.ts";
import { type Comparison, isCertain, type Obstacle, type Task, type TraceStep, waitObstacle } from "./trace.ts";
import type { Waiting } from "./waiting.ts";
import { hangOn } from "./waiting.ts";

export interface SyncOptions {
  prune: boolean;
  /** The resources of a selective sync. */
  only?: ReadonlySet<string>;
}

type Result = "running" | "succeeded" | "pruned" | "failed";

const keyOf = ({ manifest, phase }: Task): string => (phase === "Sync" ? manifest.key : `${phase}:${manifest.key}`);

/** The tasks that run together with the one at `start`. */
function stepAt(tasks: Task[], start: number): Task[] {
  const first = tasks[start];
  let end = start;
  for (let next = first; first && next && compareSteps(next, first) === 0; next = tasks[end]) end++;
  return tasks.slice(start, end);
}

/** One try at a sync: `Sync` in gitops-engine's `pkg/sync/sync_context.go`, called until the operation ends. */
export class Attempt {
  /** The awaited objects whose health a script decides. The walk takes them to become healthy. */
  readonly unknownHealth: UnknownHealth[] = [];
  readonly #context: SyncContext;
  readonly #compare: Comparer;
  readonly #options: SyncOptions;
  readonly #results = new Map<string, Result>();
  readonly #obstacles = new Map<string, Obstacle[]>();
  readonly #done: TraceStep[] = [];
  #tasks: Task[] = [];
  #pending: Task[] = [];
  /** Set if the last refresh found no obstacle. */
  #isClear = false;

  constructor(context: SyncContext, compare: Comparer, options: SyncOptions) {
    this.#context = context;
    this.#compare = compare;
    this.#options = options;
  }

  get obstacles(): Obstacle[] {
    return [...this.#obstacles.values()].flat();
  }

  /** The steps taken, then those still to come. */
  get steps(): TraceStep[] {
    const steps = this.#done.map((step) => ({ ...step, tasks: [...step.tasks] }));
    appendSteps(
      steps,
      this.#pending.filter((task) => !this.#results.has(keyOf(task))),
      false,
    );
    return steps;
  }

  /** Returns whether the sync succeeded. */
  *run(): Waiting<boolean> {
    if (!this.#refresh()) return false;
    const { namespace } = this.#context.application.spec.destination;
    const isMissingNamespace = ({ manifest, prune }: Task): boolean =>
      !prune && manifest.is(NAMESPACE) && manifest.ref.name === namespace && !this.#context.cluster.get(manifest.key);
    yield* this.#runTasks(this.#tasks.filter(isMissingNamespace).slice(0, 1));

    for (;;) {
      settle(this.#context.cluster);
      if (!this.#refresh()) return false;
      const waits = this.#waits();
      if (waits.length) {
        yield waits;
        continue;
      }
      if (this.#having("failed").length) return yield* this.#fail();
      if (yield* this.#runSteps()) break;
    }
    this.#deleteHooks("HookSucceeded");
    settle(this.#context.cluster);
    return true;
  }

  /**
   * Runs the next step, and those after it for as long as a refresh would find the same tasks. That keeps a sync of a
   * thousand waves from costing a thousand comparisons. Returns whether the sync is through.
   */
  *#runSteps(): Waiting<boolean> {
    const { cluster } = this.#context;
    const { removals } = cluster;
    for (let start = 0; ; ) {
      const step = stepAt(this.#pending, start);
      const succeeded = yield* this.#runTasks(step);
      start += step.length;
      // The last step is not awaited, unless it holds a hook.
      if (start === this.#pending.length) return succeeded && !step.some(({ hook }) => hook);
      if (!this.#isPlain(step)) return false;
      settle(cluster);
      if (cluster.removals !== removals || this.#compare(step.map(({ manifest }) => manifest)).errors.length)
        return false;
      if (!step.every((task) => !this.#poll(task).length && this.#results.get(keyOf(task)) === "succeeded"))
        return false;
    }
  }

  /** Whether a step only applied namespaced objects, with no obstacle. The remaining tasks then need no refresh. */
  #isPlain(step: Task[]): boolean {
    return (
      this.#isClear &&
      !hasSyncOption(this.#context.application, "ApplyOutOfSyncOnly=true") &&
      step.every(
        (task) => !task.hook && !task.prune && task.manifest.ref.namespace && !this.#obstacles.has(keyOf(task)),
      )
    );
  }

  /** Argo CD works the tasks out anew before each step, which is why the order of prunes shifts. */
  #refresh(): boolean {
    const comparison = this.#compare();
    this.#tasks = tasksOf(this.#context, comparison, this.#options.only);
    const skipped = this.#unmodified(comparison);
    this.#pending = this.#tasks.filter(
      (task) =>
        task.phase !== "SyncFail" && !this.#results.has(keyOf(task)) && (task.hook || !skipped.has(task.manifest.key)),
    );
    const obstacles = preflight(this.#context, comparison, this.#tasks);
    this.#isClear = obstacles.length === 0;
    if (obstacles.length) this.#obstacles.set("preflight", obstacles);
    return !obstacles.some(isCertain);
  }

  #unmodified({ resources }: Comparison): Set<string> {
    if (!hasSyncOption(this.#context.application, "ApplyOutOfSyncOnly=true")) return new Set();
    return new Set(
      resources.filter(({ difference }) => difference?.modified === false).map(({ manifest }) => manifest.key),
    );
  }

  #having(result: Result): Task[] {
    return this.#tasks.filter((task) => this.#results.get(keyOf(task)) === result);
  }

  #finish(task: Task, result: Result, obstacles: Obstacle[] = []): void {
    this.#results.set(keyOf(task), result);
    if (obstacles.length) this.#obstacles.set(keyOf(task), [...(this.#obstacles.get(keyOf(task)) ?? []), ...obstacles]);
  }

  #poll(task: Task): Wait[] {
    const { cluster, settings } = this.#context;
    const live = cluster.get(task.manifest.key);
    const health = live && healthOf(live, cluster, settings.healthScripts);
    if (health?.status === "Progressing") return health.waits;
    if (live && health?.status === "Unknown") return this.#askScript(task, live.stored, health.script);
    if (!health && !settings.behaviour.failsOnVanished)
      return [{ resource: task.manifest, cause: { type: "vanished" }, likely: false }];
    if (!health) this.#finish(task, "failed", [{ type: "vanished", resource: task.manifest, certainty: "certain" }]);
    else if (health.status === "Degraded") this.#finish(task, "failed", [waitObstacle(health.failure)]);
    else this.#finish(task, "succeeded");
    return [];
  }

  #askScript(task: Task, resource: Manifest, script: HealthScript): Wait[] {
    const obstacles = scriptObstacles(this.#context, resource);
    if (!obstacles.length && !isAlwaysHealthy(this.#context, resource))
      this.unknownHealth.push({ resource: task.manifest, script });
    this.#finish(task, obstacles.some(isCertain) ? "failed" : "succeeded", obstacles);
    return [];
  }

  #waits(): Wait[] {
    const first = this.#tasks[0];
    const last = this.#tasks.at(-1);
    const isMultiStep = first && last && compareSteps(first, last) !== 0;
    const running = this.#having("running").flatMap((task) => (isMultiStep || task.hook ? this.#poll(task) : []));
    return running.length ? running : this.#having("pruned").flatMap((task) => this.#lingering(task));
  }

  #lingering({ manifest }: Task): Wait[] {
    const live = this.#context.cluster.get(manifest.key);
    return live?.terminating ? waitsOf(this.#context.cluster, live) : [];
  }

  *#runTasks(tasks: Task[]): Waiting<boolean> {
    const { application, cluster, settings } = this.#context;
    const guard = ({ manifest }: Task): string | undefined => guardOf("Prune", manifest.annotations, application);
    appendSteps(this.#done, tasks, true);
    for (const task of tasks) this.#results.set(keyOf(task), "running");

    const prunes = tasks.filter(({ prune }) => prune);
    const unconfirmed = prunes.filter((task) => settings.behaviour.confirmsDeletion && guard(task) === "confirm");
    const cause: WaitCause = { type: "confirmation", option: "Prune=confirm" };
    yield* hangOn(unconfirmed.map(({ manifest }) => ({ resource: manifest, cause, likely: false })));
    let succeeded = true;
    for (const task of prunes) {
      const live = this.#options.prune && guard(task) !== "false" ? cluster.get(task.manifest.key) : undefined;
      const obstacles = live ? deletionObstacles(cluster, live.stored) : [];
      const isRefused = obstacles.some(isCertain);
      if (live && !isRefused) requestDeletion(cluster, live);
      this.#finish(task, isRefused ? "failed" : live ? "pruned" : "succeeded", obstacles);
      succeeded &&= !isRefused;
    }
    // A refused prune ends the step before its applies.
    if (!succeeded) {
      for (const task of tasks.filter(({ prune }) => !prune)) this.#results.delete(keyOf(task));
      return false;
    }

    for (const task of this.#deleteHooks("BeforeHookCreation", tasks)) {
      settle(cluster);
      while (this.#lingering(task).length) {
        yield this.#lingering(task);
        settle(cluster);
      }
    }
    for (const task of tasks.filter(({ prune }) => !prune)) {
      const obstacles = applyObject(this.#context, task.manifest, task.hook);
      const waits = obstacles.flatMap((obstacle) =>
        obstacle.type === "wait" && obstacle.wait.cause.type === "deletion" ? [obstacle.wait] : [],
      );
      yield* hangOn(waits);
      this.#finish(task, obstacles.some(isCertain) ? "failed" : "running", obstacles);
      succeeded &&= !obstacles.some(isCertain);
    }
    return succeeded;
  }

  /** A hook with `generateName` is a new object each time, so its last run never stands in its way. */
  #deleteHooks(policy: DeletePolicy, among: Task[] = this.#tasks): Task[] {
    const isGenerated = ({ manifest }: Task): boolean =>
      policy === "BeforeHookCreation" && !stringAt(manifest.object, "metadata", "name");
    const hooks = among.filter(
      (task) => task.hook && (deletePolicies(task.manifest.annotations).includes(policy) || isGenerated(task)),
    );
    for (const { manifest } of hooks) {
      const live = this.#context.cluster.get(manifest.key);
      if (live) requestDeletion(this.#context.cluster, live);
    }
    return hooks;
  }

  /** SyncFail hooks start together, whatever their waves. */
  *#fail(): Waiting<false> {
    this.#deleteHooks("HookFailed");
    const hooks = this.#tasks.filter(({ phase }) => phase === "SyncFail").map((task) => ({ ...task, wave: 0 }));
    yield* this.#runTasks(hooks);
    for (;;) {
      settle(this.#context.cluster);
      const waits = hooks.flatMap((task) => (this.#results.get(keyOf(task)) === "running" ? this.#poll(task) : []));
      if (!waits.length) return false;
      yield waits;
    }
  }
}
