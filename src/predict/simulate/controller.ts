import { isHook } from "../../model/argocd/hooks.ts";
import { automationOf, skipsReconcile } from "../../model/argocd/options.ts";
import { applicationId } from "../../model/ids.ts";
import type { ApplicationVersion, Side } from "../../model/inputs/inputs.ts";
import type { Render, Rendered } from "../../model/inputs/render.ts";
import { comparerFor } from "../argocd/compare.ts";
import type { SyncContext } from "../argocd/context.ts";
import { deleteApplication } from "../argocd/deletion.ts";
import { newOperation, sync } from "../argocd/operation.ts";
import { type Idle, isCertain, type Obstacle, type Operation, type Trace } from "../argocd/trace.ts";
import { autoSync, isAttempted, isOutOfSync, lastSyncOf } from "../argocd/trigger.ts";
import type { Waiting } from "../argocd/waiting.ts";
import { closedWindowFor } from "../argocd/windows.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import type { Wait } from "../cluster/state/wait.ts";
import type { RenderCatalog } from "./catalog.ts";
import { permissionsOf } from "./permissions.ts";
import { clusterIn, type DeployedApplication, type World } from "./world.ts";

/** A commit that reaches the target branch: the merge, with the files of `head`, or its revert, with those of `base`. */
export interface CommitContext {
  catalog: RenderCatalog;
  world: World;
  side: Side;
}

/** Two self-healing Applications can fight over one object for ever. */
const MOST_OPERATIONS = 4;
const NOTHING: Rendered = { status: "rendered", documents: [], sources: [], unstable: [], placeholders: false };

/** Argo CD's application controller, for one Application and one commit. */
export class Controller {
  readonly deployed: DeployedApplication;
  readonly trace: Trace;
  /** Something that it depends on has changed since it last looked. */
  needsRefresh = false;
  running?: { operation: Operation; walk: Waiting; waits: Wait[]; cluster: ClusterState; end: () => void };
  /** Set while it is out of sync and waits for a person. */
  syncByHand?: () => void;
  /** Set while it is out of sync and waits for its turn in a `RollingSync`. */
  syncInTurn?: () => void;
  /** Where its latest operation writes. */
  cluster?: ClusterState;
  deletionRequested = false;
  readonly #commit: CommitContext;

  constructor(commit: CommitContext, deployed: DeployedApplication) {
    this.#commit = commit;
    this.deployed = deployed;
    this.trace = { operations: [], nonBlocking: [], queued: deployed.stuck };
    if (deployed.stuck) this.#terminate();
  }

  /** Gives it a new spec, or with none deletes it. */
  deliver(version: ApplicationVersion | undefined): void {
    this.deletionRequested = !version;
    if (version && !this.deployed.version) this.deployed.lastSync = undefined;
    if (version) this.deployed.version = version;
    this.needsRefresh = true;
  }

  /** Advances as far as it can. Returns false if it is idle or still waiting. */
  step(): boolean {
    const looks =
      this.needsRefresh && (!this.running || (this.deletionRequested && this.running.operation.trigger !== "deletion"));
    if (looks) this.#reconcile();
    if (!this.running) return looks;
    const next = this.running.walk.next();
    if (!next.done) {
      this.running.waits = next.value;
      return looks || next.value.length === 0;
    }
    this.running.end();
    this.running = undefined;
    return true;
  }

  /** Terminating an operation deletes its running hooks. */
  #terminate(): void {
    const { input, version } = this.deployed;
    this.deployed.stuck = false;
    const cluster = version && clusterIn(this.#commit.world, this.#commit.catalog.clusterKey(input, version));
    for (const { stored, status } of cluster?.trackedBy(applicationId(input)) ?? []) {
      if (status === "pending" && isHook(stored.annotations)) cluster?.remove(stored.key);
    }
  }

  #reconcile(): void {
    const { catalog, world, side } = this.#commit;
    const { input, version } = this.deployed;
    this.needsRefresh = false;
    this.syncByHand = undefined;
    this.syncInTurn = undefined;
    if (!version) return;
    if (skipsReconcile(version.object)) {
      this.trace.idle = { why: "skip-reconcile" };
      return;
    }
    const render = catalog.renderOf(input, version, side);
    const { project, obstacles, deny } = permissionsOf(catalog, world, input, version);
    const context: SyncContext = {
      id: applicationId(input),
      application: version.object,
      version,
      deny,
      settings: catalog.settingsOf(input, side),
      isVersionAssumed: catalog.instanceOf(input)?.argocdVersionFrom === "assumed",
      cluster: clusterIn(world, catalog.clusterKey(input, version)),
      render: render?.status === "rendered" ? render : NOTHING,
      targets: catalog.targetsOf(input, version, side).targets,
      ...catalog.interpreters,
    };
    if (this.deletionRequested) this.#delete(context, render ?? NOTHING);
    else
      this.trace.idle = this.#compareAndSync(
        context,
        render,
        obstacles,
        closedWindowFor(project, version.object, catalog.inputs.now),
      );
  }

  #compareAndSync(
    context: SyncContext,
    render: Render | undefined,
    denials: Obstacle[],
    closedWindow: Trace["deferred"],
  ): Idle | undefined {
    const { deployed, trace } = this;
    if (denials.some(isCertain)) return { why: "refused", obstacles: denials };
    if (render?.status === "failed") {
      const { input } = deployed;
      const wasBroken = input.base && this.#commit.catalog.renderOf(input, input.base, "base")?.status === "failed";
      return {
        why: "refused",
        obstacles: [{ type: "render", failure: render, certainty: wasBroken ? "old" : "certain" }],
      };
    }
    if (render?.status !== "rendered") return render && { why: "unchecked" };
    deployed.rendered = context.targets;
    const compare = comparerFor(context);
    const comparison = compare();
    if (!trace.operations.length) trace.comparison = comparison;
    if (comparison.errors.some(isCertain)) return { why: "refused", obstacles: comparison.errors };
    trace.nonBlocking = [...denials, ...comparison.errors];
    if (!isOutOfSync(context, comparison, deployed.lastSync) || trace.operations.length >= MOST_OPERATIONS)
      return undefined;

    const record = lastSyncOf(context, `after:${this.#commit.side}`, true);
    const { lastSync } = deployed;
    const { changedPaths } = this.#commit.catalog.inputs;
    const attempted = lastSync && isAttempted(context, lastSync, record, changedPaths) ? lastSync : undefined;
    const start = (trigger: "automatic" | "manual", selective: boolean): void => {
      const operation = { ...newOperation(trigger, context.version), selective, comparison };
      if (!selective) trace.comparison = comparison;
      trace.deferred = closedWindow;
      this.#start(operation, context.cluster, sync(context, compare, operation), () => {
        deployed.lastSync = { ...record, succeeded: operation.outcome === "succeeds" };
      });
    };
    const automation = automationOf(context.application);
    if (!automation) {
      const wasSynced = trace.operations.some(
        ({ trigger, version }) => trigger === "manual" && version === context.version,
      );
      if (!wasSynced) this.syncByHand = () => start("manual", false);
      return undefined;
    }
    if (context.version.set?.rollout && !attempted) {
      if (closedWindow && !closedWindow.until) return { why: "window", closedWindow };
      this.syncInTurn = () => start("automatic", false);
      return undefined;
    }
    const decision = autoSync(automation, comparison, attempted);
    if (typeof decision !== "string") return decision;
    if (closedWindow && !closedWindow.until) return { why: "window", closedWindow };
    start("automatic", decision === "selective");
    return undefined;
  }

  #delete(context: SyncContext, render: Render): void {
    // While its deletion is stuck, an Application that cannot render shows that as its state.
    const operation = newOperation("deletion", context.version);
    if (render.status === "failed") operation.outcome = "fails";
    this.trace.idle = undefined;
    this.#start(
      operation,
      context.cluster,
      deleteApplication(context, operation, this.deployed.rendered, render),
      () => {
        if (operation.outcome !== "succeeds") return;
        this.deployed.rendered = [];
        if (this.deletionRequested) this.deployed.version = undefined;
        this.deployed.lastSync = undefined;
      },
    );
  }

  #start(operation: Operation, cluster: ClusterState, walk: Waiting, end: () => void): void {
    this.trace.operations.push(operation);
    this.cluster = cluster;
    this.running = { operation, walk, waits: [], cluster, end };
  }
}
