import { createPrivateKey } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { getPrivateKey } from "@probot/get-private-key";
import { z } from "zod";
import { UnusableInput } from "../io/errors.ts";

export const required = z.string({ error: "is not set" });
const port = z.coerce.number().int().min(0).max(65_535);
const count = z.coerce.number().positive();
export const webUrl = z
  .url({ protocol: /^https?$/, error: "must be a URL that starts with https:// or http://" })
  .transform((url) => url.replace(/\/+$/, ""));

export const githubApiUrl = webUrl.default("https://api.github.com");

const github = z.object({
  APP_ID: required.regex(/^\d+$/, "must be the app's numeric id").transform(Number),
  PRIVATE_KEY: required.transform((text, context) => {
    try {
      const key = getPrivateKey({ env: { PRIVATE_KEY: text } }) ?? "";
      createPrivateKey(key);
      return key;
    } catch {
      context.addIssue("must be the app's private key, as PEM or as PEM in base64");
      return z.NEVER;
    }
  }),
  WEBHOOK_SECRET: required,
  GITHUB_API_URL: githubApiUrl,
});

const gitlab = z.object({
  GITLAB_TOKEN: required,
  GITLAB_WEBHOOK_SECRET: required,
  GITLAB_URL: webUrl.default("https://gitlab.com"),
});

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
  SYNCPLAN_REPORT_DAYS: count.default(14),
  SYNCPLAN_REPORTS_MB: count.default(512),
  SYNCPLAN_MIRRORS_MB: count.default(10_240),
});

export type GitHubSettings = z.infer<typeof github>;
export type GitLabSettings = z.infer<typeof gitlab>;
export type Settings = z.infer<typeof service> & { dataDir: string; github?: GitHubSettings; gitlab?: GitLabSettings };

const GITHUB = ["APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET"];
const GITLAB = ["GITLAB_TOKEN", "GITLAB_WEBHOOK_SECRET"];

/** The variables that no planning process is given. */
export const serviceSecrets = [...GITHUB, ...GITLAB, "REDIS_URL"];

export const settingNames = [github, gitlab, service].flatMap(({ shape }) => Object.keys(shape));

/** Throws `UnusableInput`, naming each variable that is missing or wrong. */
export function parseEnvironment<T>(schema: z.ZodType<T>, env: NodeJS.ProcessEnv): T {
  const parsed = schema.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  throw new UnusableInput(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join("\n"));
}

/** A forge is on when any of its variables is set, and then needs them all. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const [hasGitHub, hasGitLab] = [GITHUB, GITLAB].map((names) => names.some((name) => env[name]));
  // All at once first, so that one start names everything that is wrong.
  parseEnvironment(z.object({ ...(hasGitHub && github.shape), ...(hasGitLab && gitlab.shape), ...service.shape }), env);
  const given = parseEnvironment(service, env);
  const state = env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state");
  return {
    ...given,
    dataDir: resolve(given.SYNCPLAN_DATA_DIR ?? join(state, "syncplan")),
    github: hasGitHub ? parseEnvironment(github, env) : undefined,
    gitlab: hasGitLab ? parseEnvironment(gitlab, env) : undefined,
  };
}

export function requireForge(settings: Settings): void {
  if (settings.github || settings.gitlab) return;
  throw new UnusableInput(
    `no forge is configured. For GitHub, set ${GITHUB.join(", ")} (\`syncplan setup\` makes them). For GitLab, set ${GITLAB.join(", ")}.`,
  );
}
