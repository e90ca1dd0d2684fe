import { createRequesterFn } from "@gitbeaker/requester-utils";
import { Gitlab } from "@gitbeaker/rest";

export type GitLabApi = InstanceType<typeof Gitlab<false>>;

/** Gitbeaker's own requester repeats a POST on 502, ignores `Retry-After`, and drops the status of what it gave up on. */
export function gitlabApi(host: string, token: string, fetch: typeof globalThis.fetch): GitLabApi {
  const requesterFn = createRequesterFn(
    async (_, options) => options,
    async (endpoint, options = {}) => {
      const { prefixUrl, searchParams, method, headers, body } = options as RequestInit & Record<string, string>;
      const url = new URL(endpoint, String(prefixUrl).replace(/\/?$/, "/"));
      url.search = searchParams ?? "";
      // `fetch` would carry the token's header to wherever a redirect points.
      const response = await fetch(url, { method, headers, body, redirect: "error" });
      const text = await response.text();
      const { status } = response;
      if (!response.ok) throw Object.assign(new Error(`${method} ${endpoint}: ${text}`), { status });
      return { status, headers: Object.fromEntries(response.headers), body: JSON.parse(text || "null") };
    },
  );
  return new Gitlab<false>({ host, token, requesterFn });
}
