import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { UnusableInput } from "../../io/errors.ts";
import { parseEnvironment, webUrl } from "../core/environment.ts";
import { configuredForges, forgeModules } from "../forges/index.ts";

const port = z.coerce.number().int().min(0).max(65_535);
const count = z.coerce.number().positive();

const service = z.object({
  PORT: port.default(3000),
  HOST: z.string().default("0.0.0.0"),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
  REDIS_URL: z.url({ protocol: /^rediss?$/ }).optional(),
  SYNCPLAN_DATA_DIR: z.string().optional(),
  SYNCPLAN_PUBLIC_URL: webUrl.optional(),
  SYNCPLAN_POLICY: z.string().optional(),
  SYNCPLAN_REPOSITORIES: z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .optional(),
  SYNCPLAN_WORKER_PORT: port.optional(),
  SYNCPLAN_PLAN_CONCURRENCY: count.int().default(4),
  SYNCPLAN_PLAN_SECONDS: count.default(600),
  SYNCPLAN_DEBOUNCE_SECONDS: count.default(5),
  SYNCPLAN_SWEEP_SECONDS: count.default(300),
  SYNCPLAN_DRAIN_SECONDS: count.default(25),
  SYNCPLAN_WATCH_SECONDS: z.coerce.number().nonnegative().default(600),
  SYNCPLAN_FOLLOW_DAYS: count.default(7),
  SYNCPLAN_REVERTS: z.stringbool().default(false),
  SYNCPLAN_MAX_FETCH_MB: count.default(2048),
  SYNCPLAN_REPORT_DAYS: count.default(14),
  SYNCPLAN_REPORTS_MB: count.default(512),
  SYNCPLAN_MIRRORS_MB: count.default(10_240),
});

export type ServiceSettings = z.infer<typeof service> & { dataDir: string };

/** The variables that no planning process is given. */
export const serviceSecrets = [...forgeModules.flatMap(({ credentials }) => credentials), "REDIS_URL"];

export const settingNames = [...forgeModules.map(({ variables }) => variables), service].flatMap(({ shape }) =>
  Object.keys(shape),
);

export function readSettings(env: NodeJS.ProcessEnv): ServiceSettings {
  // With the forges' variables first, so that one start names everything that is wrong.
  const shapes = [...configuredForges(env).map(({ variables }) => variables.shape), service.shape];
  parseEnvironment(z.object(Object.assign({}, ...shapes)), env);
  const given = parseEnvironment(service, env);
  const state = env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state");
  return { ...given, dataDir: resolve(given.SYNCPLAN_DATA_DIR ?? join(state, "syncplan")) };
}

export function requireForge(env: NodeJS.ProcessEnv): void {
  if (configuredForges(env).length > 0) return;
  const ways = forgeModules.map(
    ({ title, credentials, setupHint }) =>
      `For ${title}, set ${credentials.join(", ")}${setupHint ? ` (${setupHint})` : ""}.`,
  );
  throw new UnusableInput(`no forge is configured. ${ways.join(" ")}`);
}
