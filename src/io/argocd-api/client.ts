import { setMaxListeners } from "node:events";
import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";
import { gunzipSync } from "node:zlib";
import { EnvHttpProxyAgent, request } from "undici";
import * as z from "zod";
import { NotChecked } from "../errors.ts";
import type { ArgoServer } from "../settings/argocd-servers.ts";
import type { RuntimeSettings } from "../settings/settings.ts";

/** Reads Argo CD's API. It can send nothing but GET, and asks for no refresh. Throws `NotChecked`. */
export class ArgoClient {
  readonly server: ArgoServer;
  readonly #agent: EnvHttpProxyAgent;
  readonly #seconds: number;
  readonly #maxBytes: number;

  private constructor(server: ArgoServer, agent: EnvHttpProxyAgent, seconds: number, maxBytes: number) {
    this.server = server;
    this.#agent = agent;
    this.#seconds = seconds;
    this.#maxBytes = maxBytes;
  }

  static async open(server: ArgoServer, { network, limits, live }: RuntimeSettings): Promise<ArgoClient> {
    const tls = live.caFile ? { ca: [...rootCertificates, await readFile(live.caFile, "utf8")] } : undefined;
    const agent = new EnvHttpProxyAgent({
      httpProxy: network.http_proxy ?? network.HTTP_PROXY ?? "",
      httpsProxy: network.https_proxy ?? network.HTTPS_PROXY ?? "",
      noProxy: network.no_proxy ?? network.NO_PROXY ?? "",
      maxResponseSize: limits.downloadBytes,
      connect: tls,
      requestTls: tls,
    });
    return new ArgoClient(server, agent, live.timeoutSeconds, limits.downloadBytes);
  }

  /** One deadline for a whole round of requests, so that a slow server costs its timeout once. */
  deadline(signal: AbortSignal | undefined): AbortSignal {
    const timer = new AbortController();
    // `AbortSignal.any` holds a timeout signal weakly on Node 20, which can then be collected before it fires.
    setTimeout(() => timer.abort(), this.#seconds * 1000).unref();
    const deadline = AbortSignal.any([timer.signal, ...(signal ? [signal] : [])]);
    setMaxListeners(0, deadline);
    return deadline;
  }

  get<T>(path: string, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    return this.#get(`v1/${path}`, schema, signal);
  }

  /** Such as `3.4.3`. */
  async version(signal: AbortSignal): Promise<string | undefined> {
    const { Version } = await this.#get("version", z.object({ Version: z.string() }), signal);
    return /\d+\.\d+(\.\d+)?/.exec(Version)?.[0];
  }

  async #get<T>(path: string, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const { url, token } = this.server;
    const { host } = new URL(url);
    try {
      const { statusCode, headers, body } = await request(`${url}/api/${path}`, {
        dispatcher: this.#agent,
        signal,
        headers: { authorization: `Bearer ${token}`, "accept-encoding": "gzip" },
      });
      if (statusCode === 200) {
        const sent = Buffer.from(await body.arrayBuffer());
        const content =
          headers["content-encoding"] === "gzip" ? gunzipSync(sent, { maxOutputLength: this.#maxBytes }) : sent;
        return schema.parse(JSON.parse(content.toString()));
      }
      await body.dump();
      throw new NotChecked({ kind: "argocd-status", host, status: statusCode });
    } catch (error) {
      if (error instanceof NotChecked) throw error;
      if (signal.aborted) throw new NotChecked({ kind: "argocd-timeout", host, seconds: this.#seconds });
      // Only the code: a parser's message can quote the reply.
      const code = error instanceof Error && "code" in error ? String(error.code) : undefined;
      throw new NotChecked({ kind: "argocd-unreachable", host, code });
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}
