import { attempt, NotChecked, Refused, type Setback } from "../../io/errors.ts";
import type { Application } from "../../model/argocd/application.ts";
import { applicationSetSchema } from "../../model/argocd/application-set.ts";
import { projectSchema } from "../../model/argocd/project.ts";
import type { Side } from "../../model/inputs.ts";
import type { JsonObject } from "../../model/json.ts";
import { type Document, manifestOf } from "../../model/kube/document.ts";
import { code } from "../../model/prose.ts";
import type { Render } from "../../model/render.ts";
import { parseObject } from "../parse.ts";
import { documentsOfFile } from "../render/directory.ts";
import { documentsOfValue } from "../render/documents.ts";
import { type Reads, readsOf } from "../render/reads.ts";
import { renderApplication } from "../render/render.ts";
import type { Session } from "../session.ts";
import { generateApplications } from "./application-set.ts";
import { type ClusterEntry, clusterOfSecret } from "./clusters.ts";
import { applicationOf } from "./declared.ts";
import type { FoundApplication, Harvest, Trail } from "./found.ts";
import { checkCount } from "./limit.ts";
import { DEFAULT_INSTANCE, place } from "./placement.ts";
import { mayYield, reachOf } from "./prospects.ts";
import type { Root } from "./roots.ts";
import type { Scan } from "./scan.ts";
import { buildOptionsOf, type Fragment, fragmentsIn, usesNewGlobbing } from "./settings.ts";

/** One side, as far as it is known before discovery. */
export interface Ground {
  side: Side;
  scan: Scan;
  settings: Fragment[];
  clustersNear(path: string): ClusterEntry[];
  session: Session;
}

const MAX_DEPTH = 32;
const DNS_NAME = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;

function setbackOf(render: Render): Setback | undefined {
  if (render.status === "failed") return new Refused(render.message, render.location);
  const reason = render.status === "unchecked" ? render.reason : render.partial;
  return reason ? new NotChecked(reason) : undefined;
}

class Expansion {
  readonly harvest: Harvest;
  readonly #ground: Ground;
  readonly #seen = new Map<Application, FoundApplication>();

  constructor(root: Root, ground: Ground) {
    this.harvest = {
      root,
      applications: [],
      projects: [],
      others: [],
      settings: [],
      clusters: [],
      standIns: [],
      gaps: [],
      reads: [root.file],
    };
    this.#ground = ground;
  }

  /** Level by level, so that the order does not depend on which render ends first. */
  async run(): Promise<Harvest> {
    const { root } = this.harvest;
    let level = await this.#collect(await this.#rootDocuments(), { root, owners: [root.id] });
    for (let depth = 0; level.length; depth++) {
      const parents = level.filter((found) => mayYield(found, this.#ground.scan, this.#ground.session));
      const tooDeep: Render = {
        status: "unchecked",
        reason: `Applications nest more than ${MAX_DEPTH} deep here. Break the cycle.`,
      };
      const renders = await Promise.all(
        parents.map(({ object }) => (depth < MAX_DEPTH ? this.#render(object) : tooDeep)),
      );
      level = [];
      for (const [index, parent] of parents.entries()) {
        const render = renders[index] ?? tooDeep;
        const setback = setbackOf(render);
        parent.opaque = render.status === "unchecked";
        const what = `Application ${code(parent.object.metadata.name)}`;
        if (setback) this.harvest.gaps.push({ ...parent, what, setback, reach: [], version: "", quiet: true });
        if (render.status === "rendered")
          level = level.concat(await this.#collect(render.documents, { root, parent, owners: parent.owners }));
      }
    }
    return this.harvest;
  }

  #render(application: Application): Promise<Render> {
    const { side, session, settings, clustersNear } = this.#ground;
    const { instance = DEFAULT_INSTANCE, file } = this.harvest.root;
    const { target } = place(application, instance, clustersNear(file), session.config, buildOptionsOf(settings));
    return renderApplication(application, side, target, session);
  }

  async #rootDocuments(): Promise<Document[]> {
    const { root, gaps } = this.harvest;
    const { side, session } = this.#ground;
    const { content, file } = root;
    const record = (setback: Setback): void => {
      gaps.push({
        root,
        owners: [root.id],
        origin: { path: file },
        what: code(file),
        setback,
        reach: this.harvest.reads,
        version: "",
      });
    };
    if (content.type === "objects") return content.objects.flatMap((object) => documentsOfValue(object));
    if (content.type === "file") {
      const read = content.scan.files.read(file);
      const documents = await attempt(
        read.then((bytes) => (bytes ? documentsOfFile(file, bytes, session.documents) : [])),
      );
      if (!(documents instanceof Error)) return documents;
      record(documents);
      return [];
    }
    const [render, { paths }] = await Promise.all([
      this.#render(content.application),
      readsOf(content.application, side, session),
    ]);
    this.harvest.reads = paths;
    const setback = setbackOf(render);
    if (setback) record(setback);
    return render.status === "rendered" ? render.documents : [];
  }

  /** Returns the Applications that are new. */
  async #collect(documents: Document[], from: Trail): Promise<FoundApplication[]> {
    const { harvest } = this;
    const taken = await Promise.all(
      documents.map(async (document) => {
        const { group, kind, name } = document.ref;
        const origin = harvest.root.elsewhere && !from.parent?.reads.paths.length ? undefined : document.origin;
        const trail = { ...from, origin, owners: [...from.owners, `${kind} ${name}`] };
        if (kind === "ConfigMap" && name.startsWith("argocd-"))
          harvest.settings.push(...fragmentsIn(manifestOf(document)));
        if (kind === "Secret") harvest.clusters.push(...clusterOfSecret(manifestOf(document), origin?.path));
        if (group !== "argoproj.io" && !from.parent) harvest.others.push(document.ref);
        if (group !== "argoproj.io") return [];
        const result = await attempt(this.#take(document, trail));
        if (!(result instanceof Error)) return result;
        const reach = kind === "ApplicationSet" ? reachOf(manifestOf(document), this.#ground.session) : [];
        harvest.gaps.push({ ...trail, what: `${kind} ${code(name)}`, setback: result, reach, version: document.hash });
        return [];
      }),
    );
    const fresh = taken.flat().filter((found) => this.#isNew(found));
    harvest.applications = harvest.applications.concat(fresh);
    checkCount(harvest.applications.length, this.#ground.session);
    return fresh;
  }

  /** A root may turn out to deploy its own siblings. It is never made its own ancestor. */
  #isNew(found: FoundApplication): boolean {
    const earlier = this.#seen.get(found.object);
    const descendsFrom = (one: Trail["parent"]): boolean =>
      one !== undefined && (one === earlier || descendsFrom(one.parent));
    if (!earlier) this.#seen.set(found.object, found);
    else if (!earlier.parent && !descendsFrom(found.parent)) earlier.parent = found.parent;
    return !earlier;
  }

  async #take(document: Document, trail: Trail): Promise<FoundApplication[]> {
    const { kind, name } = document.ref;
    const { session } = this.#ground;
    if (kind === "AppProject")
      this.harvest.projects.push({
        ...trail,
        object: parseObject(projectSchema, manifestOf(document), `AppProject "${name}"`),
      });
    if (kind === "ApplicationSet") return this.#generate(manifestOf(document), trail);
    if (kind !== "Application") {
      const isMisspelt = /^ {2}destination:/m.test(document.text) && document.text.includes("repoURL");
      if (isMisspelt) throw new Refused(`no matches for kind "${kind}". Did you mean "Application"?`);
      return [];
    }
    const object = session.applications.get(document.hash, () => applicationOf(manifestOf(document), session));
    return [{ ...trail, object, reads: await this.#readsOf(object) }];
  }

  async #generate(manifest: JsonObject, trail: Trail): Promise<FoundApplication[]> {
    const { side, session, settings, clustersNear } = this.#ground;
    const set = parseObject(applicationSetSchema, manifest, "the ApplicationSet");
    let standIn = false;
    const clusters = clustersNear(trail.origin?.path ?? trail.root.file);
    const onStandIn = (cluster: ClusterEntry): void => {
      standIn = true;
      // The labels that its template reads belong in the draft that `doctor` prints.
      const read = [...JSON.stringify(manifest).matchAll(/metadata\.labels(?:\.| \\")([\w./-]+)/g)].map(([, key]) => [
        key,
        "VALUE",
      ]);
      this.harvest.standIns.push({ ...cluster, labels: { ...Object.fromEntries(read), ...cluster.labels } });
    };
    const generating = generateApplications({
      set,
      side,
      session,
      clusters,
      newGlobbing: usesNewGlobbing(settings),
      onStandIn,
    });
    const objects = await attempt(
      generating.then((all) =>
        all.map((one) => session.applications.get(JSON.stringify(one), () => applicationOf(one, session))),
      ),
    );
    if (standIn && objects instanceof Refused) {
      throw new NotChecked(
        `Its template needs more of a cluster than a stand-in has. List the clusters in ${code(".syncplan.yaml")}; ${code("syncplan doctor")} drafts them.`,
      );
    }
    if (objects instanceof Error) throw objects;
    const names = objects.map(({ metadata }) => metadata.name).sort();
    const repeated = new Set(names.filter((name, index) => name === names[index + 1]));
    const illegal = standIn ? [] : names.filter((name) => !DNS_NAME.test(name));
    // The controller goes on with the others.
    for (const [fault, which] of [
      ["duplicate name", [...repeated]],
      ["a name that Kubernetes refuses", illegal],
    ] as const) {
      if (!which.length) continue;
      const setback = new Refused(`it contains applications with ${fault}: ${which.slice(0, 5).join(", ")}`);
      this.harvest.gaps.push({
        ...trail,
        owners: [...trail.owners, setback.message],
        what: `ApplicationSet ${code(set.metadata.name)}`,
        setback,
        reach: [],
        version: setback.message,
      });
    }
    const owner = { name: set.metadata.name, policy: set.spec.syncPolicy.applicationsSync };
    return Promise.all(
      objects
        .filter(({ metadata }) => !repeated.has(metadata.name))
        .map(async (object) => ({ ...trail, object, set: owner, standIn, reads: await this.#readsOf(object) })),
    );
  }

  #readsOf(application: Application): Promise<Reads> {
    return readsOf(application, this.#ground.side, this.#ground.session);
  }
}

/** Follows a root through its Applications and ApplicationSets, to any depth. An Application is followed once. */
export function expand(root: Root, ground: Ground): Promise<Harvest> {
  return new Expansion(root, ground).run();
}
