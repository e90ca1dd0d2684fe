import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import { applicationId } from "../../model/ids.ts";
import type { Side, Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { bothSides, eachSide } from "../../model/inputs/sides.ts";
import { refOf } from "../../model/kube/ref.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo, once } from "../../util/memo.ts";
import type { Opened } from "../open/open.ts";
import type { Repos } from "../open/repos.ts";
import type { KnownInstance } from "../open/request.ts";
import { Renderer } from "../render/renderer.ts";
import { ApplicationSets } from "./application-set/application-sets.ts";
import { checkCount } from "./application-set/generators/limit.ts";
import type { DiscoveryContext } from "./context.ts";
import { ApplicationParser } from "./declared.ts";
import { DeployedRoots } from "./deployed-roots.ts";
import type { Discovery } from "./discovery.ts";
import { compareSides } from "./discovery.ts";
import { expand } from "./expand.ts";
import type { ExternalRoots } from "./external-roots.ts";
import { externalRoots, liveRoots } from "./external-roots.ts";
import type { RootContents } from "./found.ts";
import { InstallValues } from "./install-values.ts";
import type { Root } from "./roots.ts";
import { candidateRoots } from "./roots.ts";
import { buildablesIn } from "./scan/buildables.ts";
import type { ClusterEntry } from "./scan/clusters.ts";
import { mergeClusters } from "./scan/clusters.ts";
import type { Scan } from "./scan/scan.ts";
import { Scanner } from "./scan/scan.ts";
import { withoutNeedlessStandIns } from "./stand-ins.ts";
import { withoutSwitchedOff } from "./switched-off.ts";
import { withoutUnusedDefaults } from "./unused-defaults.ts";
import { ArgoCdVersions } from "./versions.ts";

/** One side's candidate roots, each expanded. */
interface ExpandedSide {
  context: DiscoveryContext;
  roots: RootContents[];
  deployed: DeployedRoots;
}

/** What both sides share. */
type Surroundings = ExternalRoots & { versions: ArgoCdVersions };

/** Finds the roots of both sides, and follows them to every Application. */
export class Discoverer {
  readonly #repos: Repos;
  readonly #renderer: Renderer;
  readonly #scanner: Scanner;
  readonly #known: readonly KnownInstance[];
  readonly #parser: ApplicationParser;
  readonly #sets: ApplicationSets;
  readonly #installValues: InstallValues;

  /** `known` is what the live Argo CDs hold. */
  constructor(renderer: Renderer, scanner: Scanner, known: readonly KnownInstance[]) {
    this.#repos = renderer.context.repos;
    this.#renderer = renderer;
    this.#scanner = scanner;
    this.#known = known;
    this.#parser = new ApplicationParser(this.#repos);
    this.#sets = new ApplicationSets(this.#repos, renderer.context);
    this.#installValues = new InstallValues(this.#repos);
  }

  async discover(scans: Sides<Scan>): Promise<Discovery> {
    const { charts, runtime } = this.#renderer.context;
    const found = await externalRoots(this.#repos, this.#scanner, charts);
    const external = {
      ...found,
      versions: await ArgoCdVersions.read([scans.base, ...found.scans], this.#known, this.#repos),
    };
    const isOneTree = scans.base === scans.head;
    const sides = await bothSides((side) => this.#expandSide(side, scans[side], external), isOneTree);
    const live = this.#liveRoots(sides);
    const roots = await bothSides(async (side) => {
      const { context, roots: inGit, deployed } = sides[side];
      const fromLive = await Promise.all(live.map((root) => expand(root, context)));
      for (const contents of fromLive) deployed.add(contents);
      return deployed.trueRoots([...inGit, ...fromLive]);
    }, isOneTree);
    const contexts = eachSide((side) => sides[side].context);
    const inUse = withoutSwitchedOff(withoutUnusedDefaults(withoutNeedlessStandIns(roots), contexts), scans);
    const discovery = compareSides(inUse, contexts, external.unread);
    checkCount(discovery.applications.filter(({ head }) => head).length, runtime.limits.applications);
    return discovery;
  }

  /** Expands one side's roots. If that renders new cluster Secrets, it runs again, since generators depend on them. */
  async #expandSide(side: Side, scan: Scan, external: Surroundings): Promise<ExpandedSide> {
    const inFiles = [...external.scans, scan].flatMap(({ clusters }) => clusters);
    const first = await this.#expandRoots(this.#context(side, scan, external, inFiles), external);
    const rendered = first.deployed
      .trueRoots(first.roots)
      .flatMap(({ clusters }) => clusters)
      .filter(({ name }) => !inFiles.some((cluster) => cluster.name === name));
    if (!rendered.length) return first;
    return this.#expandRoots(this.#context(side, scan, external, [...inFiles, ...rendered]), external);
  }

  #context(side: Side, scan: Scan, external: Surroundings, secrets: ClusterEntry[]): DiscoveryContext {
    const { config } = this.#repos;
    const hasNamesakes = new Set(secrets.map(({ name }) => name)).size < secrets.length;
    const dependsOnScope = hasNamesakes || this.#known.length > 1 || config.clusters.some(({ instance }) => instance);
    const clusters = new Memo<ClusterEntry[]>();
    return {
      side,
      repos: this.#repos,
      renderer: this.#renderer,
      parser: this.#parser,
      sets: this.#sets,
      installValues: this.#installValues,
      liveNames: new Set(this.#known.flatMap(({ applications }) => applications.map((one) => refOf(one).name))),
      scan,
      versions: external.versions,
      settings: [...external.scans, scan].flatMap(({ settings }) => [...settings.values()].flat()),
      clustersFor: (scope) =>
        clusters.get(dependsOnScope ? keyOf(scope) : "", () => mergeClusters(secrets, config, this.#known, scope)),
      knowsAllClusters:
        this.#known.some((instance) => instance.clusters.length) ||
        config.clusters.some(({ labels }) => Object.keys(labels).length),
      buildables: once(() => buildablesIn(scan, this.#renderer.context.charts, this.#repos.memo)),
    };
  }

  async #expandRoots(context: DiscoveryContext, external: Surroundings): Promise<ExpandedSide> {
    const { subject, config } = this.#repos;
    const revision = { repoURL: subject.url, targetRevision: subject.targetBranch };
    const own = await candidateRoots(context.scan, revision, context.buildables, config);
    const candidates = [...own, ...external.roots];
    // Expand plain files first. A chart that their Applications deploy is then not mistaken for a root and rendered
    // bare.
    const goesFirst = ({ content, isListed }: Root): boolean => content.type === "file" || Boolean(isListed);
    const deployed = new DeployedRoots();
    const roots: RootContents[] = [];
    for (const round of [candidates.filter(goesFirst), candidates.filter((root) => !goesFirst(root))]) {
      const expanding = round.filter((root) => !deployed.isDeployed(root)).map((root) => expand(root, context));
      for (const contents of await Promise.all(expanding)) {
        deployed.add(contents);
        roots.push(contents);
      }
    }
    return { context, roots, deployed };
  }

  #liveRoots(sides: Sides<ExpandedSide>): Root[] {
    const inGit = new Set(
      SIDES.flatMap((side) => sides[side].roots)
        .flatMap(({ applications }) => applications)
        .map(({ root, object }) =>
          applicationId({ instance: root.instance ?? DEFAULT_INSTANCE, name: object.metadata.name }),
        ),
    );
    const isDeclared = (name: string, instance: string): boolean =>
      inGit.has(applicationId({ instance, name })) || inGit.has(applicationId({ instance: DEFAULT_INSTANCE, name }));
    return liveRoots(this.#known, isDeclared, this.#repos);
  }
}

/** Scans both sides, and discovers their Applications. The renderer comes with them, since it needs the scans. */
export async function discover(
  { repos, toolchain }: Opened,
  known: readonly KnownInstance[] = [],
): Promise<{ discovery: Discovery; renderer: Renderer }> {
  const { trees } = repos.subject;
  const scanner = new Scanner();
  const scans = await bothSides(
    (side) => scanner.scan(trees[side].files, repos.config.ignore),
    trees.base.files === trees.head.files,
  );
  const declaredPlugins = SIDES.flatMap((side) => scans[side].plugins.map(({ plugin }) => plugin));
  const renderer = new Renderer(repos, toolchain, declaredPlugins);
  return { discovery: await new Discoverer(renderer, scanner, known).discover(scans), renderer };
}
