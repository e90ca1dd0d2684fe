import { attempt, NotChecked, Refused } from "../../../io/errors.ts";
import type { Snapshot } from "../../../io/git/snapshot.ts";
import { withoutPassword } from "../../../io/git/url.ts";
import type { Side } from "../../../model/inputs/inputs.ts";
import type { ResolvedSource } from "../../../model/inputs/render.ts";
import { isObject, type Json, listAt, stringAt } from "../../../model/json.ts";
import type { UncheckedCause } from "../../../model/unchecked.ts";
import { keyOf } from "../../../util/hash.ts";
import { joinPath, nameOf, relativeTo } from "../../../util/paths.ts";
import type { ClusterChecks } from "../core/cluster-checks.ts";
import type { RenderContext } from "../core/context.ts";
import { yamlOf } from "../core/sops.ts";
import type { Workspace } from "../core/workspace.ts";
import { addGenerated } from "./encrypted-generators.ts";
import { type FileReference, parseRemoteBase } from "./references.ts";
import { chartHomeOf, helmChartsIn, type KustomizeFile, type KustomizeTree, walkKustomization } from "./tree.ts";

const MAX_REMOTE_DEPTH = 10;
/** Matches the URLs that are surely repositories. Kustomize tries any other as a file first. */
const REPOSITORY_URL = /^(?!https?:)|^https?:\/\/(?!.*\/raw\b).*(\/\/|\.git([/?]|$)|[?&](ref|version)=)/i;

/** Fetches what Kustomize would fetch, lays it out in a workspace, and points the kustomizations there. */
export class Assembly {
  readonly missing: UncheckedCause[] = [];
  readonly charts: ResolvedSource["charts"] = [];
  readonly clusterChecks: ClusterChecks[] = [];
  placeholders = false;
  /** An object's very name is encrypted, so a patch for it finds nothing here. */
  hidesNames = false;
  inflatesCharts = false;
  mayVary = false;
  readonly #workspace: Workspace;
  readonly #context: RenderContext;
  readonly #side: Side;

  constructor(workspace: Workspace, side: Side, context: RenderContext) {
    this.#workspace = workspace;
    this.#side = side;
    this.#context = context;
  }

  async add(at: string, files: Snapshot, tree: KustomizeTree, depth = 0): Promise<void> {
    const { forbidden, unreadable } = tree;
    if (unreadable)
      throw new Refused(`invalid Kustomization: ${unreadable.error.message}`, {
        path: unreadable.file,
        line: unreadable.error.line,
      });
    if (forbidden) {
      const path = withoutPassword(forbidden.text).slice(0, 200);
      throw new NotChecked({ kind: "outside-repository", path, namedIn: forbidden.file });
    }
    this.#workspace.mount(at, files, tree.reads);
    for (const unit of tree.units) {
      const before = JSON.stringify(unit.documents);
      for (const reference of unit.remote) await this.#addRemote(at, unit, reference, depth);
      for (const document of unit.documents) await this.#addCharts(at, files, unit, document);
      await this.#replaceEncrypted(at, files, unit);
      if (JSON.stringify(unit.documents) !== before)
        this.#workspace.write(joinPath(at, unit.file), yamlOf(unit.documents));
    }
  }

  /** Returns the path of the copy from `folder`. */
  async #addFile(folder: string, url: string, mustHoldManifests: boolean): Promise<string> {
    const content = await this.#context.repos.downloads.file(url);
    const isPage = /^\s*<(!doctype|html)/i.test(content.toString("latin1", 0, 512));
    if (mustHoldManifests && isPage) throw new NotChecked({ kind: "unsupported-url", url: withoutPassword(url) });
    const name = `.remote/${keyOf(url)}/${nameOf(url.replace(/\?.*/s, "")).replace(/^\.*$/, "file")}`;
    this.#workspace.write(joinPath(folder, name), content);
    return name;
  }

  async #addRepository(folder: string, unit: KustomizeFile, text: string, depth: number): Promise<string> {
    const { url, path, revision } = parseRemoteBase(text);
    const { files } = await this.#context.repos.repositories.open(url, revision, this.#side);
    const real = files.resolve(path)?.path;
    if (real === undefined || !files.isFolder(real))
      throw new Refused(`${withoutPassword(text)}: no such directory`, { path: unit.file });
    const mount = `remote/${keyOf(url, revision)}`;
    await this.add(mount, files, await walkKustomization(files, real), depth + 1);
    return relativeTo(folder, joinPath(mount, real));
  }

  async #fetch(folder: string, unit: KustomizeFile, { text, role }: FileReference, depth: number): Promise<string> {
    if (role === "plugin" || role === "chartHome" || depth >= MAX_REMOTE_DEPTH)
      throw new NotChecked({ kind: "remote-not-followed" });
    if (role === "file") return this.#addFile(folder, text, false);
    if (REPOSITORY_URL.test(text)) return this.#addRepository(folder, unit, text, depth);
    const file = await attempt(this.#addFile(folder, text, true));
    if (!(file instanceof Error)) return file;
    if (/\.(ya?ml|json)(\?|$)/.test(text)) throw file;
    const repository = await attempt(this.#addRepository(folder, unit, text, depth));
    if (!(repository instanceof Error)) return repository;
    // Report the repository's error only if the URL is surely no file. The file may merely be out of reach.
    const isNoFile = file instanceof NotChecked && ["http-error", "unsupported-url"].includes(file.cause.kind);
    throw isNoFile ? repository : file;
  }

  async #addRemote(at: string, unit: KustomizeFile, reference: FileReference, depth: number): Promise<void> {
    const { text } = reference;
    const local = await attempt(this.#fetch(joinPath(at, unit.folder), unit, reference, depth));
    if (local instanceof Refused) throw new Refused(local.message, { path: unit.file }, local.cause);
    if (local instanceof NotChecked)
      this.missing.push({ kind: "left-out", part: "resource", name: withoutPassword(text), cause: local.cause });
    reference.replace(local instanceof NotChecked ? null : local);
  }

  async #addCharts(at: string, files: Snapshot, unit: KustomizeFile, document: Json): Promise<void> {
    for (const entry of helmChartsIn(document)) {
      const name = stringAt(entry, "name") ?? "";
      const repository = stringAt(entry, "repo");
      const version = String(entry.version ?? "");
      // Kustomize pulls a chart only when it does not find it here.
      const folder = joinPath(
        chartHomeOf(document, unit.folder),
        repository && version ? `${name}-${version}` : "",
        name,
      );
      const isLocal = files.isFolder(folder) || !repository;
      const pulled = isLocal
        ? undefined
        : await attempt(this.#context.repos.downloads.chart(repository, name, version));
      this.inflatesCharts = true;
      if (pulled instanceof Refused) throw new Refused(pulled.message, { path: unit.file }, pulled.cause);
      if (repository)
        this.charts.push({ name, version: pulled instanceof NotChecked ? version : (pulled?.version ?? version) });
      if (pulled instanceof NotChecked) {
        this.missing.push({ kind: "left-out", part: "chart", name, cause: pulled.cause });
        if (entry === document || !isObject(document)) throw pulled;
        document.helmCharts = listAt(document, "helmCharts").filter((other) => other !== entry);
        continue;
      }
      if (pulled) this.#workspace.mount(joinPath(at, folder), pulled.files, [""]);
      const chart = await this.#context.charts.read(pulled?.files ?? files, pulled ? "" : folder);
      this.mayVary ||= chart.mayVary;
      this.clusterChecks.push(chart.clusterChecks);
    }
  }

  /** A generator would decrypt its files into objects. Those are written out instead, with placeholders. */
  async #replaceEncrypted(at: string, files: Snapshot, unit: KustomizeFile): Promise<void> {
    const [kustomization] = unit.documents;
    if (!isObject(kustomization)) return;
    for (const { reference, generators } of unit.encrypted) {
      const resources = await addGenerated(kustomization, generators, unit, files);
      reference.replace(null);
      this.placeholders = true;
      if (!resources.length) continue;
      const name = `.decrypted-${keyOf(generators)}.yaml`;
      this.#workspace.write(joinPath(at, unit.folder, name), yamlOf(resources));
      kustomization.resources = [...listAt(kustomization, "resources"), name];
      this.hidesNames ||= resources.some((object) => stringAt(object, "metadata", "name")?.startsWith("encrypted-"));
    }
  }
}
