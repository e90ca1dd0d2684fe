import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput, Side } from "../../model/inputs/inputs.ts";
import { compareText } from "../../model/json.ts";
import { getOrCreate } from "../../util/group.ts";
import { once } from "../../util/memo.ts";
import type { Trace } from "../argocd/trace.ts";
import { hasShortTtl, markReady, settle } from "../cluster/controllers.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import type { RenderCatalog } from "./catalog.ts";
import { Controller } from "./controller.ts";
import { advanceRollingSyncs } from "./rolling-sync.ts";
import { SpecPropagation } from "./spec-propagation.ts";
import { cloneWorld, type DeployedApplication, type World } from "./world.ts";

export interface Simulation {
  before: World;
  after: World;
  traces: Map<string, Trace>;
  /** For each Application, the objects that it was the last to write or delete, by cluster. */
  touched: Map<string, { cluster: string; key: string }[]>;
}

/** Applications see a commit in no fixed order. As a rule, children see it before their parents have synced. */
export type Order = "children-first" | "parents-first";

function depthOf(catalog: RenderCatalog, input: ApplicationInput): number {
  const seen = new Set<ApplicationInput>();
  for (let next: ApplicationInput | undefined = input; next && !seen.has(next); ) {
    seen.add(next);
    next = catalog.application(
      applicationId({ instance: input.instance, name: (next.head ?? next.base)?.parent ?? "" }),
    );
  }
  return seen.size;
}

function losesObjects(catalog: RenderCatalog, { input, rendered }: DeployedApplication, side: Side): boolean {
  if (input.selection !== "affected") return false;
  const kept = new Set(catalog.targetsOf(input, input[side], side).targets.map(({ key }) => key));
  return rendered.some(({ key }) => !kept.has(key));
}

/** Runs every Application's controller until nothing more can happen. */
class Scheduler {
  readonly actors = new Map<ClusterState, Map<string, string>>();
  readonly #controllers: Map<string, Controller>;
  readonly #depths: Map<Controller, number>;
  readonly #propagation: SpecPropagation;

  readonly #catalog: RenderCatalog;
  readonly #order: Order;

  constructor(catalog: RenderCatalog, depths: Map<Controller, number>, propagation: SpecPropagation, order: Order) {
    this.#catalog = catalog;
    this.#order = order;
    this.#depths = depths;
    this.#propagation = propagation;
    this.#controllers = new Map(
      [...depths.keys()].map((controller) => [applicationId(controller.deployed.input), controller]),
    );
  }

  run(): void {
    // Each of these is tried only when those before it can do nothing more.
    let hasMoved = true;
    while (hasMoved)
      hasMoved =
        this.#pass() ||
        advanceRollingSyncs([...this.#controllers.values()]) ||
        this.#syncByHand() ||
        this.#waiveLikelyWaits() ||
        this.#passDeadlines();
    for (const { running, deployed } of this.#controllers.values()) {
      running?.operation.waits.push(...running.waits);
      deployed.stuck = running !== undefined;
    }
  }

  #pass(): boolean {
    let hasMoved = false;
    const all = [...this.#controllers.values()];
    // A deletion needs no render, so it is usually done before a successor can adopt anything.
    const deleted = all.filter(({ deletionRequested }) => deletionRequested);
    const others = all.filter(({ deletionRequested }) => !deletionRequested);
    for (const controller of this.#order === "children-first" ? [...deleted, ...others] : [...others, ...deleted]) {
      if (!controller.needsRefresh && !controller.running) continue;
      hasMoved = controller.step() || hasMoved;
      if (controller.cluster) hasMoved = this.#publish(controller.cluster, controller) || hasMoved;
    }
    return hasMoved;
  }

  /** Tells the other Applications what `actor` has done. */
  #publish(cluster: ClusterState, actor: Controller): boolean {
    settle(cluster);
    const events = cluster.takeEvents();
    const actors = this.actors.get(cluster) ?? new Map<string, string>();
    this.actors.set(cluster, actors);
    for (const event of events) {
      const { before, after } = event;
      const isWrite =
        before?.written !== after?.written || before?.uid !== after?.uid || before?.terminating !== after?.terminating;
      const key = (after ?? before)?.stored.key;
      if (!isWrite || !key) continue;
      if (after || !before?.terminating) actors.set(key, applicationId(actor.deployed.input));
      const owner = this.#controllers.get(before?.stored.tracking?.application ?? "");
      if (owner && owner !== actor) {
        owner.needsRefresh = true;
        owner.deployed.mayBeOutOfSync = true;
      }
      this.#propagation.observe(event, actor);
    }
    return events.length > 0;
  }

  /** People sync the manual Applications once automation has done what it can, parents first. */
  #syncByHand(): boolean {
    const waiting = [...this.#controllers.values()].filter(({ syncByHand }) => syncByHand);
    if (!waiting.length) return false;
    const circleOf = ({ deployed }: Controller): string => this.#catalog.circles().nameOf(deployed.input);
    const withPeople = once(() => new Set(waiting.map(circleOf)));
    for (const controller of this.#controllers.values()) {
      const { running } = controller;
      if (running?.operation.trigger === "automatic" && withPeople().has(circleOf(controller)))
        running.operation.waitedForPerson = running.waits;
    }
    const top = waiting.reduce(
      (least, controller) => Math.min(least, this.#depths.get(controller) ?? 0),
      Number.POSITIVE_INFINITY,
    );
    for (const controller of waiting.filter((one) => this.#depths.get(one) === top)) {
      controller.syncByHand?.();
      controller.syncByHand = undefined;
    }
    return true;
  }

  /** A wait that is only likely is noted, and the walk goes on to see what else there is. */
  #waiveLikelyWaits(): boolean {
    let hasWaived = false;
    for (const { running } of this.#controllers.values()) {
      for (const key of new Set(running?.waits.map(({ resource }) => resource.key))) {
        const waits = running?.waits.filter(({ resource }) => resource.key === key) ?? [];
        const live = running?.cluster.get(key);
        if (!running || !live || !waits.every(({ likely }) => likely)) continue;
        running.operation.waits.push(...waits);
        running.operation.waitedForPerson = [];
        markReady(running.cluster, live);
        hasWaived = true;
      }
    }
    return hasWaived;
  }

  #passDeadlines(): boolean {
    let hasPassed = false;
    for (const { running } of this.#controllers.values()) {
      // An operation ends only when all its waits do, so one wait without a deadline makes it hang.
      const certain = running?.waits.filter(({ likely }) => !likely) ?? [];
      if (!running || !certain.every(({ deadline }) => deadline !== undefined)) continue;
      for (const failure of certain) {
        const live = running.cluster.get(failure.resource.key);
        if (live?.status !== "pending") continue;
        running.cluster.put({ ...live, status: "failed", failure });
        running.operation.waitedForPerson = [];
        hasPassed = true;
      }
    }
    return hasPassed;
  }
}

/** What happens when the target branch gets the files of `side`. `before` is left as it is. */
export function simulate(
  catalog: RenderCatalog,
  before: World,
  side: Side,
  order: Order = "children-first",
): Simulation {
  const world = cloneWorld(before);
  const commit = { catalog, world, side };
  const sign = order === "children-first" ? 1 : -1;
  // Prunes come first in a step, so when an object moves, the Application that loses it usually acts first.
  const losing = new Set([...world.applications.values()].filter((deployed) => losesObjects(catalog, deployed, side)));
  const entries = [...world.applications.values()]
    .map((deployed): [Controller, number] => [new Controller(commit, deployed), depthOf(catalog, deployed.input)])
    .sort(
      ([a, first], [b, second]) =>
        sign *
        (second - first ||
          Number(losing.has(b.deployed)) - Number(losing.has(a.deployed)) ||
          compareText(applicationId(a.deployed.input), applicationId(b.deployed.input))),
    );
  const controllers = entries.map(([controller]) => controller);
  const scheduler = new Scheduler(catalog, new Map(entries), new SpecPropagation(commit, controllers), order);
  for (const controller of controllers)
    controller.needsRefresh = controller.deployed.input.selection === "affected" || controller.deployed.mayBeOutOfSync;
  scheduler.run();

  const touched: Simulation["touched"] = new Map();
  for (const [name, cluster] of world.clusters) {
    for (const [key, actor] of scheduler.actors.get(cluster) ?? []) {
      const live = cluster.get(key);
      if (live?.status === "ready" && hasShortTtl(live.stored)) cluster.remove(key);
      getOrCreate(touched, actor, () => []).push({ cluster: name, key });
    }
  }
  return {
    before,
    after: world,
    traces: new Map(controllers.map(({ deployed, trace }) => [applicationId(deployed.input), trace])),
    touched,
  };
}
