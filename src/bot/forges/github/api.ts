import type { Logger } from "pino";
import { Probot, ProbotOctokit } from "probot";
import type { GitHubSettings } from "./settings.ts";

export type GitHubApi = InstanceType<typeof ProbotOctokit>;

/** Our `fetch` does the waiting and the retrying. */
const plain = { throttle: { enabled: false }, retry: { enabled: false } };

/**
 * Older Enterprise Servers know only the first version, which GitHub supports until March 2028. Of what the second
 * removes, we read only `merge_commit_sha`, and can do without it.
 */
export function apiVersionAt(now: Date): string {
  return now < new Date("2028-03-01") ? "2022-11-28" : "2026-03-10";
}

function versioned(fetch: typeof globalThis.fetch): typeof globalThis.fetch {
  return (url, init) => {
    const headers = new Headers(init?.headers);
    headers.set("x-github-api-version", apiVersionAt(new Date()));
    return fetch(url, { ...init, headers });
  };
}

export function tokenApi(baseUrl: string, token: string | undefined, fetch: typeof globalThis.fetch): GitHubApi {
  return new ProbotOctokit({
    ...plain,
    baseUrl,
    auth: token ? { token } : undefined,
    request: { fetch: versioned(fetch) },
  });
}

/** Not `createProbot`, which reads `REDIS_URL` and then installs a client for it. */
export function openApp(settings: GitHubSettings, fetch: typeof globalThis.fetch, log: Logger): Promise<Probot> {
  const { APP_ID: appId, PRIVATE_KEY: privateKey, WEBHOOK_SECRET: secret, GITHUB_API_URL: baseUrl } = settings;
  // Left to itself, Probot asks github.com for an installation's token, whatever `baseUrl` says.
  const { request } = tokenApi(baseUrl, undefined, fetch);
  const Octokit = ProbotOctokit.defaults((options: { auth?: object }) => ({
    ...options,
    ...plain,
    auth: { ...options.auth, request },
  }));
  return new Probot({ appId, privateKey, secret, baseUrl, log, Octokit, request: { fetch: versioned(fetch) } }).ready();
}

export function splitName(name: string): { owner: string; repo: string } {
  const [owner = "", repo = ""] = name.split("/");
  return { owner, repo };
}
