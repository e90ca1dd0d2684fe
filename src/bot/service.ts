import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Logger, pino } from "pino";
import * as z from "zod";
import { UnusableInput } from "../io/errors.ts";
import { readRuntimeSettings } from "../io/settings/settings.ts";
import type { Backend } from "./backend/backend.ts";
import { reportStore } from "./backend/reports.ts";
import { DAY, table } from "./backend/table.ts";
import { describeError, forgeFetch } from "./core/http.ts";
import { useProxyFromEnvironment } from "./core/proxy.ts";
import { configuredForges } from "./forges/index.ts";
import { openTables } from "./jobs/context.ts";
import { handler, lanes, submitter } from "./jobs/dispatch.ts";
import { createMetrics } from "./jobs/metrics.ts";
import { reportingRefusals } from "./jobs/rights.ts";
import { findFullDisk } from "./planner/machine.ts";
import { plannerPool } from "./planner/pool.ts";
import { addRoutes, baseServer } from "./server.ts";
import { readPolicy } from "./settings/policy.ts";
import { readSettings, requireForge, type ServiceSettings } from "./settings/settings.ts";

/** What this process does. With Redis, the two can be split between processes. */
export interface ServiceRoles {
  webhooks: boolean;
  jobs: boolean;
}

/** A job spends most of its time waiting for the forge, so several run for each planning process. */
const JOBS_PER_PLANNER = 4;
/** The jobs that a restart interrupted go first. */
const FIRST_SWEEP_SECONDS = 10;

/** Starts the service, and returns the function that drains and stops it. Throws `UnusableInput`. */
export async function startService(env: NodeJS.ProcessEnv, roles: ServiceRoles): Promise<() => Promise<void>> {
  const settings = readSettings(env);
  requireForge(env);
  if (!settings.REDIS_URL && !(roles.webhooks && roles.jobs)) {
    throw new UnusableInput("REDIS_URL: is not set. Without Redis, one `syncplan serve` does all the work.");
  }
  const runtime = readRuntimeSettings(env, "service");
  const policy = await readPolicy(settings.SYNCPLAN_POLICY);
  const log = pino({ level: settings.LOG_LEVEL });
  useProxyFromEnvironment();

  const backend = await openBackend(settings, log);
  const { store } = backend;
  const queues = {
    reviews: backend.queue("reviews"),
    commands: backend.queue("commands"),
    sweeps: backend.queue("sweeps"),
    follows: backend.queue("follows"),
  };
  const metrics = createMetrics(queues);
  const fetchFor = forgeFetch(table(store, "pause-v1", z.number(), DAY), (status) =>
    metrics.forgeRequests.inc({ status }),
  );
  const forgeOptions = { fetchFor, log, hasRepositoryList: Boolean(settings.SYNCPLAN_REPOSITORIES) };
  const opened = await Promise.all(configuredForges(env).map((forge) => forge.open(env, forgeOptions)));
  const shared = {
    settings,
    runtime,
    policy,
    log,
    metrics,
    forges: opened.map((forge) => reportingRefusals(forge, { log, metrics })),
    tables: openTables(store),
    reports: reportStore(store, settings.SYNCPLAN_REPORT_DAYS * DAY, settings.SYNCPLAN_REPORTS_MB * 2 ** 20),
    submit: submitter(queues, settings),
  };

  const server = baseServer(metrics, log, async () => {
    await backend.ping();
    // A full disk makes only a pure worker unready. A server can still store webhooks, to be planned once there is
    // room.
    const full = roles.webhooks ? undefined : findFullDisk({ TMPDIR: tmpdir(), SYNCPLAN_DATA_DIR: settings.dataDir });
    if (full) throw new Error(full);
  });
  if (roles.webhooks) addRoutes(server, shared);
  const port = roles.webhooks ? settings.PORT : settings.SYNCPLAN_WORKER_PORT;
  let address: string | undefined;
  if (port !== undefined) {
    address = await server.listen({ port, host: settings.HOST }).catch(async (error) => {
      await backend.close();
      throw new UnusableInput(`${roles.webhooks ? "PORT" : "SYNCPLAN_WORKER_PORT"}: ${describeError(error)}`);
    });
  }

  const planners = settings.SYNCPLAN_PLAN_CONCURRENCY;
  const planner = roles.jobs ? await plannerPool(planners, settings.SYNCPLAN_PLAN_SECONDS) : undefined;
  if (planner)
    for (const lane of lanes) queues[lane].work(handler({ ...shared, planner }, lane), planners * JOBS_PER_PLANNER);

  let timer: NodeJS.Timeout | undefined;
  const sweep = (): void => {
    clearTimeout(timer);
    shared
      .submit({ type: "sweep" })
      .catch((error) => log.warn({ error: describeError(error) }, "could not start a sweep"));
    timer = setTimeout(sweep, settings.SYNCPLAN_SWEEP_SECONDS * 1000);
  };
  if (roles.webhooks) {
    timer = setTimeout(sweep, Math.min(FIRST_SWEEP_SECONDS, settings.SYNCPLAN_SWEEP_SECONDS) * 1000);
    // Webhooks were turned away meanwhile, and a Redis that saves nothing has lost its jobs too.
    backend.onRecovery(sweep);
  }

  const forges = shared.forges.map(({ name }) => name);
  log.info({ address, forges, queue: settings.REDIS_URL ? "redis" : "local" }, "started");

  return async () => {
    log.info("draining");
    clearTimeout(timer);
    const drain = Promise.all([server.close(), ...lanes.map((lane) => queues[lane].drain())]).then(() =>
      backend.close(),
    );
    const drained = await Promise.race([drain.then(() => true), sleep(settings.SYNCPLAN_DRAIN_SECONDS * 1000, false)]);
    planner?.close();
    log.info(drained ? "stopped" : "stopped; unfinished jobs stay in the queue");
  };
}

async function openBackend({ REDIS_URL, dataDir }: ServiceSettings, log: Logger): Promise<Backend> {
  const onError = (error: unknown): void => log.warn({ error: describeError(error) }, "the queue failed");
  if (!REDIS_URL) return (await import("./backend/local.ts")).localBackend(dataDir, onError);
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  return (await import("./backend/redis.ts")).redisBackend(REDIS_URL, onError);
}
