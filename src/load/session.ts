import { mkdtempSync, rmSync } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { Cache } from "../io/disk/cache.ts";
import { Sandbox } from "../io/process/sandbox.ts";
import { readCredentials } from "../io/remote/credentials.ts";
import { Downloads } from "../io/remote/downloads.ts";
import { Http } from "../io/remote/http.ts";
import { Repositories, type Subject } from "../io/remote/repositories.ts";
import type { RuntimeSettings } from "../io/settings/settings.ts";
import { Toolbox } from "../io/tools/toolbox.ts";
import type { Application } from "../model/argocd/application.ts";
import type { Config } from "../model/config/config.ts";
import type { Sides } from "../model/inputs.ts";
import type { JsonObject } from "../model/json.ts";
import { Memo } from "../util/memo.ts";
import { GoTemplates } from "./discover/template/go.ts";
import { DocumentPool } from "./render/documents.ts";
import type { Chart } from "./render/helm/chart.ts";
import type { Outcome } from "./render/outcome.ts";
import { type Plugin, readPlugins } from "./render/plugin/definition.ts";
import type { Reads } from "./render/reads.ts";
import type { LoadRequest } from "./request.ts";
import { Changes } from "./select/changes.ts";
import type { Vocabulary } from "./select/keys.ts";

export const DEFAULT_ARGOCD = "3.4";
export const DEFAULT_KUBERNETES = "1.34";

/** What lasts for one load. Nothing is shared between loads but the cache on disk. */
export interface Session {
  runtime: RuntimeSettings;
  config: Config;
  subject: Subject;
  changes: Changes;
  repositories: Repositories;
  downloads: Downloads;
  cache: Cache;
  sandbox: Sandbox;
  tools: Toolbox;
  plugins: Plugin[];
  /** The plugins that the repository defines. They are never run. */
  declaredPlugins: Plugin[];
  documents: DocumentPool;
  vocabularies: Memo<Promise<Vocabulary>>;
  charts: Memo<Promise<Chart>>;
  outcomes: Memo<Promise<Outcome>>;
  /** The large documents that this load has written to the cache. */
  texts: Memo<void>;
  templates: GoTemplates;
  /** What each ApplicationSet generates, by the set and its parameters. */
  generated: Memo<Promise<JsonObject[]>>;
  /** Parsed Applications, by their text, so that both sides share those that are unchanged. */
  applications: Memo<Application>;
  reads: Sides<WeakMap<Application, Promise<Reads>>>;
  apiVersions: Memo<Promise<string>>;
  /** Bounds the renderers that run at once. */
  processes: LimitFunction;
}

export type Defer = (cleanUp: () => unknown) => void;

const SCRATCH = "syncplan-load-";
const ABANDONED_MS = 6 * 3_600_000;

/** A service that is killed in mid-plan leaves its folder behind. */
async function removeAbandoned(): Promise<void> {
  for (const name of (await readdir(tmpdir())).filter((entry) => entry.startsWith(SCRATCH))) {
    const path = join(tmpdir(), name);
    const { uid, mtimeMs } = await lstat(path);
    if (uid === process.getuid?.() && Date.now() - mtimeMs > ABANDONED_MS)
      await rm(path, { recursive: true, force: true });
  }
}

/** Lends a private folder, and runs the deferred clean-ups however `work` ends. */
export async function withScratch<T>(work: (scratch: string, defer: Defer) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), SCRATCH));
  const cleanUps: (() => unknown)[] = [];
  try {
    return await work(scratch, (cleanUp) => cleanUps.push(cleanUp));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function openSession(
  request: LoadRequest,
  subject: Subject,
  config: Config,
  scratch: string,
  defer: Defer,
): Session {
  const { runtime, signal } = request;
  const reader = subject.ids[0] ?? "";
  const credentials = readCredentials(runtime);
  const cache = new Cache(runtime.cacheDir, runtime.untrusted ? reader : "");
  const http = new Http(runtime, signal);
  const sandbox = new Sandbox(runtime, scratch, signal);
  const repositories = new Repositories(subject, { runtime, credentials, reader, scratch, signal });
  const tools = new Toolbox(request, config.argocdVersion ?? DEFAULT_ARGOCD, cache, sandbox);
  defer(() => repositories.close());
  defer(() => http.close());
  if (runtime.untrusted) defer(() => removeAbandoned().catch(() => {}));
  defer(() => cache.trim(runtime.limits.cacheBytes));
  return {
    runtime,
    config,
    subject,
    changes: Changes.between(subject.trees.base.files, subject.trees.head.files),
    repositories,
    cache,
    sandbox,
    downloads: new Downloads(runtime, http, cache, credentials),
    tools,
    plugins: readPlugins(runtime),
    declaredPlugins: [],
    documents: new DocumentPool(),
    vocabularies: new Memo(),
    charts: new Memo(),
    outcomes: new Memo(),
    texts: new Memo(),
    templates: new GoTemplates(tools, sandbox, cache),
    generated: new Memo(),
    applications: new Memo(),
    reads: { base: new WeakMap(), head: new WeakMap() },
    apiVersions: new Memo(),
    // One more than the cores, so that none idles while we write the next workspace or read the last output.
    processes: pLimit(runtime.limits.concurrency + 1),
  };
}
