import pLimit from "p-limit";
import { attempt } from "../io/errors.ts";
import { repositoryId } from "../io/git/url.ts";
import type { RuntimeSettings } from "../io/settings/settings.ts";
import { isRunning } from "../model/argocd/stuck.ts";
import type { ArgoSnapshot, HeldApplication } from "./argocd.ts";
import { withSnapshot } from "./argocd.ts";
import { withChecklist } from "./checklist.ts";
import type { Expectation, Forecast } from "./forecast.ts";
import { isFollowed } from "./forecast.ts";
import type { SecretHider } from "./messages.ts";
import { withSafeMessages } from "./messages.ts";
import { newPodsIn } from "./pods.ts";
import type { FollowedApplication, SyncProgress } from "./progress.ts";
import { wentWell, wentWrong } from "./progress.ts";
import type { FollowClock, Sighting } from "./sighting.ts";
import { progressOf, removalProgressOf, secondsSinceMerge } from "./sighting.ts";
import type { ApplicationStatus, StatusSource } from "./status.ts";
import { declaredSources, isStatusCurrent, revisionsIn, syncedRevisions } from "./status.ts";
import type { Survival } from "./survival.ts";
import type { Look } from "./timeline.ts";
import { nextProgress } from "./timeline.ts";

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
  /** What such a commit has made of the change to these paths. */
  survivalAt(revision: string, paths: string[]): Promise<Survival>;
  hideSecrets: SecretHider;
}

export interface FollowOptions {
  runtime: RuntimeSettings;
  /** How long a healthy Application is still watched. */
  watchSeconds: number;
}

/** A change to a project does not refresh its Applications. By default Argo CD does that within three minutes. */
const NEXT_REFRESH_MS = 200_000;
const AT_ONCE = 8;
const NOT_FOUND = "Argo CD shows the token no such Application of this repository.";

/** One poll of Argo CD. */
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

  /** Finds the live Application, if it belongs to this repository: it reads the repository, or its parent does. */
  #find(expected: Expectation, descendants: Expectation[] = []): HeldApplication | undefined {
    return this.#snapshot.candidates(expected).find(({ application }) => {
      if (declaredSources(application).some((source) => this.#isOwn(source))) return true;
      const link = this.#parentOf(expected, application);
      if (!link || descendants.includes(link.parent)) return false;
      const resources = this.#find(link.parent, [...descendants, expected])?.application.status.resources ?? [];
      return resources.some(({ kind, name }) => `${kind}/${name}` === link.key);
    });
  }

  #ofTarget(application: ApplicationStatus, revisions: string[]): string[] {
    return declaredSources(application).flatMap((source, index) =>
      this.#followsTarget(source) ? [revisions[index] ?? ""] : [],
    );
  }

  /** What has become of the change in the commit that was last synced, or else in the one that will be. */
  async #survival(expected: Expectation, application?: ApplicationStatus): Promise<Survival> {
    const parent = this.#parentOf(expected, application)?.parent;
    for (const holder of [application, parent && this.#find(parent)?.application]) {
      if (!holder || !expected.paths?.length) continue;
      const { operationState: operation, sync } = holder.status;
      const [synced, compared] = [syncedRevisions(holder), revisionsIn(holder, sync)];
      // Once in sync, go by the compared commit: after a sync that failed at once, a revert needs no operation.
      const isOver = sync?.status === "Synced" && !(operation && isRunning(operation));
      const revisions = !isOver && (await this.#hasMerge(holder, synced)) ? synced : compared;
      const [revision] = (await this.#hasMerge(holder, revisions)) ? this.#ofTarget(holder, revisions) : [];
      const survival = revision ? await this.#merge.survivalAt(revision, expected.paths) : "holds";
      if (survival !== "holds") return survival;
    }
    return "holds";
  }

  /** Undefined if none of its sources follows the target branch. */
  async #hasMerge(application: ApplicationStatus, revisions: string[]): Promise<boolean | undefined> {
    const own = this.#ofTarget(application, revisions);
    if (own.length === 0) return undefined;
    return (await Promise.all(own.map((revision) => this.#merge.isMergeOrLater(revision)))).every(Boolean);
  }

  /**
   * When its parent gave it the new spec, or undefined if not yet. With no parent in the plan, the time of the merge.
   */
  async #specDeliveredAt(expected: Expectation, application?: ApplicationStatus): Promise<number | undefined> {
    const link = this.#parentOf(expected, application);
    if (!link) return this.#clock.mergedAt;
    const parent = this.#find(link.parent)?.application;
    if (!parent || (await this.#hasMerge(parent, revisionsIn(parent, parent.status.sync))) === false) return undefined;
    const isChild = ({ kind, name }: { kind: string; name: string }): boolean => `${kind}/${name}` === link.key;
    const entry = parent.status.resources.find(isChild);
    // A child stays OutOfSync for good if Git spells out a default that Argo CD drops, but it has its spec.
    const wasApplied =
      parent.status.operationState?.syncResult?.resources.find(isChild)?.status === "Synced" &&
      (await this.#hasMerge(parent, syncedRevisions(parent)));
    if (!wasApplied && (entry ? entry.status !== "Synced" : !expected.removed)) return undefined;
    return Math.max(parent.status.operationState?.startedAt ?? 0, this.#clock.mergedAt);
  }

  async #sight(held: HeldApplication, deliveredAt: number, { touches }: Expectation): Promise<Sighting> {
    const { application } = held;
    const { sync, operationState: operation, reconciledAt = 0 } = application.status;
    const compared = await this.#hasMerge(application, revisionsIn(application, sync));
    const syncs = await this.#hasMerge(application, syncedRevisions(application));
    // Argo CD gives times in whole seconds.
    const isAfterDelivery = (time = 0): boolean => time >= Math.floor(deliveredAt / 1000) * 1000;
    const awaitsSpec = deliveredAt > this.#clock.mergedAt;
    const isLateEnough = (hasMerge: boolean | undefined, time?: number): boolean =>
      hasMerge !== false && ((hasMerge === true && !awaitsSpec) || isAfterDelivery(time));
    const operationHasMerge = isLateEnough(syncs, operation?.startedAt);
    const hasSeenMerge = isStatusCurrent(application) && isLateEnough(compared, reconciledAt);
    const needsNodes = hasSeenMerge || operationHasMerge || (operation !== undefined && isRunning(operation));
    const nodes = needsNodes ? await this.#snapshot.nodes(held) : [];
    return { application, hasSeenMerge, operationHasMerge, nodes, touches };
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

  async lookAt(followed: FollowedApplication): Promise<Look> {
    const { expected, progress: earlier } = followed;
    const { now, mergedAt } = this.#clock;
    const held = this.#find(expected);
    const survival = await this.#survival(expected, held?.application);
    if (survival !== "holds")
      return { progress: { state: survival, final: true, seconds: secondsSinceMerge(now, this.#clock) } };
    if (held && expected.removed) return { progress: removalProgressOf(held.application, this.#clock) };
    // One that has been healthy has its spec, whatever its parent does later.
    const deliveredAt = earlier.watch ? mergedAt : await this.#specDeliveredAt(expected, held?.application);
    if (deliveredAt === undefined) return { progress: { state: "waiting", final: false } };
    if (!held) return { progress: this.#whenAbsent(expected, earlier, deliveredAt) };
    const sighting = await this.#sight(held, deliveredAt, expected);
    const progress = withChecklist(progressOf(sighting, this.#clock), followed, sighting, mergedAt);
    return { progress, pods: newPodsIn(sighting.nodes, mergedAt) };
  }

  /**
   * Whether its parent or its project is still being synced, or only just was. Until then its failure may pass by
   * itself.
   */
  awaitsAnother({ expected }: FollowedApplication, all: FollowedApplication[]): boolean {
    const { now, mergedAt } = this.#clock;
    const parent = this.#parentOf(expected)?.parent;
    return all.some(({ expected: other, progress: { state, seconds = 0 } }) => {
      if (other === expected || !(other === parent || (other.editsProject && other.instance === expected.instance)))
        return false;
      const isFresh = state === "healthy" && now - mergedAt - seconds * 1000 < NEXT_REFRESH_MS;
      return (
        state === "waiting" || state === "manual" || state === "syncing" || (isFresh && Boolean(other.editsProject))
      );
    });
  }

  /** Whether it waits for a spec that will not come, since its parent has gone wrong. */
  lacksSpec({ expected, progress }: FollowedApplication, all: FollowedApplication[]): boolean {
    const parent = this.#parentOf(expected)?.parent;
    return progress.state === "waiting" && all.some((other) => other.expected === parent && wentWrong(other.progress));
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
  { runtime, watchSeconds }: FollowOptions,
): Promise<FollowedApplication[]> {
  const wanted = merge.forecast.applications.filter(
    (each) =>
      each.declares.length > 0 || earlier.some(({ expected, progress }) => expected === each && !progress.final),
  );
  return withSnapshot(runtime, wanted, async (snapshot) => {
    const clock = {
      now: Date.now(),
      mergedAt: merge.mergedAt,
      stuckMs: runtime.live.stuckSeconds * 1000,
      watchMs: watchSeconds * 1000,
    };
    const observation = new Observation(merge, snapshot, clock);
    const looks = await pLimit(AT_ONCE).map(earlier, async (each): Promise<FollowedApplication & Look> => {
      const look = each.progress.final ? each : await attempt(observation.lookAt(each));
      const progress: SyncProgress = {
        state: "unknown",
        final: false,
        message: look instanceof Error ? look.message : "",
      };
      return { ...each, ...(look instanceof Error ? { progress } : look) };
    });
    const followed = looks.map((look, index): FollowedApplication => {
      const { expected, progress: before } = earlier[index] ?? look;
      if (before.final) return { expected, progress: before };
      if (look.progress.state === "failed" && observation.awaitsAnother(look, looks))
        return { expected, progress: { state: "waiting", final: false } };
      if (observation.lacksSpec(look, looks))
        return { expected, progress: { state: "unknown", final: false, message: "Its parent did not get through." } };
      return { expected, progress: nextProgress(before, look, clock) };
    });
    return withSafeMessages(followed, earlier, merge.hideSecrets);
  });
}

/** The pause before the next poll: short during a sync or a watch, and long while the change waits for a person. */
export function pauseMs(followed: FollowedApplication[], mergedAt: number): number {
  const isMoving = followed.some(
    ({ progress }) => progress.state === "syncing" || (wentWell(progress) && !progress.final),
  );
  return Math.min(Math.max((Date.now() - mergedAt) / 10, 1000), isMoving ? 15_000 : 600_000);
}
