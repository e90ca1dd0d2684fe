import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { stringAt } from "../../model/json.ts";
import { decodeText } from "../../model/kube/yaml.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import type { Cache } from "../disk/cache.ts";
import { NotChecked, Refused } from "../errors.ts";
import { Snapshot } from "../git/snapshot.ts";
import { repositoryId, withoutPassword } from "../git/url.ts";
import type { Credential, RuntimeSettings } from "../settings/settings.ts";
import { readFolder, unpack } from "./archive.ts";
import { entriesIn } from "./chart-index.ts";
import { credentialFor, loginOf } from "./credentials.ts";
import { type Http, parseUrl } from "./http.ts";
import { Registry } from "./registry.ts";
import { bestVersion, isExactVersion } from "./versions.ts";

export interface Download {
  version: string;
  files: Snapshot;
}

export function localFolderFor({ localRepositories }: RuntimeSettings, url: string): string | undefined {
  return localRepositories.find((local) => repositoryId(local.url) === repositoryId(url))?.folder;
}

/** Charts, OCI artifacts and single files. An exact chart version is kept; a range or a tag is resolved in each plan. */
export class Downloads {
  readonly #runtime: RuntimeSettings;
  readonly #http: Http;
  readonly #cache: Cache;
  readonly #credentials: readonly Credential[];
  readonly #packages = new Memo<Promise<Download>>();
  readonly #indexes = new Memo<Promise<string>>();
  readonly #files = new Memo<Promise<Buffer>>();

  constructor(runtime: RuntimeSettings, http: Http, cache: Cache, credentials: readonly Credential[]) {
    this.#runtime = runtime;
    this.#http = http;
    this.#cache = cache;
    // Leave out the forge's own login: through raw-file URLs, it would open every repository on the forge.
    this.#credentials = credentials.filter((credential) => !runtime.credentials.includes(credential));
  }

  /**
   * The chart's folder is the root of `files`. `repository` is a URL, a registry path, or `@name`.
   * With `passCredentials`, its login also goes to another server that its index names for the archive.
   */
  chart(repository: string, name: string, constraint: string, passCredentials = false): Promise<Download> {
    return this.#packages.get(keyOf(repository, name, constraint, passCredentials), async () => {
      const url = this.#urlOf(repository).replace(/\/$/, "");
      const folder = localFolderFor(this.#runtime, url);
      if (folder) return this.#localChart(url, folder, name, constraint || "*");
      const keyFor = (version: string): string => keyOf("chart", url, name, version);
      const kept = isExactVersion(constraint) ? this.#cache.get(keyFor(constraint)) : undefined;
      if (kept) return { version: constraint, files: await this.#open(kept, true) };
      const { version, download } = /^https?:/.test(url)
        ? await this.#inIndex(url, name, constraint || "*", passCredentials)
        : await this.#inRegistry(url, name, constraint || "*");
      const archive = (isExactVersion(version) && this.#cache.get(keyFor(version))) || (await download());
      const files = await this.#open(archive, true);
      this.#cache.put(keyFor(version), archive);
      return { version: isExactVersion(constraint) ? constraint : version, files };
    });
  }

  /** A source whose `repoURL` starts with `oci://`. */
  artifact(url: string, revision: string): Promise<Download> {
    return this.#packages.get(keyOf(url, revision), async () => {
      const folder = localFolderFor(this.#runtime, url);
      if (folder) return { version: revision, files: Snapshot.of(await readFolder(folder)) };
      const registry = this.#registry(url);
      const { version, layer, isChart } = await registry.resolve(revision || "latest");
      const archive = await this.#cache.through(keyOf("layer", url, layer), () => registry.blob(layer));
      return { version: isChart ? version : layer, files: await this.#open(archive, isChart) };
    });
  }

  /** Argo CD sends no credential for a file that is named by URL, so neither do we. */
  file(url: string): Promise<Buffer> {
    return this.#files.get(url, async () => {
      const id = repositoryId(parseUrl(url).href);
      const local = this.#runtime.localRepositories.find((mapped) => id.startsWith(`${repositoryId(mapped.url)}/`));
      if (!local) return this.#http.download(url);
      const path = parseUrl(url).pathname.slice(repositoryId(local.url).length - id.length);
      return readFile(join(local.folder, path)).catch(() => {
        throw new NotChecked({ kind: "not-in-local-folder", repository: local.url, missing: path });
      });
    });
  }

  #urlOf(repository: string): string {
    const alias = /^(?:@|alias:)(.*)/.exec(repository)?.[1];
    if (alias === undefined) return withoutPassword(repository);
    const url = this.#credentials.find(({ name }) => name === alias)?.url;
    if (url) return url;
    throw new NotChecked({ kind: "unknown-repository-name", name: alias });
  }

  async #open(archive: Buffer, isChart: boolean): Promise<Snapshot> {
    const files = [...(await unpack(archive, this.#runtime.limits.downloadBytes))];
    return Snapshot.of(isChart ? files.map(([path, content]) => [path.replace(/^[^/]*\//, ""), content]) : files);
  }

  #registry(url: string): Registry {
    const name = url.replace(/^oci:\/\//, "").replace(/\/$/, "");
    return new Registry(this.#http, name, credentialFor(this.#credentials, `oci://${name}`));
  }

  async #inRegistry(url: string, name: string, constraint: string): Promise<Offer> {
    const registry = this.#registry(`${url}/${name}`);
    const { version, layer } = await registry.resolve(constraint);
    return { version, download: () => registry.blob(layer) };
  }

  async #inIndex(url: string, name: string, constraint: string, passCredentials: boolean): Promise<Offer> {
    const login = loginOf(credentialFor(this.#credentials, parseUrl(url).href));
    const index = await this.#indexes.get(url, async () =>
      decodeText(await this.#http.download(`${url}/index.yaml`, login)),
    );
    const offers = entriesIn(index, name);
    if (!offers) throw new NotChecked({ kind: "bad-download", from: url, fault: "no-index" });
    const version = bestVersion(
      offers.map((offer) => offer.version),
      constraint,
    );
    const offer = offers.find((candidate) => candidate.version === version);
    if (!offer) {
      throw new Refused(
        `chart "${name}" version "${constraint}" not found in ${url} repository`,
        undefined,
        "revision",
      );
    }
    if (offer.url.startsWith("oci://")) return this.#inRegistry(offer.url.replace(/\/[^/]*$/, ""), name, offer.version);
    const archive = parseUrl(offer.url, `${url}/`);
    const isOwn = archive.origin === parseUrl(url).origin;
    const isPassedOn = passCredentials && (archive.protocol === "https:" || url.startsWith("http:"));
    const archiveLogin = isOwn || isPassedOn ? login : loginOf(credentialFor(this.#credentials, archive.href));
    return { version: offer.version, download: () => this.#http.download(archive.href, archiveLogin) };
  }

  /** The folder holds `NAME-VERSION.tgz` archives, or the chart unpacked as `NAME`. */
  async #localChart(url: string, folder: string, name: string, constraint: string): Promise<Download> {
    const names: string[] = await readdir(folder).catch(() => []);
    const archives = names.filter((file) => file.startsWith(`${name}-`) && file.endsWith(".tgz"));
    const version = bestVersion(
      archives.map((file) => file.slice(name.length + 1, -".tgz".length)),
      constraint,
    );
    if (version)
      return { version, files: await this.#open(await readFile(join(folder, `${name}-${version}.tgz`)), true) };
    const files = Snapshot.of(names.includes(name) ? await readFolder(join(folder, name)) : []);
    const unpacked = bestVersion([stringAt(await files.object("Chart.yaml"), "version") ?? ""], constraint);
    if (unpacked) return { version: unpacked, files };
    throw new NotChecked({ kind: "not-in-local-folder", repository: url, missing: `${name} ${constraint}` });
  }
}

interface Offer {
  version: string;
  download: () => Promise<Buffer>;
}
