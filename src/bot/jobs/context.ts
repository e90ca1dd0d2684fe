import type { Logger } from "pino";
import { z } from "zod";
import type { RuntimeSettings } from "../../io/settings/settings.ts";
import type { Store } from "../backend/backend.ts";
import { DAY, type Table, table } from "../backend/table.ts";
import { type Event, type EventOf, type Place, queuedSchema, type Repository, repositorySchema } from "../events.ts";
import type { Forge, Pull, RepositoryClient } from "../forge.ts";
import type { Metrics } from "../metrics.ts";
import type { Policy } from "../policy.ts";
import type { Reports } from "../reports.ts";
import type { Planner } from "../review/planner.ts";
import { type Review, reviewSchema } from "../review/present.ts";
import type { Settings } from "../settings.ts";
import { type State, stateSchema } from "./state.ts";

export interface Tables {
  states: Table<State>;
  /** Kept so that posting can be tried again, or repeated on a new pipeline, without planning again. */
  reviews: Table<Review>;
  /** By commit: how to ask for the review that it is the head of. */
  heads: Table<Event>;
  repositories: Table<Repository>;
  /** The address at which webhooks reach us. */
  origin: Table<string>;
}

export function openTables(store: Store): Tables {
  return {
    states: table(store, "state-v1", stateSchema, 180 * DAY),
    reviews: table(store, "review-v1", reviewSchema, 14 * DAY),
    heads: table(store, "head-v1", queuedSchema.shape.event, 30 * DAY),
    repositories: table(store, "repository-v1", repositorySchema, 90 * DAY),
    origin: table(store, "origin-v1", z.string(), 365 * DAY),
  };
}

/** What the jobs share. */
export interface Context {
  settings: Settings;
  policy: Policy;
  runtime: RuntimeSettings;
  forges: Forge[];
  tables: Tables;
  reports: Reports;
  planner: Planner;
  metrics: Metrics;
  log: Logger;
  submit(event: Event): Promise<void>;
}

export function forgeOf({ forges }: Context, repository: Repository): Forge {
  const forge = forges.find(({ name }) => name === repository.forge);
  if (!forge) throw new Error(`this process has no credentials for ${repository.forge}`);
  return forge;
}

/** One run of a pull request's job. */
export interface Session {
  subject: EventOf<"review">;
  client: RepositoryClient;
  pull: Pull;
  /** The pipelines of this head that events told of. */
  announced: Place[];
  state: State;
  /** Rejects if the job is no longer ours. */
  save(): Promise<void>;
}
