import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Credential, RuntimeSettings } from "../settings/settings.ts";
import { readKeyring } from "./credentials.ts";
import { Http } from "./http.ts";

/**
 * Runs `work` with an HTTP client, and returns at the deadline at the latest. So `work` must record its results as it
 * goes.
 */
export async function withHttpFor(
  milliseconds: number,
  { runtime, signal }: { runtime: RuntimeSettings; signal?: AbortSignal },
  work: (http: Http, credentials: Credential[]) => Promise<unknown>,
): Promise<void> {
  const keyring = readKeyring(runtime);
  const end = new AbortController();
  const ended = AbortSignal.any([end.signal, ...(signal ? [signal] : [])]);
  setMaxListeners(0, ended);
  const http = new Http(runtime, ended, keyring.authorities);
  // The forge's own login opens every repository on it.
  const credentials = keyring.credentials.filter((credential) => !runtime.credentials.includes(credential));
  try {
    await Promise.race([work(http, credentials), sleep(milliseconds, undefined, { signal: ended })]);
  } finally {
    end.abort();
    await http.close();
  }
}
