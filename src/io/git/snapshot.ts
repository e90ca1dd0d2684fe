import { hash } from "node:crypto";
import { isObject, type Json, type JsonObject } from "../../model/json.ts";
import { decodeText, parseYamlDocuments, YamlError } from "../../model/kube/yaml.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { ContentMemo } from "../../util/content-memo.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo, once } from "../../util/memo.ts";
import { escapes, globBase, globMatcher, isWithin, joinPath, lineageOf, parentOf } from "../../util/paths.ts";
import { NotChecked } from "../errors.ts";

export type TreeEntryType = "file" | "program" | "link" | "folder" | "submodule";

export interface TreeEntry {
  type: TreeEntryType;
  /** Names the content; for a folder, all that is in it. */
  id: string;
  size: number;
  /** The clone lacks its content. */
  isMissing?: boolean;
  /** For a submodule: why its files are not here. */
  unfetched?: UncheckedCause;
}

type Reader = (entry: TreeEntry) => Promise<Buffer>;

const UNSAFE_PATH = /(^|\/)(\.\.?|\.git|)(\/|$)/i;
const MAX_LINKS = 40;

/** A read-only tree of files: a commit, an archive or a folder. No path in it, and no link, leads outside. */
export class Snapshot {
  readonly #entries: Map<string, TreeEntry>;
  readonly #children = new Map<string, string[]>();
  readonly #links: Map<string, string>;
  readonly #reader: Reader;
  readonly #maxFileBytes: number;
  readonly #memo: ContentMemo;
  readonly #files = new Memo<string[]>();
  readonly #documents = new Memo<Promise<Json[]>>();

  private constructor(
    entries: Map<string, TreeEntry>,
    links: Map<string, string>,
    reader: Reader,
    maxFileBytes: number,
    memo = new ContentMemo(),
  ) {
    this.#memo = memo;
    this.#entries = entries;
    this.#links = links;
    this.#reader = reader;
    this.#maxFileBytes = maxFileBytes;
    // Drop unsafe paths, since Git stores any name that a crafted tree has. Folders are listed before their contents.
    for (const [path, { type }] of entries) {
      const siblings = this.#children.get(parentOf(path));
      if (path && (!siblings || UNSAFE_PATH.test(path))) {
        entries.delete(path);
        continue;
      }
      siblings?.push(path);
      if (type === "folder") this.#children.set(path, []);
    }
  }

  static async open(
    entries: Map<string, TreeEntry>,
    reader: Reader,
    maxFileBytes: number,
    memo: ContentMemo,
  ): Promise<Snapshot> {
    const links = [...entries]
      .filter(([, { type, size, isMissing }]) => type === "link" && !isMissing && size < 4096)
      .map(async ([path, entry]) => [path, (await reader(entry)).toString()] as const);
    return new Snapshot(entries, new Map(await Promise.all(links)), reader, maxFileBytes, memo);
  }

  static of(files: Iterable<[string, Buffer]>): Snapshot {
    const root = new Map<string, TreeEntry>([["", { type: "folder", id: "", size: 0 }]]);
    return new Snapshot(root, new Map(), async () => Buffer.alloc(0), Number.POSITIVE_INFINITY).with(files);
  }

  /** A copy with these files added or replaced. */
  with(files: Iterable<[string, Buffer]>): Snapshot {
    const entries = new Map(this.#entries);
    const contents = new Map<string, Buffer>();
    for (const [path, content] of files) {
      const id = hash("sha256", content);
      contents.set(id, content);
      for (const folder of lineageOf(parentOf(path)).reverse()) {
        entries.set(folder, { type: "folder", id: keyOf(entries.get(folder)?.id, path, id), size: 0 });
      }
      entries.set(path, { type: "file", id, size: content.length });
    }
    const reader: Reader = async (entry) => contents.get(entry.id) ?? this.#reader(entry);
    return new Snapshot(entries, this.#links, reader, this.#maxFileBytes, this.#memo);
  }

  /** A copy in which each of these submodules is a folder with its files, or says why it is not. */
  withSubmodules(submodules: ReadonlyMap<string, Snapshot | UncheckedCause>): Snapshot {
    if (!submodules.size) return this;
    const entries = new Map(this.#entries);
    const links = new Map(this.#links);
    const readers = new Map<TreeEntry, Reader>();
    for (const [at, inner] of submodules) {
      if (!(inner instanceof Snapshot)) {
        entries.set(at, { type: "submodule", id: entries.get(at)?.id ?? "", size: 0, unfetched: inner });
        continue;
      }
      for (const [path, entry] of inner.#entries) {
        entries.set(joinPath(at, path), entry);
        readers.set(entry, inner.#reader);
      }
      for (const [path, target] of inner.#links) links.set(joinPath(at, path), target);
    }
    return new Snapshot(
      entries,
      links,
      (entry) => (readers.get(entry) ?? this.#reader)(entry),
      this.#maxFileBytes,
      this.#memo,
    );
  }

  /** What is at exactly this path. */
  entry(path: string): TreeEntry | undefined {
    return this.#entries.get(path);
  }

  /** The same for snapshots that have the same links. */
  readonly linksKey = once(() => keyOf([...this.#links]));

  linkTarget(path: string): string | undefined {
    return this.#links.get(path);
  }

  /** The links that are absolute or climb out of the tree, judged by their text alone, as repo-server does. */
  outOfBoundsLinks(): string[] {
    return [...this.#links]
      .filter(([path, target]) => target.startsWith("/") || escapes(joinPath(parentOf(path), target)))
      .map(([path]) => path);
  }

  /** The path without links, and the links on the way; undefined if it leaves the tree or loops. It need not exist. */
  resolve(path: string): { path: string; links: string[] } | undefined {
    const type = this.#entries.get(path)?.type;
    if (type && type !== "link") return { path, links: [] };
    // Most of the others are names that a folder does not have.
    const isInFolder = !type && this.#entries.get(parentOf(path))?.type === "folder";
    if (isInFolder && !/^\/|(^|\/)\.{0,2}$/.test(path)) return { path, links: [] };
    const links: string[] = [];
    const rest = path.split("/");
    let current = "";
    for (let step = rest.shift(); step !== undefined; step = rest.shift()) {
      if (step === "" || step === ".") continue;
      if (step === ".." && current === "") return undefined;
      const next = step === ".." ? parentOf(current) : current ? `${current}/${step}` : step;
      if (this.#entries.get(next)?.type === "link") {
        const target = this.#links.get(next);
        if (!target || target.startsWith("/") || links.push(next) > MAX_LINKS) return undefined;
        rest.unshift(...target.split("/"));
      } else current = next;
    }
    return { path: current, links };
  }

  /** These paths, and all that the links in them or on the way to them lead to. */
  withLinkTargets(paths: Iterable<string>): string[] {
    const reached = new Set(paths);
    if (!this.#links.size) return [...reached];
    for (const path of reached) {
      for (const start of [path, ...[...this.#links.keys()].filter((link) => isWithin(link, path))]) {
        const real = this.resolve(start);
        for (const found of real ? [real.path, ...real.links] : []) reached.add(found);
      }
    }
    return [...reached];
  }

  /** What the path leads to. */
  stat(path: string): TreeEntry | undefined {
    const real = this.resolve(path);
    return real && this.#entries.get(real.path);
  }

  /** The same in any snapshot in which the path leads to the same content. */
  contentId(path: string): string {
    const entry = this.stat(path);
    return entry?.isMissing ? "missing" : `${entry?.type} ${entry?.id}`;
  }

  isFolder(path: string): boolean {
    return this.stat(path)?.type === "folder";
  }

  isFile(path: string): boolean {
    const type = this.stat(path)?.type;
    return type === "file" || type === "program";
  }

  children(folder: string): readonly string[] {
    return this.#children.get(folder) ?? [];
  }

  /** Every path at or under this one that is not a folder. Links are listed, not followed. */
  files(path = ""): readonly string[] {
    const type = this.#entries.get(path)?.type;
    if (type !== "folder") return type ? [path] : [];
    return this.#files.get(path, () => this.children(path).flatMap((child) => this.files(child)));
  }

  folders(): string[] {
    return [...this.#children.keys()].filter(Boolean);
  }

  glob(pattern: string, flavour: Parameters<typeof globMatcher>[1] = "doublestar"): string[] {
    return this.files(globBase(pattern)).filter(globMatcher(pattern, flavour));
  }

  async read(path: string): Promise<Buffer | undefined> {
    const entry = this.stat(path);
    if (entry?.type !== "file" && entry?.type !== "program") return undefined;
    if (entry.isMissing) throw new NotChecked({ kind: "missing-object", path });
    if (entry.size <= this.#maxFileBytes) return this.#reader(entry);
    throw new NotChecked({ kind: "limit", limit: "file", subject: path });
  }

  /** Empty when there is no such file. */
  async text(path: string): Promise<string> {
    const content = await this.read(path);
    return content ? decodeText(content) : "";
  }

  /** A YAML file's map, shared between callers. Empty when it is missing or broken: the real tool will say so. */
  async object(path: string): Promise<JsonObject> {
    const [first] = await this.documents(path).catch((error) =>
      error instanceof YamlError ? [] : Promise.reject(error),
    );
    return isObject(first) ? first : {};
  }

  /** A YAML file's documents, shared between callers. Throws `YamlError`. */
  documents(path: string): Promise<Json[]> {
    return this.#documents.get(path, () =>
      this.derive("documents", [path], async () => parseYamlDocuments(await this.text(path))),
    );
  }

  /** What `compute` makes of these files' contents and of nothing else. Other snapshots with the same contents share it. */
  derive<T>(kind: string, paths: readonly string[], compute: () => Promise<T>): Promise<T> {
    return this.#memo.read(kind, paths.map((path) => this.contentId(path)).join(), compute);
  }

  /** The files that differ from another snapshot's, sorted. */
  changesFrom(other: Snapshot): string[] {
    const differing = (one: Snapshot, two: Snapshot): string[] =>
      one.files().filter((path) => {
        const [a, b] = [one.entry(path), two.entry(path)];
        return a?.id !== b?.id || a?.type !== b?.type;
      });
    return [...new Set([...differing(this, other), ...differing(other, this)])].sort();
  }
}
