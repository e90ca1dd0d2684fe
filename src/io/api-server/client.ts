import { setTimeout as sleep } from "node:timers/promises";
import { Client, type Dispatcher } from "undici";
import type { Json, JsonObject } from "../../model/json.ts";
import { NotChecked } from "../errors.ts";
import type { ControlPlane, USERS } from "./launch.ts";

const REQUEST_MS = 20_000;
const PROOF_MS = 60_000;
const POLL_MS = 15;

export interface ApiReply {
  status: number;
  body: Json;
  warnings: string[];
}

export interface ApiCall {
  method: Dispatcher.HttpMethod;
  path: string;
  body?: Json;
  contentType?: string;
  user?: keyof typeof USERS;
}

/** Talks to a control plane of our own: to the API server, and directly to its etcd. */
export class ControlPlaneClient {
  readonly #plane: ControlPlane;
  readonly #api: Client;
  readonly #etcd: Client;

  constructor(plane: ControlPlane) {
    const limits = { headersTimeout: REQUEST_MS, bodyTimeout: REQUEST_MS };
    this.#plane = plane;
    // The server signs its own certificate. It is known by its socket, which only we can reach.
    this.#api = new Client("https://localhost", {
      ...limits,
      connect: { socketPath: plane.apiSocket, rejectUnauthorized: false },
    });
    this.#etcd = new Client("http://localhost", { ...limits, socketPath: plane.etcdSocket });
  }

  async call({ method, path, body, contentType = "application/json", user = "setup" }: ApiCall): Promise<ApiReply> {
    const headers = { authorization: `Bearer ${this.#plane.tokens[user]}`, "content-type": contentType };
    const reply = await this.#api.request({ method, path, headers, body: JSON.stringify(body) });
    const text = await reply.body.text();
    const isJson = String(reply.headers["content-type"]).includes("json");
    return {
      status: reply.statusCode,
      body: isJson ? JSON.parse(text) : text,
      warnings: [reply.headers.warning ?? []].flat(),
    };
  }

  /** Writes an object straight into storage, past validation and admission; with none, deletes the key. */
  async store(key: string, object: JsonObject | undefined): Promise<void> {
    const encode = (text: string): string => Buffer.from(text).toString("base64");
    const body = JSON.stringify({ key: encode(key), value: object && encode(JSON.stringify(object)) });
    const reply = await this.#etcd.request({ method: "POST", path: `/v3/kv/${object ? "put" : "deleterange"}`, body });
    await reply.body.dump();
    if (reply.statusCode !== 200)
      throw new NotChecked({ kind: "tool-failed", tool: "etcd", output: `status ${reply.statusCode}` });
  }

  /** Repeats a call until its reply shows that the server has caught up. False if that takes too long. */
  async shows(call: ApiCall, isProof: (reply: ApiReply) => boolean, withinMs: number): Promise<boolean> {
    // A cache mostly catches up within a moment, so the pauses start short.
    let pauseMs = 1;
    for (const start = performance.now(); performance.now() - start < withinMs; await sleep(pauseMs)) {
      pauseMs = Math.min(2 * pauseMs, POLL_MS);
      this.#plane.ended.throwIfAborted();
      const reply = await this.call(call).catch(() => undefined);
      if (reply && isProof(reply)) return true;
    }
    return false;
  }

  /** As `shows`, and throws `NotChecked` if that takes too long. */
  async until(call: ApiCall, isProof: (reply: ApiReply) => boolean): Promise<void> {
    if (await this.shows(call, isProof, PROOF_MS)) return;
    const output = `${call.path} was not ready after ${PROOF_MS / 1000} s`;
    throw new NotChecked({ kind: "tool-failed", tool: "kube-apiserver", output });
  }

  async close(): Promise<void> {
    await Promise.all([this.#api.destroy(), this.#etcd.destroy()]);
  }
}
