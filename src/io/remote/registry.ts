import { hash } from "node:crypto";
import { at, type Json, listAt, stringAt } from "../../model/json.ts";
import { unique } from "../../util/group.ts";
import { NotChecked, Refused } from "../errors.ts";
import type { Credential } from "../settings/settings.ts";
import { loginOf } from "./credentials.ts";
import type { HttpOptions } from "./http.ts";
import { bodyOf, type Http, type HttpReply, parseUrl } from "./http.ts";
import { bestVersion, isConstraint } from "./versions.ts";

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";
const IMAGE = [
  MANIFEST,
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
].join(", ");
const CONTENT = /tar([+.]gzip)?$/;
const MAX_PAGES = 100;

function jsonOf(reply: HttpReply, url: string): Json {
  const body = bodyOf(reply, url);
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new NotChecked({ kind: "bad-download", from: parseUrl(url).host, fault: "no-json" });
  }
}

export interface FoundImage {
  digest?: string;
  /** Where the registry limits pulls. */
  pullsLeft?: number;
}

/** One repository of an OCI registry, read through the distribution API. */
export class Registry {
  readonly #http: Http;
  readonly #name: string;
  readonly #api: string;
  readonly #credential: Credential | undefined;
  #authorization: string | undefined;

  /** `name` is `host/path`. */
  constructor(http: Http, name: string, credential: Credential | undefined) {
    const { host, pathname } = parseUrl(`https://${name}`);
    // As in Docker and Helm, a registry on this machine needs no certificate.
    const scheme = credential?.plainHttp || /^(localhost|127\.0\.0\.1)(:|$)/.test(host) ? "http" : "https";
    this.#api = `${scheme}://${host === "docker.io" ? "registry-1.docker.io" : host}/v2${pathname}`;
    this.#http = http;
    this.#name = name;
    this.#credential = credential;
  }

  /** A tag, a digest or a version range → the tag, and the digest of its content. */
  async resolve(revision: string): Promise<{ version: string; layer: string; isChart: boolean }> {
    const version = isConstraint(revision)
      ? bestVersion(
          (await this.tags()).map((tag) => tag.replaceAll("_", "+")),
          revision,
        )
      : revision;
    const url = `${this.#api}/manifests/${encodeURIComponent(version?.replaceAll("+", "_") ?? "").replace("%3A", ":")}`;
    const reply = version ? await this.#get(url) : undefined;
    if (!version || !reply || reply.status === 404) {
      throw new Refused(`${this.#name}: version "${revision}" not found`, undefined, "revision");
    }
    const layers = listAt(jsonOf(reply, url), "layers");
    const [content, ...others] = layers.filter((layer) => CONTENT.test(stringAt(layer, "mediaType") ?? ""));
    const layer = stringAt(content, "digest");
    if (!layer || others.length) throw new Refused(`${this.#name}: expected only a single oci content layer`);
    return { version, layer, isChart: Boolean(stringAt(content, "mediaType")?.includes("helm.chart")) };
  }

  async blob(digest: string): Promise<Buffer> {
    const url = `${this.#api}/blobs/${digest.replace(/[^\w:]/g, "")}`;
    const content = bodyOf(await this.#get(url), url);
    if (`sha256:${hash("sha256", content)}` === digest) return content;
    throw new NotChecked({ kind: "bad-download", from: this.#name, fault: "wrong-digest" });
  }

  /** Asks by HEAD, which Docker Hub does not count as a pull. Undefined if the registry has no such tag or digest. */
  async findImage(reference: string): Promise<FoundImage | undefined> {
    const url = `${this.#api}/manifests/${reference}`;
    const reply = await this.#get(url, { accept: IMAGE, method: "HEAD", once: true });
    if (reply.status === 404) return undefined;
    bodyOf(reply, url);
    const { "docker-content-digest": digest, "ratelimit-remaining": remaining } = reply.headers;
    return {
      digest: typeof digest === "string" && /^\w+:\w+$/.test(digest) ? digest : undefined,
      pullsLeft: remaining ? Number.parseInt(String(remaining), 10) : undefined,
    };
  }

  /** Such as `linux/arm64`. */
  async platformsOf(reference: string): Promise<string[]> {
    const read = async (url: string): Promise<Json> => jsonOf(await this.#get(url, { accept: IMAGE, once: true }), url);
    const manifest = await read(`${this.#api}/manifests/${reference}`);
    const config = stringAt(manifest, "config", "digest")?.replace(/[^\w:]/g, "");
    const platforms = config
      ? [await read(`${this.#api}/blobs/${config}`)]
      : listAt(manifest, "manifests").map((one) => at(one, "platform"));
    const names = platforms.map((one) =>
      ["os", "architecture"].map((key) => stringAt(one, key) ?? "unknown").join("/"),
    );
    // An attestation is listed as an image for no platform.
    return unique(names.filter((name) => !name.includes("unknown")));
  }

  async tags(mostPages = MAX_PAGES): Promise<string[]> {
    const tags: string[] = [];
    for (let query: string | undefined = "", page = 0; query !== undefined && page < mostPages; page++) {
      const url: string = `${this.#api}/tags/list${query}`;
      const reply = await this.#get(url);
      tags.push(...listAt(jsonOf(reply, url), "tags").map(String));
      query = /<[^?>]*(\?[^>]*)>/.exec(String(reply.headers.link))?.[1];
    }
    return tags;
  }

  async #get(url: string, options: HttpOptions = { accept: MANIFEST }): Promise<HttpReply> {
    const send = (): Promise<HttpReply> =>
      this.#http.get(url, { ...loginOf(this.#credential), ...options, authorization: this.#authorization });
    const reply = await send();
    if (reply.status !== 401) return reply;
    this.#authorization = await this.#answer(String(reply.headers["www-authenticate"]));
    return this.#authorization ? send() : reply;
  }

  async #answer(challenge: string): Promise<string | undefined> {
    const login = loginOf(this.#credential);
    const { realm, ...query } = Object.fromEntries(
      [...challenge.matchAll(/(\w+)="([^"]*)"/g)].map((pair) => pair.slice(1)),
    );
    if (!/^bearer/i.test(challenge) || !realm) return login.authorization;
    const url = parseUrl(realm);
    for (const key of ["service", "scope"]) if (query[key]) url.searchParams.set(key, query[key]);
    // As in Docker and Helm, the login goes to the token service that the registry names, but never from HTTPS to HTTP.
    const isSafe = url.protocol === "https:" || this.#api.startsWith("http:");
    const grant = jsonOf(await this.#http.get(url.href, isSafe ? login : {}), url.href);
    return `Bearer ${stringAt(grant, "token") ?? stringAt(grant, "access_token")}`;
  }
}
