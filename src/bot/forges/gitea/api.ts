import * as z from "zod";

const PAGE_SIZE = 50;

/** Gitea's REST API. A call that it refuses throws an error with a `status`. */
export class GiteaApi {
  readonly #url: string;
  readonly #token: string;
  readonly #fetch: typeof fetch;

  constructor(url: string, token: string, fetch: typeof globalThis.fetch) {
    this.#url = url;
    this.#token = token;
    this.#fetch = fetch;
  }

  async #request(method: string, path: string, body?: object): Promise<{ data: unknown; headers: Headers }> {
    const response = await this.#fetch(`${this.#url}/api/v1/${path}`, {
      method,
      headers: { authorization: `token ${this.#token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    const { status, headers } = response;
    if (!response.ok) throw Object.assign(new Error(`${method} ${path}: ${text}`), { status });
    return { data: JSON.parse(text || "null"), headers };
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return schema.parse((await this.#request("GET", path)).data);
  }

  async send(method: "POST" | "PATCH" | "DELETE", path: string, body?: object): Promise<unknown> {
    return (await this.#request(method, path, body)).data;
  }

  /** Reads every page. The server may ignore our page size, so its total count tells when the list is complete. */
  async list<T>(path: string, item: z.ZodType<T>, query: Record<string, string> = {}): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page++) {
      const search = new URLSearchParams({ ...query, page: String(page), limit: String(PAGE_SIZE) });
      const { data, headers } = await this.#request("GET", `${path}?${search}`);
      const found = z.array(item).parse(data);
      items.push(...found);
      if (found.length === 0 || items.length >= Number(headers.get("x-total-count"))) return items;
    }
  }
}

/** A path of the API from names that people chose. A slash in one stays a slash, as in `owner/name`. */
export function apiPath(...parts: (string | number)[]): string {
  return parts.join("/").split("/").map(encodeURIComponent).join("/");
}
