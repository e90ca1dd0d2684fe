import { isIP, type LookupFunction } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { keyOf } from "../../util/hash.ts";
import { NotChecked } from "../errors.ts";
import type { Credential, RuntimeSettings } from "../settings/settings.ts";
import { admit } from "./guard.ts";

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

/** It goes to the URL's own origin, and not along a redirect to another. */
export interface HttpLogin extends Pick<Credential, "certificate" | "insecure"> {
  authorization?: string;
}

export interface HttpOptions extends HttpLogin {
  accept?: string;
  method?: "GET" | "HEAD" | "POST";
  /** For a question that is not worth a second try. */
  once?: boolean;
}

const RETRY_AFTER_MS = [250, 1500];
const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 120_000;
const LASTING = /ENOTFOUND|CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_SSL|MAX_SIZE|INVALID/;

export function parseUrl(url: string, base?: string): URL {
  const parsed = URL.canParse(url, base) ? new URL(url, base) : undefined;
  if (parsed?.protocol === "https:" || parsed?.protocol === "http:") return parsed;
  throw new NotChecked({ kind: "unsupported-url", url: url.replace(/\/\/.*@/, "//") });
}

export function bodyOf({ status, body }: HttpReply, url: string): Buffer {
  if (status === 200) return body;
  const { host, pathname } = parseUrl(url);
  const isLocked = status === 401 || status === 403;
  throw new NotChecked({ kind: isLocked ? "access-denied" : "http-error", url: host + pathname, status });
}

/** Downloads under the operator's rules, through its proxy, and retries an outage. Throws `NotChecked`. */
export class Http {
  readonly #runtime: RuntimeSettings;
  readonly #signal: AbortSignal | undefined;
  readonly #authorities: ReadonlyMap<string, string>;
  readonly #agents = new Map<string, Dispatcher>();
  /** A host that is down is not waited for again within one plan. */
  readonly #down = new Map<string, NotChecked>();

  /** `authorities` has a private certificate authority for some host names. */
  constructor(runtime: RuntimeSettings, signal?: AbortSignal, authorities: ReadonlyMap<string, string> = new Map()) {
    this.#authorities = authorities;
    this.#runtime = runtime;
    this.#signal = signal;
  }

  async get(address: string, options: HttpOptions = {}): Promise<HttpReply> {
    const { accept, once, method } = options;
    const first = parseUrl(address);
    for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const addresses = await admit(url, this.#runtime, hops > 0);
      const reply = await this.#retrying(
        url,
        url.origin === first.origin ? options : { accept, once, method: method === "HEAD" ? method : undefined },
        addresses,
      );
      const { location } = reply.headers;
      if (reply.status < 300 || reply.status > 399 || typeof location !== "string") return reply;
      url = parseUrl(location, url.href);
    }
    throw new NotChecked({ kind: "bad-download", from: first.host, fault: "redirect-loop" });
  }

  async download(url: string, options?: HttpOptions): Promise<Buffer> {
    return bodyOf(await this.get(url, options), url);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }

  async #retrying(url: URL, options: HttpOptions, addresses?: string[]): Promise<HttpReply> {
    for (let tries = 0; ; tries++) {
      const down = this.#down.get(url.host);
      if (down) throw down;
      const wait = options.once ? undefined : RETRY_AFTER_MS[tries];
      try {
        const reply = await this.#once(url, options, addresses);
        if (!wait || (reply.status < 500 && reply.status !== 429)) return reply;
      } catch (error) {
        this.#signal?.throwIfAborted();
        const cause = error instanceof Error ? String("code" in error ? error.code : error.name) : "unknown";
        if (cause.includes("MAX_SIZE")) {
          throw new NotChecked({ kind: "limit", limit: "download", subject: url.host + url.pathname });
        }
        if (!wait || LASTING.test(cause)) {
          this.#down.set(url.host, new NotChecked({ kind: "unreachable", host: url.host, code: cause }));
          continue;
        }
      }
      await sleep(wait, undefined, { signal: this.#signal });
    }
  }

  async #once(
    url: URL,
    { authorization, accept, method, certificate, insecure }: HttpOptions,
    addresses?: string[],
  ): Promise<HttpReply> {
    const { request, EnvHttpProxyAgent } = await import("undici");
    const { network, limits } = this.#runtime;
    const tls = { ...certificate, ca: this.#authorities.get(url.hostname), rejectUnauthorized: !insecure };
    const agentKey = keyOf(url.host, tls);
    const dispatcher =
      this.#agents.get(agentKey) ??
      new EnvHttpProxyAgent({
        httpProxy: network.http_proxy ?? network.HTTP_PROXY ?? "",
        httpsProxy: network.https_proxy ?? network.HTTPS_PROXY ?? "",
        noProxy: network.no_proxy ?? network.NO_PROXY ?? "",
        maxResponseSize: limits.downloadBytes,
        connect: { ...tls, ...(addresses && { lookup: pinnedTo(addresses) }) },
        requestTls: tls,
      });
    this.#agents.set(agentKey, dispatcher);
    const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(this.#signal ? [this.#signal] : [])]);
    const headers = { "user-agent": "syncplan", authorization, accept };
    const reply = await request(url, { method, dispatcher, signal, headers, headersTimeout: 30_000 });
    return { status: reply.statusCode, headers: reply.headers, body: Buffer.from(await reply.body.arrayBuffer()) };
  }
}

function pinnedTo(addresses: string[]): LookupFunction {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_host, options, answer) => {
    if (!found[0]) answer(Object.assign(new Error("no address"), { code: "ENOTFOUND" }), []);
    else if (options.all) answer(null, found);
    else answer(null, found[0].address, found[0].family);
  };
}
