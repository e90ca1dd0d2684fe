import { sourcesOf } from "../../model/argocd/application.ts";
import { matchesGlob } from "../../model/argocd/glob.ts";
import type { ResourceFilter, Settings } from "../../model/argocd/settings.ts";
import { CORE_EXCLUSIONS, defaultSettings } from "../../model/argocd/settings.ts";
import { applicationId, clusterId } from "../../model/ids.ts";
import {
  type ApplicationInput,
  type ApplicationVersion,
  type Inputs,
  type Instance,
  SIDES,
  type Side,
} from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import { compareText, stringAt } from "../../model/json.ts";
import type { KubernetesApi } from "../../model/kube/api.ts";
import type { Document } from "../../model/kube/document.ts";
import { groupKind, type Ref } from "../../model/kube/ref.ts";
import { getOrCreate } from "../../util/group.ts";
import { once } from "../../util/memo.ts";
import type { Interpreters } from "../argocd/context.ts";
import { ServedKinds } from "../cluster/api/api.ts";
import { CRD } from "../cluster/api/kind-names.ts";
import { Contents, Manifest } from "../cluster/api/manifest.ts";
import { kindLookup, looksClusterScoped } from "../cluster/registry.ts";
import type { AdmissionAnswers } from "../cluster/state/answers.ts";
import { ClusterFacts } from "../cluster/state/facts.ts";
import { Circles, isRendered } from "./circles.ts";
import { comparableRender } from "./old-side.ts";

/** A render as the application controller sees it. */
export interface Targets {
  targets: Manifest[];
  /** Earlier copies of an object that is rendered twice: the last one wins. */
  shadowed: Manifest[];
  excluded: Manifest[];
}

function isExcluded({ exclusions, inclusions }: Settings, { group, kind }: Ref, server: string): boolean {
  const anyOf = (patterns: string[], value: string): boolean =>
    !patterns.length || patterns.some((pattern) => matchesGlob(pattern, value));
  const covers = (filter: ResourceFilter): boolean =>
    anyOf(filter.apiGroups, group) && anyOf(filter.kinds, kind) && anyOf(filter.clusters, server);
  const included = inclusions.filter(({ clusters }) => anyOf(clusters, server));
  return CORE_EXCLUSIONS.some(covers) || exclusions.some(covers) || (included.length > 0 && !included.some(covers));
}

function projectsOf({ instances, applications }: Inputs): Set<string> {
  const declared = instances.flatMap(({ name, projects }) =>
    [...projects.base, ...projects.head].map(({ object }) => `${name}/${object.metadata.name}`),
  );
  const used = applications.flatMap(({ instance, base }) => (base ? `${instance}/${base.object.spec.project}` : []));
  return new Set([...declared, ...used]);
}

/** Answers, for any spec and commit, what is rendered and where it goes. */
export class RenderCatalog {
  readonly inputs: Inputs;
  readonly interpreters: Interpreters;
  readonly answers: AdmissionAnswers;
  readonly facts = new Map<string, ClusterFacts>();
  readonly #apis: ReadonlyMap<string, KubernetesApi>;
  readonly #instances: Map<string, Instance>;
  readonly #applications: Map<string, ApplicationInput>;
  readonly #clusterNames = new Map<string, string>();
  readonly #contents = new Contents();
  readonly #projects: () => Set<string>;
  readonly #targets = { base: new Map<ApplicationVersion, Targets>(), head: new Map<ApplicationVersion, Targets>() };

  /** It leaves out the Applications with the ids in `omitted`, and still knows their projects. */
  constructor(
    all: Inputs,
    apis: ReadonlyMap<string, KubernetesApi>,
    interpreters: Interpreters,
    answers: AdmissionAnswers,
    omitted: ReadonlySet<string> = new Set(),
  ) {
    const inputs = { ...all, applications: all.applications.filter((input) => !omitted.has(applicationId(input))) };
    this.#projects = once(() => projectsOf(all));
    this.#apis = apis;
    this.answers = answers;
    this.inputs = inputs;
    this.interpreters = interpreters;
    this.#instances = new Map(inputs.instances.map((instance) => [instance.name, instance]));
    this.#applications = new Map(inputs.applications.map((input) => [applicationId(input), input]));
    for (const side of SIDES) {
      for (const input of inputs.applications) {
        const version = input[side];
        if (version) this.#register(input, version, side, apis);
      }
    }
  }

  /** Which of the Applications can meet. */
  readonly circles = once(() => new Circles(this));

  /** For other inputs, whose questions go to the same programs. */
  with(inputs: Inputs): RenderCatalog {
    return new RenderCatalog(inputs, this.#apis, this.interpreters, this.answers);
  }

  application(id: string): ApplicationInput | undefined {
    return this.#applications.get(id);
  }

  instanceOf(input: ApplicationInput): Instance | undefined {
    return this.#instances.get(input.instance);
  }

  /** Git declares it on either side, or an Application of the target branch belongs to it. */
  isProjectKnown(instance: string, name: string): boolean {
    return this.#projects().has(`${instance}/${name}`);
  }

  settingsOf(input: ApplicationInput, side: Side): Settings {
    return this.instanceOf(input)?.settings[side] ?? defaultSettings();
  }

  /** Nothing says that two assumed environments share a cluster, so each gets its own. */
  clusterKey(input: ApplicationInput, version: ApplicationVersion): string {
    return version.assumed ? `assumed:${applicationId(input)}` : clusterId(input.instance, version.cluster.name);
  }

  /** The render of a spec with one side's files. `load` skips those that equal another render, so that one is used. */
  renderOf(input: ApplicationInput, version: ApplicationVersion, side: Side): Render | undefined {
    if (version.renders[side] || !isRendered(input)) return comparableRender(input, version.renders[side]);
    const other = version === input.base ? input.head : input.base;
    const isTwin = other && JSON.stringify(sourcesOf(other.object)) === JSON.stringify(sourcesOf(version.object));
    const twin = isTwin ? other.renders : {};
    const opposite = side === "base" ? "head" : "base";
    return comparableRender(input, twin[side] ?? version.renders[opposite] ?? twin[opposite]);
  }

  targetsOf(input: ApplicationInput, version: ApplicationVersion | undefined, side: Side): Targets {
    const known = version && this.#targets[side].get(version);
    if (known) return known;
    const render = version && this.renderOf(input, version, side);
    const result: Targets = { targets: [], shadowed: [], excluded: [] };
    const lastRendered = side === "base" ? version?.lastRendered : undefined;
    const documents = render?.status === "rendered" ? render.documents : lastRendered?.documents;
    if (!version || !documents) return result;
    const settings = this.settingsOf(input, side);
    const byKey = new Map<string, Manifest>();
    for (const document of documents) {
      const manifest = this.#place(input, version, settings, document);
      const earlier = byKey.get(manifest.key);
      if (earlier && document.ref.name) result.shadowed.push(earlier);
      if (isExcluded(settings, manifest.ref, version.cluster.server)) result.excluded.push(manifest);
      else byKey.set(manifest.key, manifest);
    }
    result.targets = [...byKey.values()].sort((a, b) => compareText(a.key, b.key));
    this.#targets[side].set(version, result);
    return result;
  }

  /** What a cluster has from elsewhere than Argo CD, as the configuration says. */
  externalObjects(clusterKey: string): Manifest[] {
    return this.#externalDocuments(clusterKey).map((document) => {
      const isNamespaced = this.facts.get(clusterKey)?.api.isNamespaced(document.ref);
      const ref = { ...document.ref, namespace: isNamespaced ? document.ref.namespace || "default" : "" };
      return new Manifest({ ...document, ref }, this.#contents.of(document));
    });
  }

  #externalDocuments(clusterKey: string): Document[] {
    const name = this.#clusterNames.get(clusterKey) ?? "";
    const sets = this.inputs.clusterManifests?.filter(({ clusters }) =>
      clusters.some((pattern) => matchesGlob(pattern, name)),
    );
    return sets?.flatMap(({ documents }) => documents) ?? [];
  }

  #register(
    input: ApplicationInput,
    version: ApplicationVersion,
    side: Side,
    apis: ReadonlyMap<string, KubernetesApi>,
  ): void {
    const key = this.clusterKey(input, version);
    const { kubernetesVersion } = version.cluster;
    const api = apis.get(kubernetesVersion);
    if (!api) throw new Error(`The API of Kubernetes ${kubernetesVersion} was not loaded`);
    const facts = getOrCreate(this.facts, key, () => {
      const served = new ServedKinds(api, kubernetesVersion, looksClusterScoped);
      return new ClusterFacts(served, kindLookup(this.inputs.config.operators), this.answers);
    });
    const render = this.renderOf(input, version, side);
    const isFirst = !this.#clusterNames.has(key);
    this.#clusterNames.set(key, version.cluster.name);
    const documents = [
      ...(isFirst ? this.#externalDocuments(key) : []),
      ...(render?.status === "rendered" ? render.documents : []),
    ];
    for (const document of documents) {
      if (groupKind(document.ref) !== CRD) continue;
      facts.api.declare(
        new Manifest({ ...document, ref: { ...document.ref, namespace: "" } }, this.#contents.of(document)),
      );
    }
  }

  #place(input: ApplicationInput, version: ApplicationVersion, settings: Settings, document: Document): Manifest {
    const content = this.#contents.of(document);
    const given = document.ref.namespace || version.object.spec.destination.namespace;
    const isNamespaced = this.facts.get(this.clusterKey(input, version))?.api.isNamespaced(document.ref);
    const name = document.ref.name || (stringAt(content.object(), "metadata", "generateName") ?? "");
    // repo-server puts no tracking mark on a CRD. From 3.0 the controller does, if the manifest names a namespace.
    const isTracked =
      groupKind(document.ref) !== CRD || (document.ref.namespace !== "" && settings.behaviour.marksNamespacedCrds);
    const { trackingMethod, instanceLabelKey } = settings;
    const markedIn = isNamespaced ? given : version.object.spec.destination.namespace;
    const mark = [
      input.name,
      trackingMethod === "label" ? "" : markedIn,
      trackingMethod === "annotation" ? "" : instanceLabelKey,
    ].join(":");
    const tracking = isTracked ? { application: applicationId(input), mark } : undefined;
    return new Manifest(
      { ...document, ref: { ...document.ref, name, namespace: isNamespaced ? given : "" }, tracking },
      content,
    );
  }
}
