import type { Webhook } from "../bot/support/double.ts";

export type Undo = () => Promise<unknown>;

/** What a driver is given. The service's own variables are in `env`. */
export interface Access {
  env: Record<string, string>;
  /** The scratch repository, and a fork of it. */
  repository: string;
  fork?: string;
  /** That of a person who administers the repository, and that of a second one who may push to it. */
  token: string;
  secondToken?: string;
}

/** What people do on one forge, through its public API. The same driver runs against a double and the real thing. */
export interface Driver {
  /** A linear one is called `fast-forward`. */
  mergeMethods: string[];
  /** Sets what the contract needs of the whole repository. */
  prepare(): Promise<Undo>;
  cloneUrl(repository: string): Promise<string>;
  /** Makes a merge into the branch need both syncplan and the status `tests`. */
  protect(branch: string): Promise<Undo>;
  passTests(commit: string, branch: string): Promise<unknown>;
  open(pull: { branch: string; target: string; fromFork: boolean }): Promise<number>;
  /** Only where the forge has stacks of its own. From the bottom. */
  stack?(numbers: number[]): Promise<unknown>;
  head(number: number): Promise<string>;
  comments(number: number): Promise<string[]>;
  /** Resolves with whether the forge let it. */
  merge(number: number, method: string): Promise<boolean>;
  /** Unless it is merged or closed. */
  close(number: number): Promise<unknown>;
  rename(name: string): Promise<unknown>;
  /** A forge cannot reach the service under test, so the driver makes the webhooks from what its API says. */
  pullEvent(number: number): Promise<Webhook>;
  say(number: number, text: string, token?: string): Promise<Webhook>;
}

/** Calls a JSON API. A refusal is an error with its `status`. */
export function apiClient(root: string, headersFor: (token: string) => Record<string, string>, usual: string) {
  return async (method: string, path: string, body?: object, token = usual) => {
    const headers = { ...headersFor(token), ...(body && { "content-type": "application/json" }) };
    const reply = await fetch(`${root}/${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok)
      throw Object.assign(new Error(`${method} ${path}: ${reply.status} ${text}`), { status: reply.status });
    return JSON.parse(text || "null");
  };
}

/** Resolves with false where the forge answers that the merge is not allowed. */
export function unlessNotAllowed(merging: Promise<unknown>) {
  return merging.then(
    () => true,
    (error) => (error.status === 405 ? false : Promise.reject(error)),
  );
}

/** The settings of these names, as they are now. */
export function settingsLike(wanted: object, current: Record<string, unknown>) {
  return Object.fromEntries(Object.keys(wanted).map((key) => [key, current[key]]));
}
