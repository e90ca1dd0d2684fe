import { causeOf, NotChecked, Refused } from "../../io/errors.ts";
import { lastChange, tryGit } from "../../io/git/git.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { UnresolvedSource } from "../discover/found.ts";
import { hasRealRoots } from "../discover/placeholder-charts.ts";
import { NOWHERE } from "../discover/reach.ts";
import type { Repos } from "../open/repos.ts";
import type { Claims } from "./claims.ts";
import { harmlessBecause } from "./file-kinds.ts";
import { changesWithin, declarationsWithin } from "./within-reach.ts";

type UnknownApplications = Extract<Problem, { kind: "unknown-applications" }>;

/** The same source on each side. At least one is set. */
type SourcePair = Partial<Sides<UnresolvedSource>>;

function pairUp({ unresolved, instanceOf }: Discovery): SourcePair[] {
  const pairs = new Map<string, SourcePair>();
  for (const side of SIDES) {
    for (const source of unresolved[side])
      getOrCreate(pairs, `${instanceOf(source)} ${source.owners.at(-1)}`, (): SourcePair => ({}))[side] = source;
  }
  return [...pairs.values()];
}

function isRoot({ owners }: UnresolvedSource): boolean {
  return owners.length === 1;
}

/** Judges the places where discovery could not go on. Only those that the change reaches are reported. */
class UnresolvedSources {
  readonly #discovery: Discovery;
  readonly #claims: Claims;
  readonly #repos: Repos;

  constructor(discovery: Discovery, claims: Claims) {
    this.#discovery = discovery;
    this.#claims = claims;
    this.#repos = discovery.contexts.head.repos;
  }

  async problems(pair: SourcePair): Promise<Problem[]> {
    const { base, head } = pair;
    const latest = head ?? base;
    if (!latest) return [];
    const { source, error } = latest;
    const location = (error instanceof Refused && error.location) || latest.origin;
    const isGuess = this.#isGuess(pair, latest);
    const paths = await this.#hiddenPaths(latest, isGuess);
    const cause: UncheckedCause =
      isGuess && error instanceof Refused ? { kind: "root-needs-values", output: error.message } : causeOf(error);
    const unknown: UnknownApplications = { kind: "unknown-applications", source, paths, cause, location };
    // An Application that the change affects reports its own render. Here only its children are in question.
    if (latest.isApplication) return head && paths.length ? [unknown] : [];
    if (!head) return (await this.#leavesUnknownApplications(latest, isGuess)) ? [unknown] : [];
    const isReached = paths.length > 0 || base?.version !== head.version;
    if (error instanceof NotChecked || isGuess) return isReached ? [unknown] : [];
    const invalid: Problem = { kind: "invalid-source", source, output: error.message, introduced: !base, location };
    if (!base) return [invalid];
    return isReached ? [invalid, unknown] : [];
  }

  /** A chart or a kustomization that we merely took for a root, and that never rendered, may need values that we lack. */
  #isGuess({ base }: SourcePair, source: UnresolvedSource): boolean {
    const { content, configured, id } = source.root;
    const renderedBefore = !base && this.#discovery.roots.base.some(({ root }) => root.id === id);
    return isRoot(source) && content.type === "build" && !configured && !renderedBefore;
  }

  async #hiddenPaths(source: UnresolvedSource, isGuess: boolean): Promise<string[]> {
    const { roots } = this.#discovery;
    const { changes, config } = this.#repos;
    const isUnlikely = isGuess && hasRealRoots(roots.head);
    const behind = isUnlikely ? [] : await this.#pathsWithinReach(source);
    if (!isRoot(source) || source.root.external) return behind;
    const reads = SIDES.map((side) => roots[side].find(({ root }) => root.id === source.root.id)?.reads);
    const own = changes.within(...reads).filter((path) => !harmlessBecause(path, config));
    return unique([...own.filter((path) => !isUnlikely || !this.#claims.isRead(path)), ...behind]);
  }

  async #pathsWithinReach(source: UnresolvedSource): Promise<string[]> {
    const discovery = this.#discovery;
    return unique([
      ...(await changesWithin(source.reach, this.#claims, discovery)),
      ...declarationsWithin(source.reach, discovery.instanceOf(source), discovery),
    ]);
  }

  /** For a source that only the target branch cannot follow: whether this change may delete Applications that nobody saw. */
  async #leavesUnknownApplications(source: UnresolvedSource, isGuess: boolean): Promise<boolean> {
    const { roots } = this.#discovery;
    if (isGuess && hasRealRoots(roots.base)) return false;
    if (source.error instanceof NotChecked) return true;
    // An invalid source that is mended takes up where it left off, and one that was never valid made nothing.
    const name = source.owners.at(-1);
    const isMended = isRoot(source)
      ? roots.head.some(({ root }) => root.id === source.root.id)
      : roots.head.some(({ sets, applications, projects }) =>
          [...sets, ...applications, ...projects].some(({ owners }) => owners.at(-1) === name),
        );
    if (isMended || source.reach === NOWHERE) return false;
    return !(await this.#isFirstVersion(source.origin?.path ?? source.root.file));
  }

  async #isFirstVersion(path: string): Promise<boolean> {
    const { checkout, trees } = this.#repos.subject;
    const change = await lastChange(checkout.path, trees.base.revision, [path]);
    return (
      change !== undefined && (await tryGit(checkout.path, ["cat-file", "-e", `${change.parent}:${path}`])).code !== 0
    );
  }
}

export async function unresolvedProblems(discovery: Discovery, claims: Claims): Promise<Problem[]> {
  const sources = new UnresolvedSources(discovery, claims);
  const { changes, config } = discovery.contexts.head.repos;
  const problems = await Promise.all(pairUp(discovery).map((pair) => sources.problems(pair)));
  const paths = changes.paths.filter((path) => !harmlessBecause(path, config));
  const unread = discovery.unread.filter(({ isConfigured }) => isConfigured && paths.length > 0);
  return [
    ...problems.flat(),
    ...unread.map(({ source, cause }): Problem => ({ kind: "unknown-applications", source, paths, cause })),
  ];
}
