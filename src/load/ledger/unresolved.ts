import { causeOf, NotChecked, Refused } from "../../io/errors.ts";
import { lastChange, tryGit } from "../../io/git/git.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import { isKnown } from "../discover/basis.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { UnresolvedSource } from "../discover/found.ts";
import { isUnbounded, NOWHERE } from "../discover/read-scope.ts";
import { isGuessedRoot, whySkipped } from "../discover/skipped.ts";
import { betterFoundedRoots } from "../discover/unused-defaults.ts";
import type { Repos } from "../open/repos.ts";
import type { Claims } from "./claims.ts";
import { harmlessBecause } from "./file-kinds.ts";
import { changesWithin, declarationsWithin } from "./within-scope.ts";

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

/** Reports the places where discovery could not go on. Only those that the change reaches are reported. */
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
    const paths = await this.#hiddenPaths(latest, isGuess, Boolean(base && head));
    const cause = whySkipped(latest, isGuess);
    const unknown: UnknownApplications = { kind: "unknown-applications", source, paths, cause, location };
    // An Application's own failure to render is reported elsewhere. Here only its unknown children are.
    if (latest.isApplication) return head && paths.length ? [unknown] : [];
    if (!head) return (await this.#leavesUnknownApplications(latest, isGuess)) ? [unknown] : [];
    const isReached = paths.length > 0 || base?.version !== head.version;
    if (error instanceof NotChecked || isGuess) return isReached ? [unknown] : [];
    const invalid: Problem = { kind: "invalid-source", source, output: error.message, introduced: !base, location };
    if (!base) return [invalid];
    return isReached ? [invalid, unknown] : [];
  }

  /** Whether its failure may be due to values that we lack. Not if it rendered before this change. */
  #isGuess({ base }: SourcePair, source: UnresolvedSource): boolean {
    const renderedBefore = !base && this.#discovery.roots.base.some(({ root }) => root.id === source.root.id);
    return isGuessedRoot(source) && !renderedBefore;
  }

  async #hiddenPaths(source: UnresolvedSource, isGuess: boolean, isOld: boolean): Promise<string[]> {
    const discovery = this.#discovery;
    const { changes, config } = this.#repos;
    const { root, scope, error } = source;
    const instance = discovery.instanceOf(source);
    const isOpen = (path: string): boolean =>
      !harmlessBecause(path, config) && !this.#claims.isAccountedFor(path, instance);
    const namesFolders = !scope.folders.some(isUnbounded);
    const lacksOnlyValues = causeOf(error).kind === "root-needs-values";
    const isLikely = source.hasOwnFiles || (lacksOnlyValues && namesFolders);
    const isUnlikely = isGuess && !isLikely && betterFoundedRoots(discovery.roots.head).length > 0;
    // Where this source surely has Applications of its own, a path stays in doubt even if a merely found one reads it.
    const hasOtherReaders =
      source.hasOwnFiles || (source.isApplication && isOld && error instanceof Refused && namesFolders);
    const doubted = hasOtherReaders ? changes.paths.filter(isOpen) : [];
    const behind = isUnlikely
      ? []
      : [
          ...(await changesWithin(scope, this.#claims, discovery, doubted)),
          ...declarationsWithin(scope, instance, discovery),
        ];
    const reads = SIDES.map((side) => discovery.roots[side].find((one) => one.root.id === root.id)?.reads);
    const own = isRoot(source) && !root.external ? changes.within(...reads) : [];
    const paths = unique([
      ...own.filter((path) => !harmlessBecause(path, config) && !(isUnlikely && this.#claims.isRead(path))),
      ...behind,
    ]);
    return isKnown(source) ? paths : paths.filter(isOpen);
  }

  /** For a source that only the target branch cannot follow: whether this change may delete Applications that nobody saw. */
  async #leavesUnknownApplications(source: UnresolvedSource, isGuess: boolean): Promise<boolean> {
    const { roots } = this.#discovery;
    if (isGuess && betterFoundedRoots(roots.base).length && !source.hasOwnFiles) return false;
    if (source.error instanceof NotChecked) return true;
    // Nothing is deleted if the change mends the invalid source, or if it was never valid and so made no Applications.
    const name = source.owners.at(-1);
    const isMended = isRoot(source)
      ? roots.head.some(({ root }) => root.id === source.root.id)
      : roots.head.some(({ sets, applications, projects }) =>
          [...sets, ...applications, ...projects].some(({ owners }) => owners.at(-1) === name),
        );
    if (isMended || source.scope === NOWHERE) return false;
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
