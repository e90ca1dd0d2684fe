import type { Logger } from "pino";
import type { z } from "zod";
import type { CiJob } from "./ci-job.ts";
import type { Diagnosis } from "./diagnosis.ts";
import type { Forge } from "./forge.ts";
import type { FetchFor } from "./http.ts";

export interface ForgeOptions {
  fetchFor: FetchFor;
  log: Logger;
  /** Whether the operator has listed the repositories to review. */
  hasRepositoryList: boolean;
}

export interface DiagnosisOptions {
  fetch: typeof fetch;
  publicUrl?: string;
  /** The features that are turned on, of those that need more rights than a review does. */
  uses: { reverts: boolean; teams: boolean; deployStatus: boolean };
}

/** All that the rest of syncplan knows of one kind of forge. Each function loads the forge's library when it runs. */
export interface ForgeModule {
  /** As its makers write it. */
  title: string;
  variables: z.ZodObject;
  /** Setting any of these variables turns the forge on. No planning process is given them. */
  credentials: readonly string[];
  /** Where the credentials come from, if a command makes them. */
  setupHint?: string;
  open(env: NodeJS.ProcessEnv, options: ForgeOptions): Promise<Forge>;
  /** The forge's lines of `syncplan doctor`. */
  diagnose(env: NodeJS.ProcessEnv, options: DiagnosisOptions): Promise<Diagnosis[]>;
  ci: {
    title: string;
    /** The variable that its CI system sets in every job. */
    marker: string;
    readJob(env: NodeJS.ProcessEnv, fetch: typeof globalThis.fetch): Promise<CiJob>;
  };
}
