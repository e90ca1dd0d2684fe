import { hash } from "node:crypto";
import { mkdirSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { NotChecked, Refused } from "../../../io/errors.ts";
import type { Snapshot } from "../../../io/git/snapshot.ts";
import { pack } from "../../../io/remote/archive.ts";
import { keyOf } from "../../../util/hash.ts";
import { escapes, joinPath, lineageOf, parentOf } from "../../../util/paths.ts";

/** Where the source's own repository is laid out. */
export const REPO = "repo";

interface Item {
  path: string;
  content: Buffer;
  executable?: boolean;
}

export interface WorkspacePart {
  key: string;
  read: () => Promise<Item[]>;
}

export type FileEdit = (path: string, content: Buffer) => Buffer;

/** The files that one render may see, and nothing else: what is not in its key cannot be read. */
export class Workspace {
  readonly #mounts: { at: string; files: Snapshot; paths: readonly string[] }[] = [];
  readonly #archives: { at: string; files: Snapshot; folder: string }[] = [];
  readonly #written = new Map<string, Buffer>();

  /** Lays out these paths of a snapshot under `at`. */
  mount(at: string, files: Snapshot, paths: Iterable<string>): this {
    this.#mounts.push({ at: inside(at), files, paths: files.withLinkTargets(paths) });
    return this;
  }

  /** Packs a chart's folder into the archive `at`. */
  archive(at: string, files: Snapshot, folder: string): void {
    this.#archives.push({ at: inside(at), files, folder });
  }

  /** Adds a file, or replaces a mounted one. */
  write(path: string, content: Buffer | string): this {
    this.#written.set(inside(path), Buffer.from(content));
    return this;
  }

  /** Git's tree ids stand for whole folders, so nothing is read to compute it. */
  key(): unknown {
    return [this.layout(), [...this.#written.values()].map((content) => hash("sha256", content))];
  }

  /** The same for workspaces that differ only in what their written files hold. */
  layout(): string {
    const ids = (files: Snapshot, paths: readonly string[]): string[] =>
      paths.map((path) => `${path} ${files.entry(path)?.type} ${files.entry(path)?.id}`);
    return keyOf(
      this.#mounts.map(({ at, files, paths }) => [at, ids(files, paths)]),
      this.#archives.map(({ at, files, folder }) => [at, ids(files, files.withLinkTargets([folder]))]),
      [...this.#written.keys()],
    );
  }

  /** Its files in parts that other workspaces share. Equal keys mean equal files. */
  parts(): WorkspacePart[] {
    const partOf = (files: Snapshot, path: string): WorkspacePart => ({
      key: `${path} ${files.entry(path)?.id}`,
      read: () => contentsOf(files, path),
    });
    return [
      ...this.#mounts.flatMap(({ files, paths }) => paths.map((path) => partOf(files, path))),
      ...this.#archives.map(({ files, folder }) => partOf(files, folder)),
      ...[...this.#written].map(([path, content]) => ({
        key: hash("sha256", content),
        read: async () => [{ path, content }],
      })),
    ];
  }

  /** Every plain file, those in archives too. */
  async contents(): Promise<Item[]> {
    const packed = await Promise.all(this.#archives.map(({ files, folder }) => filesIn(files, folder)));
    return [...(await this.#plan()).items.values(), ...packed.flat()];
  }

  /** Turns a folder that holds a workspace of the same layout into this one. */
  rewrite(root: string): void {
    for (const [path, content] of this.#written) {
      // Overwriting in place makes some file systems flush.
      unlinkSync(`${root}/${path}`);
      writeFileSync(`${root}/${path}`, content);
    }
  }

  async materialize(root: string, edit: FileEdit = (_, content) => content): Promise<void> {
    const { items, links, folders } = await this.#plan();
    for (const { at, files, folder } of this.#archives) {
      const members = await filesIn(files, folder);
      const content = await pack(members.map(({ path, content }) => [`chart/${path}`, edit(path, content)]));
      items.set(at, { path: at, content });
    }
    for (const path of [...items.keys(), ...links.keys()]) folders.add(parentOf(path));
    try {
      for (const folder of folders) mkdirSync(`${root}/${folder}`, { recursive: true });
      for (const { path, content, executable } of items.values()) {
        writeFileSync(`${root}/${path}`, edit(path, content), { mode: executable ? 0o755 : 0o644 });
      }
      // Links come last, so that nothing is ever written through one.
      for (const [path, target] of links) if (!items.has(path)) symlinkSync(target, `${root}/${path}`);
    } catch (error) {
      const cause = error instanceof Error && "code" in error ? error.code : error;
      throw new NotChecked({ kind: "disk", code: String(cause) });
    }
  }

  async #plan(): Promise<{ items: Map<string, Item>; links: Map<string, string>; folders: Set<string> }> {
    const [links, folders] = [new Map<string, string>(), new Set<string>()];
    const reading: (() => Promise<Item>)[] = [];
    for (const { at, files, paths } of this.#mounts) {
      for (const path of paths) {
        const nearest = lineageOf(path).find((folder) => files.entry(folder));
        if (nearest !== undefined) refuseSubmodule(files, nearest);
        if (files.entry(path)?.type === "folder") folders.add(joinPath(at, path));
      }
      for (const path of new Set(paths.flatMap((path) => files.files(path)))) {
        refuseSubmodule(files, path);
        refuseEscape(files, path);
        const [type, target] = [files.entry(path)?.type, files.linkTarget(path)];
        if (type !== "link") {
          const item = { path: `${at}/${path}`, executable: type === "program" };
          reading.push(() => files.read(path).then((content = Buffer.alloc(0)) => ({ ...item, content })));
        } else if (target && files.stat(path)) links.set(`${at}/${path}`, target);
      }
    }
    const written = [...this.#written].map(([path, content]) => ({ path, content }));
    const items = new Map(
      [...(await Promise.all(reading.map((read) => read()))), ...written].map((item) => [item.path, item]),
    );
    return { items, links, folders };
  }
}

function inside(path: string): string {
  const clean = joinPath(path);
  if (escapes(clean)) throw new NotChecked({ kind: "outside-repository", path });
  return clean;
}

export function refuseSubmodule(files: Snapshot, path: string): void {
  const entry = files.entry(path);
  if (entry?.type !== "submodule") return;
  const { unfetched } = entry;
  throw new NotChecked(
    unfetched ? { kind: "left-out", part: "submodule", name: path, cause: unfetched } : { kind: "submodule", path },
  );
}

export function refuseEscape(files: Snapshot, path: string): void {
  if (!files.resolve(path)) throw new Refused(`repository contains out-of-bounds symlinks. file: ${path}`, { path });
}

/** A folder's files by their path in it, with links followed. */
async function filesIn(files: Snapshot, folder: string, depth = 0): Promise<Item[]> {
  const read = files.files(folder).map(async (file): Promise<Item[]> => {
    const path = file.slice(folder ? folder.length + 1 : 0);
    const content = await files.read(file);
    if (content) return [{ path, content }];
    const target = files.isFolder(file) && depth < 2 ? files.resolve(file)?.path : undefined;
    const inner = target === undefined ? [] : await filesIn(files, target, depth + 1);
    return inner.map((item) => ({ ...item, path: `${path}/${item.path}` }));
  });
  return (await Promise.all(read)).flat();
}

/** The files at or below a path. One that is too large to read counts as empty. */
export function contentsOf(files: Snapshot, path: string): Promise<Item[]> {
  const read = async (file: string): Promise<Item> => ({
    path: file,
    content:
      (await files.read(file).catch((error) => (error instanceof NotChecked ? undefined : Promise.reject(error)))) ??
      Buffer.alloc(0),
  });
  return Promise.all(files.files(path).map(read));
}
