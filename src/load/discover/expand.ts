import type { LoadError } from "../../io/errors.ts";
import { attempt, NotChecked, Refused } from "../../io/errors.ts";
import type { Application } from "../../model/argocd/application.ts";
import { projectSchema } from "../../model/argocd/project.ts";
import { unsupportedIn } from "../../model/argocd/support.ts";
import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import type { Render } from "../../model/inputs/render.ts";
import { objectAt } from "../../model/json.ts";
import type { Document } from "../../model/kube/document.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { documentsOfValue } from "../render/core/documents.ts";
import { parseObject } from "../render/core/parse.ts";
import { documentsOfFile } from "../render/directory/directory.ts";
import { checkCount } from "./application-set/generators/limit.ts";
import { isFoundChart } from "./basis.ts";
import type { DiscoveryContext } from "./context.ts";
import { resolveDestination } from "./destination.ts";
import type { FoundApplication, Provenance, RootContents } from "./found.ts";
import { generate } from "./generated.ts";
import type { WantedValues } from "./install-values.ts";
import {
  buildsSettings,
  mayDeclareApplications,
  readScopeOfParent,
  readScopeThroughParents,
} from "./may-declare-apps.ts";
import type { ReadScope } from "./read-scope.ts";
import { clustersNamedIn, NOWHERE, readScopeOfTexts } from "./read-scope.ts";
import type { Root } from "./roots.ts";
import { clusterOfSecret } from "./scan/clusters.ts";
import { argoCmDataIn, repoServerSettings } from "./scan/settings.ts";
import { forStandIn } from "./stand-ins.ts";

const MAX_DEPTH = 32;

/** Why a render does not show all that its source declares. */
function shortfall(render: Render): LoadError | undefined {
  if (render.status === "failed") return new Refused(render.message, render.location);
  const cause = render.status === "unchecked" ? render.cause : render.partial?.[0];
  return cause ? new NotChecked(cause) : undefined;
}

class Expansion {
  readonly #contents: RootContents;
  readonly #context: DiscoveryContext;
  readonly #seen = new Map<Application, FoundApplication>();

  constructor(root: Root, context: DiscoveryContext) {
    this.#contents = {
      root,
      applications: [],
      projects: [],
      others: [],
      settings: [],
      clusters: [],
      sets: [],
      unresolved: [],
      reads: [root.file],
    };
    this.#context = context;
  }

  /** Level by level, so that the order does not depend on which render ends first. */
  async run(): Promise<RootContents> {
    const { root } = this.#contents;
    const { scan, repos } = this.#context;
    let level = await this.#collect(await this.#rootDocuments(), { root, owners: [root.id] });
    for (let depth = 0; level.length; depth++) {
      const parents = level.filter(
        (found) => mayDeclareApplications(found, scan, repos) || buildsSettings(found, scan),
      );
      const rendered = await Promise.all(
        parents.map(async (parent) => ({
          parent,
          render: forStandIn(parent, await this.#render(parent.object, depth)),
        })),
      );
      level = [];
      for (const { parent, render } of rendered) level = level.concat(await this.#children(parent, render));
    }
    return this.#contents;
  }

  async #children(parent: FoundApplication, render: Render): Promise<FoundApplication[]> {
    const { scan, repos } = this.#context;
    const error = mayDeclareApplications(parent, scan, repos) ? shortfall(render) : undefined;
    parent.unrendered = render.status === "unchecked";
    const source = { type: "object", kind: "Application", name: parent.object.metadata.name } as const;
    if (error) {
      const scope = await readScopeOfParent(parent.object, parent.reads, render, this.#context);
      this.#contents.unresolved.push({ ...parent, source, error, scope, version: "", isApplication: true });
    }
    if (render.status !== "rendered") return [];
    return this.#collect(render.documents, { root: parent.root, parent, owners: parent.owners });
  }

  async #render(application: Application, depth = 0): Promise<Render> {
    if (depth >= MAX_DEPTH) return { status: "unchecked", cause: { kind: "nested-too-deep", depth: MAX_DEPTH } };
    const { side, repos, renderer, settings, clustersFor } = this.#context;
    const { instance, file } = this.#contents.root;
    const { target } = resolveDestination(
      application,
      instance ?? DEFAULT_INSTANCE,
      clustersFor({ path: file, instance }),
      repos.config,
      { ...repoServerSettings(settings), ...this.#context.versions.of({ path: file, instance }) },
    );
    return renderer.render(application, side, target);
  }

  async #rootDocuments(): Promise<Document[]> {
    const { side, renderer, installValues } = this.#context;
    const { root } = this.#contents;
    const { content, file } = root;
    if (content.type === "objects") return content.objects.flatMap((object) => documentsOfValue(object));
    if (content.type === "file") {
      const reading = content.scan.files.read(file);
      const documents = await attempt(
        reading.then((bytes) => (bytes ? documentsOfFile(file, bytes, renderer.context.documents) : [])),
      );
      if (!(documents instanceof Error)) return documents;
      this.#recordRootError(documents, readScopeOfTexts([await content.scan.files.text(file).catch(() => "")]));
      return [];
    }
    const [render, reads] = await Promise.all([
      this.#render(content.application),
      renderer.reads.of(content.application, side),
    ]);
    this.#contents.reads = reads.paths;
    const wanted = isFoundChart(root) ? await attempt(installValues.wantedBy(root, render)) : undefined;
    if (wanted && !(wanted instanceof Error)) {
      await this.#recordWantedValues(wanted, render);
      return [];
    }
    const error = shortfall(render);
    if (error) this.#recordRootError(error, await readScopeOfParent(content.application, reads, render, this.#context));
    return render.status === "rendered" ? render.documents : [];
  }

  /**
   * Records that a root chart lacks a value. What it renders without that value is deployed nowhere, so it is not
   * followed.
   */
  async #recordWantedValues({ roots, hasOwnFiles }: WantedValues, render: Render): Promise<void> {
    const output = render.status === "failed" ? render.message : undefined;
    const scope = await readScopeThroughParents(this.#contents.reads, this.#context);
    this.#recordRootError(new NotChecked({ kind: "root-needs-values", output, roots }), scope, hasOwnFiles);
  }

  #recordRootError(error: LoadError, scope: ReadScope, hasOwnFiles = false): void {
    const { root, unresolved } = this.#contents;
    const origin = { path: root.file };
    unresolved.push({
      root,
      owners: [root.id],
      origin,
      source: { type: "file", path: root.file },
      error,
      scope,
      version: "",
      hasOwnFiles,
    });
  }

  /** Returns the Applications that are new. */
  async #collect(documents: Document[], from: Provenance): Promise<FoundApplication[]> {
    const taken = await Promise.all(documents.map((document) => this.#take(document, from)));
    const fresh = taken.flat().filter((found) => this.#isNew(found));
    for (const found of fresh) {
      found.isLive = this.#context.liveNames.has(found.object.metadata.name);
      if (from.parent?.standIn !== "in-cluster") found.standIn ??= from.parent?.standIn;
    }
    this.#contents.applications = this.#contents.applications.concat(fresh);
    checkCount(this.#contents.applications.length, this.#context.renderer.context.runtime.limits.applications);
    return fresh;
  }

  /**
   * Whether it is seen for the first time. One that was seen with no parent gets this one, unless that would make a
   * cycle.
   */
  #isNew(found: FoundApplication): boolean {
    const earlier = this.#seen.get(found.object);
    const descendsFrom = (one: Provenance["parent"]): boolean =>
      one !== undefined && (one === earlier || descendsFrom(one.parent));
    if (!earlier) this.#seen.set(found.object, found);
    else if (!earlier.parent && !descendsFrom(found.parent)) earlier.parent = found.parent;
    return !earlier;
  }

  async #take(document: Document, from: Provenance): Promise<FoundApplication[]> {
    const { root, settings, clusters, others, unresolved } = this.#contents;
    const { group, kind, name } = document.ref;
    const origin = root.external && !from.parent?.reads.paths.length ? undefined : document.origin;
    if (kind === "ConfigMap" && name.startsWith("argocd-")) settings.push(...argoCmDataIn(manifestOf(document)));
    if (kind === "Secret") clusters.push(...clusterOfSecret(manifestOf(document), origin?.path));
    if (group !== "argoproj.io") {
      if (!from.parent) others.push(document.ref);
      return [];
    }
    const provenance = { ...from, origin, owners: [...from.owners, `${kind} ${name}`] };
    const result = await attempt(this.#takeArgoObject(document, provenance));
    if (!(result instanceof Error)) return result;
    const scope = this.#context.parser.scopeOf(document);
    unresolved.push({
      ...provenance,
      source: { type: "object", kind, name },
      error: result,
      scope,
      version: document.hash,
    });
    return [];
  }

  async #takeArgoObject(document: Document, provenance: Provenance): Promise<FoundApplication[]> {
    const { kind, name } = document.ref;
    const { side, parser, renderer } = this.#context;
    if (kind === "ApplicationSet") return this.#takeSet(document, provenance);
    if (kind === "Application") {
      const parsed = parser.rendered(document);
      return [{ ...provenance, ...parsed, reads: await renderer.reads.of(parsed.object, side) }];
    }
    if (kind === "AppProject") {
      const manifest = parser.manifestOf(document);
      const unsupported = unsupportedIn("AppProject", manifest);
      const object = parseObject(projectSchema, { ...manifest, unsupported }, `AppProject "${name}"`);
      this.#contents.projects.push({ ...provenance, object, stated: Object.keys(objectAt(manifest, "spec")) });
    }
    const isMisspelt = /^ {2}destination:/m.test(document.text) && document.text.includes("repoURL");
    if (isMisspelt) throw new Refused(`no matches for kind "${kind}". Did you mean "Application"?`);
    return [];
  }

  async #takeSet(document: Document, provenance: Provenance): Promise<FoundApplication[]> {
    const { parser } = this.#context;
    const manifest = parser.manifestOf(document);
    const { applications, standIns, error, refusals } = await generate(manifest, provenance, this.#context);
    const scope = parser.scopeOf(document);
    const clusterNames = clustersNamedIn(manifest);
    this.#contents.sets.push({ ...provenance, name: document.ref.name, scope, standIns, clusterNames });
    if (error) throw error;
    for (const refusal of refusals) {
      this.#contents.unresolved.push({
        ...provenance,
        owners: [...provenance.owners, refusal.message],
        source: { type: "object", kind: "ApplicationSet", name: document.ref.name },
        error: refusal,
        scope: NOWHERE,
        version: refusal.message,
      });
    }
    return applications;
  }
}

/** Follows a root through its Applications and ApplicationSets, to any depth. An Application is followed once. */
export function expand(root: Root, context: DiscoveryContext): Promise<RootContents> {
  return new Expansion(root, context).run();
}
