import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";

/** Until when each account must leave the forge alone, in milliseconds since the epoch. */
export interface RateLimitPauses {
  get(account: string): Promise<number | undefined>;
  set(account: string, until: number): Promise<void>;
}

export type FetchFor = (account: string) => typeof fetch;

const TRIES = 4;
const TIMEOUT_MS = 30_000;
/** A longer pause is spent in the queue, where it holds no worker. */
const LONGEST_WAIT_MS = 65_000;

/**
 * The forges' libraries send a failed POST again, which can double a comment, and none shares a rate limit
 * between workers. This `fetch` repeats a POST only after a rate limit, which says that nothing was done.
 */
export function forgeFetch(pauses: RateLimitPauses = localPauses(), observe?: (status: number) => void): FetchFor {
  return (account) => async (url, init) => {
    const repeatable = init?.method !== "POST";
    for (let tried = 1; ; tried++) {
      if (!(await waitOut(pauses, account))) {
        return Response.json({ message: "Waiting for the rate limit" }, { status: 429 });
      }
      const response = await fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
      observe?.(response.status);
      const pause = await pauseAskedFor(response);
      if (pause === undefined && (response.status < 500 || !repeatable || tried === TRIES)) return response;

      const body = await response.text();
      if (pause === undefined) await sleep(100 * 2 ** tried);
      else await pauses.set(account, Math.max(Date.now() + pause, (await pauses.get(account)) ?? 0));
      // Report a rate limit as 429, since callers would take GitHub's 403 for a missing permission.
      if (tried === TRIES) return new Response(body, { status: 429 });
    }
  };
}

/** False when the pause is too long to wait for here. Another request may lengthen it meanwhile. */
async function waitOut(pauses: RateLimitPauses, account: string): Promise<boolean> {
  for (;;) {
    const wait = ((await pauses.get(account)) ?? 0) - Date.now();
    if (wait <= 0 || wait > LONGEST_WAIT_MS) return wait <= 0;
    await sleep(wait);
  }
}

async function pauseAskedFor(response: Response): Promise<number | undefined> {
  const { status, headers } = response;
  const after = headers.get("retry-after");
  if (status !== 403 && status !== 429) return undefined;
  if (after) return Math.max(/^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now() || 0, 100);
  const limit = (name: string): string | null => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  if (limit("remaining") === "0" && limit("reset")) return Math.max(Number(limit("reset")) * 1000 - Date.now(), 1000);
  // With no header, GitHub asks for a minute.
  return status === 429 || /rate limit/i.test(await response.clone().text()) ? 60_000 : undefined;
}

function localPauses(): RateLimitPauses {
  const pauses = new Map<string, number>();
  return {
    get: async (account) => pauses.get(account),
    set: async (account, until) => void pauses.set(account, until),
  };
}

export function statusOf(error: unknown): number | undefined {
  return z.object({ status: z.number() }).safeParse(error).data?.status;
}

/**
 * Whether the forge said no for good. Not so for a token that may have just expired, or for 409, which is GitLab's
 * lock.
 */
export function isRefusal(error: unknown): boolean {
  const status = statusOf(error) ?? 500;
  return status === 501 || (status >= 400 && status < 500 && ![401, 408, 409, 429].includes(status));
}

/** For a call that the review can do without. A temporary fault is still thrown, to be tried again. */
export async function unlessRefused<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isRefusal(error) || error instanceof z.ZodError) return undefined;
    throw error;
  }
}

/** An error's own fields can hold a request and its token, and its later lines a manifest's text. */
export function describeError(error: unknown): string {
  if (error instanceof z.ZodError) return `unexpected data: ${z.prettifyError(error).replace(/\s+/g, " ")}`;
  const [line = ""] = (error instanceof Error ? error.message : String(error)).split("\n");
  return [statusOf(error), line.slice(0, 500)].filter(Boolean).join(" ");
}

/** An error like the forge's own, for a request that we know it would refuse. */
export function refusal(status: number, message: string): Error {
  return Object.assign(new Error(message), { status });
}

/** For a question whose answer may be 404. Any other refusal is thrown. */
export function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error) => (statusOf(error) === 404 ? undefined : Promise.reject(error)));
}

/** Where a repository is asked for by name, another may have taken that name since. */
export function requireSameRepository(expected: number, actual: number | undefined): void {
  if (expected && actual && expected !== actual) throw refusal(404, "another repository has its name now");
}
