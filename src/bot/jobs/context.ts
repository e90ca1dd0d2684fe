import type { Logger } from "pino";
import * as z from "zod";
import type { RuntimeSettings } from "../../io/settings/settings.ts";
import type { Store } from "../backend/backend.ts";
import type { Reports } from "../backend/reports.ts";
import type { MemberTable } from "../backend/table.ts";
import { DAY, memberTable, type StoreTable, table } from "../backend/table.ts";
import {
  type BotEvent,
  type EventOf,
  eventSchema,
  type Repository,
  repositorySchema,
  type StatusTarget,
  withFormerUrls,
} from "../core/events.ts";
import type { Forge, Pull, RepositoryClient } from "../core/forge.ts";
import type { Planner } from "../planner/pool.ts";
import { type PullReview, reviewSchema } from "../review/present.ts";
import type { Policy } from "../settings/policy.ts";
import type { ServiceSettings } from "../settings/settings.ts";
import type { FollowRecord } from "./follow-record.ts";
import { followSchema } from "./follow-record.ts";
import { formerKeysIn, membersWithFormerKeys, withFormerKeys } from "./former-keys.ts";
import type { Metrics } from "./metrics.ts";
import { stateV1 } from "./migrations.ts";
import type { PullVerdict } from "./state.ts";
import { type PullState, stateSchema, verdictSchema } from "./state.ts";

export interface Tables {
  states: Pick<StoreTable<PullState>, "get" | "set">;
  /** Kept so that posting can be tried again, or repeated on a new pipeline, without planning again. */
  reviews: StoreTable<PullReview>;
  /** By commit: how to ask for the review that it is the head of. */
  heads: StoreTable<BotEvent>;
  /** By commit: the verdict of each open pull request that has it as its head. */
  verdicts: MemberTable<PullVerdict>;
  /** By repository: the pull requests that we take to be open, so that a sweep notices a merge that we missed. */
  openPulls: MemberTable<number>;
  follows: StoreTable<FollowRecord>;
  /** By pull request and branch: the revert that we pushed, and the pull request that we opened for it. */
  reverts: StoreTable<{ commit: string; number?: number }>;
  repositories: StoreTable<Repository>;
  /** The address at which webhooks reach us. */
  origin: StoreTable<string>;
}

/** A repository that was renamed had a record under each name, and an acceptance went to only one of them. */
function withAllAcceptances(state: PullState, other: PullState): PullState {
  return { ...state, acceptances: [...other.acceptances, ...state.acceptances], settled: false, due: "quietly" };
}

export function openTables(store: Store): Tables {
  const repositories = table(store, "repository-v2", repositorySchema, 90 * DAY);
  const formerRepositories = table(store, "repository-v1", repositorySchema, 90 * DAY);
  const formerKeys = formerKeysIn(repositories, formerRepositories);
  const records = <T>(name: string, schema: z.ZodType<T>, days: number): StoreTable<T> =>
    withFormerKeys(
      table(store, `${name}-v2`, schema, days * DAY),
      [table(store, `${name}-v1`, schema, days * DAY)],
      formerKeys,
    );
  const members = <T>(name: string, schema: z.ZodType<T>, memberOf: (record: T) => number): MemberTable<T> =>
    membersWithFormerKeys(
      memberTable(store, `${name}-v2`, schema, 180 * DAY),
      memberTable(store, `${name}-v1`, schema, 180 * DAY),
      formerKeys,
      memberOf,
    );
  return {
    states: withFormerKeys(
      table(store, "state-v3", stateSchema, 180 * DAY),
      [table(store, "state-v2", stateSchema, 180 * DAY), table(store, "state-v1", stateV1, 180 * DAY)],
      formerKeys,
      withAllAcceptances,
    ),
    reviews: records("review", reviewSchema, 14),
    heads: records("head", eventSchema, 30),
    verdicts: members("verdict", verdictSchema, ({ number }) => number),
    openPulls: members("open", z.number(), (number) => number),
    follows: records("follow", followSchema, 14),
    reverts: records("revert", z.object({ commit: z.string(), number: z.number().optional() }), 180),
    repositories: withFormerKeys(repositories, [formerRepositories], formerKeys, withFormerUrls),
    origin: table(store, "origin-v1", z.string(), 365 * DAY),
  };
}

/** What the jobs share. */
export interface JobContext {
  settings: ServiceSettings;
  policy: Policy;
  runtime: RuntimeSettings;
  forges: Forge[];
  tables: Tables;
  reports: Reports;
  planner: Planner;
  metrics: Metrics;
  log: Logger;
  /** `at` is when the event came, if not now. */
  submit(event: BotEvent, pauseMs?: number, at?: number): Promise<void>;
}

export function forgeOf({ forges }: JobContext, repository: Repository): Forge {
  const forge = forges.find(({ name }) => name === repository.forge);
  if (!forge) throw new Error(`this process has no credentials for ${repository.forge}`);
  return forge;
}

/** One run of a pull request's job. */
export interface ReviewRun {
  subject: EventOf<"review">;
  client: RepositoryClient;
  pull: Pull;
  /** The status targets of this head that the events named, such as new pipelines. */
  announced: StatusTarget[];
  state: PullState;
  /** From 1. */
  attempt: number;
  /** Rejects if the job is no longer ours. */
  save(): Promise<void>;
}
