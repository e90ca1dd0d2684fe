import pLimit from "p-limit";
import { attempt } from "../io/errors.ts";
import { repositoryId } from "../io/git/url.ts";
import type { RuntimeSettings } from "../io/settings/settings.ts";
import type { ArgoSnapshot, HeldApplication } from "./argocd.ts";
import { withSnapshot } from "./argocd.ts";
import type { Expectation, Forecast } from "./forecast.ts";
import { isFollowed } from "./forecast.ts";
import type { FollowClock, Sighting } from "./judge.ts";
import { judge, judgeRemoval, secondsSinceMerge } from "./judge.ts";
import type { FollowedApplication, SyncProgress } from "./progress.ts";
import { wentWell } from "./progress.ts";
import type { ApplicationStatus, StatusSource } from "./status.ts";
import { declaredSources, isStatusCurrent, revisionsIn } from "./status.ts";

/** A merge that is being followed. */
export interface FollowedMerge {
  forecast: Forecast;
  /** Milliseconds since the epoch. */
  mergedAt: number;
  /** The addresses by which Applications may name the repository. */
  urls: string[];
  defaultBranch?: string;
  /** Whether a commit is the merge or comes after it. */
  isMergeOrLater(revision: string): Promise<boolean>;
}

export interface FollowOptions {
  runtime: RuntimeSettings;
  /** A sync or a rollout that takes longer is stuck. */
  stuckSeconds: number;
}

const AT_ONCE = 8;
const NOT_FOUND = "Argo CD shows the token no such Application of this repository.";

/** One look at Argo CD. */
class Observation {
  readonly #merge: FollowedMerge;
  readonly #snapshot: ArgoSnapshot;
  readonly #clock: FollowClock;
  readonly #ownIds: string[];

  constructor(merge: FollowedMerge, snapshot: ArgoSnapshot, clock: FollowClock) {
    this.#merge = merge;
    this.#snapshot = snapshot;
    this.#clock = clock;
    this.#ownIds = [...merge.urls, ...merge.forecast.aliases].map(repositoryId);
  }

  #isOwn({ repoURL }: StatusSource): boolean {
    return this.#ownIds.includes(repositoryId(repoURL));
  }

  #followsTarget(source: StatusSource): boolean {
    const { forecast, defaultBranch = forecast.targetBranch } = this.#merge;
    const revision = source.targetRevision.replace(/^refs\/heads\//, "");
    return (
      this.#isOwn(source) &&
      (revision === "" || revision === "HEAD" ? defaultBranch : revision) === forecast.targetBranch
    );
  }

  /** The Application of the plan whose sync changes this one's spec, or its ApplicationSet. */
  #parentOf(expected: Expectation, application?: ApplicationStatus): { parent: Expectation; key: string } | undefined {
    const owners = application?.metadata.ownerReferences ?? [];
    const keys = [
      `Application/${expected.name.split("/").at(-1)}`,
      ...owners.map(({ kind, name }) => `${kind}/${name}`),
    ];
    for (const parent of this.#merge.forecast.applications) {
      const key = keys.find((each) => parent.declares.includes(each));
      if (key && parent !== expected && parent.instance === expected.instance) return { parent, key };
    }
    return undefined;
  }

  /** A repository is shown its own Applications alone: those that read it, and those that these manage. */
  #find(expected: Expectation, descendants: Expectation[] = []): HeldApplication | undefined {
    return this.#snapshot.candidates(expected).find(({ application }) => {
      if (declaredSources(application).some((source) => this.#isOwn(source))) return true;
      const link = this.#parentOf(expected, application);
      if (!link || descendants.includes(link.parent)) return false;
      const resources = this.#find(link.parent, [...descendants, expected])?.application.status.resources ?? [];
      return resources.some(({ kind, name }) => `${kind}/${name}` === link.key);
    });
  }

  /** Undefined if none of its sources follows the target branch. */
  async #hasMerge(application: ApplicationStatus, revisions: string[]): Promise<boolean | undefined> {
    const own = declaredSources(application).flatMap((source, index) =>
      this.#followsTarget(source) ? [revisions[index] ?? ""] : [],
    );
    if (own.length === 0) return undefined;
    return (await Promise.all(own.map((revision) => this.#merge.isMergeOrLater(revision)))).every(Boolean);
  }

  /** When its parent gave it the new spec. With no parent in the plan, it had that at the merge. */
  async #specDeliveredAt(expected: Expectation, application?: ApplicationStatus): Promise<number | undefined> {
    const link = this.#parentOf(expected, application);
    if (!link) return this.#clock.mergedAt;
    const parent = this.#find(link.parent)?.application;
    if (!parent || (await this.#hasMerge(parent, revisionsIn(parent, parent.status.sync))) === false) return undefined;
    const entry = parent.status.resources.find(({ kind, name }) => `${kind}/${name}` === link.key);
    if (entry ? entry.status !== "Synced" : !expected.removed) return undefined;
    return Math.max(parent.status.operationState?.startedAt ?? 0, this.#clock.mergedAt);
  }

  async #sight(held: HeldApplication, deliveredAt: number): Promise<Sighting> {
    const { application } = held;
    const { sync, operationState: operation, reconciledAt = 0, health } = application.status;
    const synced =
      operation?.syncResult?.revision || operation?.syncResult?.revisions.length
        ? operation.syncResult
        : operation?.operation?.sync;
    const compared = await this.#hasMerge(application, revisionsIn(application, sync));
    const syncs = await this.#hasMerge(application, revisionsIn(application, synced));
    // Argo CD gives times in whole seconds.
    const isAfterDelivery = (time = 0): boolean => time >= Math.floor(deliveredAt / 1000) * 1000;
    const awaitsSpec = deliveredAt > this.#clock.mergedAt;
    const isLateEnough = (hasMerge: boolean | undefined, time?: number): boolean =>
      hasMerge !== false && ((hasMerge === true && !awaitsSpec) || isAfterDelivery(time));
    const operationHasMerge = isLateEnough(syncs, operation?.startedAt);
    const hasSeenMerge = isStatusCurrent(application) && isLateEnough(compared, reconciledAt);
    const needsNodes =
      (hasSeenMerge || operationHasMerge) && (health?.status !== "Healthy" || operation?.phase === "Running");
    return { application, hasSeenMerge, operationHasMerge, nodes: needsNodes ? await this.#snapshot.nodes(held) : [] };
  }

  #whenAbsent(expected: Expectation, earlier: SyncProgress, deliveredAt: number): SyncProgress {
    const { now, stuckMs } = this.#clock;
    const isWitnessed = earlier.state !== "unknown" || this.#parentOf(expected) !== undefined;
    if (expected.removed && isWitnessed) {
      return { state: "deleted", final: true, seconds: secondsSinceMerge(now, this.#clock) };
    }
    // An ApplicationSet takes some minutes to make a new one.
    return { state: "unknown", final: now - deliveredAt >= stuckMs, message: NOT_FOUND };
  }

  async progressOf({ expected, progress: earlier }: FollowedApplication): Promise<SyncProgress> {
    const held = this.#find(expected);
    if (held && expected.removed) return judgeRemoval(held.application, this.#clock);
    const deliveredAt = await this.#specDeliveredAt(expected, held?.application);
    if (deliveredAt === undefined) return { state: "waiting", final: false };
    return held
      ? judge(await this.#sight(held, deliveredAt), this.#clock)
      : this.#whenAbsent(expected, earlier, deliveredAt);
  }

  /** One whose parent has failed will not get its spec. */
  isHeldUp({ expected, progress }: FollowedApplication, all: FollowedApplication[]): boolean {
    if (progress.state !== "waiting") return false;
    const parent = this.#parentOf(expected)?.parent;
    return all.some((other) => other.expected === parent && other.progress.final && !wentWell(other.progress));
  }
}

/** The Applications to follow, each with its progress so far. */
export function followedIn({ applications }: Forecast, progress: SyncProgress[] = []): FollowedApplication[] {
  return applications
    .filter(isFollowed)
    .map((expected, index) => ({ expected, progress: progress[index] ?? { state: "unknown", final: false } }));
}

/** Looks at Argo CD once, and returns how far each Application has come. One that cannot be asked about is unknown. */
export function observe(
  merge: FollowedMerge,
  earlier: FollowedApplication[],
  { runtime, stuckSeconds }: FollowOptions,
): Promise<FollowedApplication[]> {
  const wanted = merge.forecast.applications.filter(
    (each) =>
      each.declares.length > 0 || earlier.some(({ expected, progress }) => expected === each && !progress.final),
  );
  return withSnapshot(runtime, wanted, async (snapshot) => {
    const clock = { now: Date.now(), mergedAt: merge.mergedAt, stuckMs: stuckSeconds * 1000 };
    const observation = new Observation(merge, snapshot, clock);
    const all = await pLimit(AT_ONCE).map(earlier, async (each): Promise<FollowedApplication> => {
      if (each.progress.final) return each;
      const found = await attempt(observation.progressOf(each));
      return {
        ...each,
        progress: found instanceof Error ? { state: "unknown", final: false, message: found.message } : found,
      };
    });
    const heldUp: SyncProgress = { state: "unknown", final: true, message: "Its parent did not get through." };
    return all.map((each) => (observation.isHeldUp(each, all) ? { ...each, progress: heldUp } : each));
  });
}

/** Soon while something moves, and seldom while the change waits for a person. */
export function pauseMs(followed: FollowedApplication[], mergedAt: number): number {
  const isMoving = followed.some(({ progress }) => progress.state === "syncing");
  return Math.min(Math.max((Date.now() - mergedAt) / 10, 1000), isMoving ? 15_000 : 600_000);
}
