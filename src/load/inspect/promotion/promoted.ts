import pLimit from "p-limit";
import { commitsChanging } from "../../../io/git/git.ts";
import type { Promoted } from "../../../model/evidence.ts";
import { isProven } from "../../../model/evidence.ts";
import { applicationId } from "../../../model/ids.ts";
import type { ApplicationInput } from "../../../model/inputs/inputs.ts";
import { getOrCreate, unique, uniqueBy } from "../../../util/group.ts";
import { keyOf } from "../../../util/hash.ts";
import { Memo } from "../../../util/memo.ts";
import type { Renderer } from "../../render/renderer.ts";
import type { Candidate } from "../../select/candidate.ts";
import type { RenderAt } from "../../select/last-rendered.ts";
import { renderPair } from "../../select/render-pairs.ts";
import { counterpartFinder, isProduction } from "./stages.ts";
import type { Versioned } from "./versions.ts";
import { isSameProgram, isSameVersion, versionsIn } from "./versions.ts";

/** Each version costs a search of the history. A change with more versions than this gets no dates for the rest. */
const MOST_SEARCHES = 20;
/** Each earlier commit must be loaded in full, so few are. */
const MOST_EARLIER_COMMITS = 3;
const BEST_FIRST: readonly Promoted["state"][] = ["has", "had", "unknown", "lacks"];

type Stay = Pick<Promoted, "state" | "since" | "until">;

function filesOf({ found: { base } }: Candidate): string[] {
  return base ? [...base.reads.paths, base.origin?.path ?? base.root.file].map((path) => path || ".") : [];
}

/** Finds out what the environment before has had, from its render and from the target branch's history. */
class EarlierStages {
  readonly #renderer: Renderer;
  readonly #renderAt: RenderAt;
  readonly #renders = new Memo<Promise<{ isWhole: boolean; versions: Versioned[] }>>();
  readonly #searches = new Map<string, ReturnType<typeof commitsChanging>>();
  readonly #earlier = new Map<string, ReturnType<RenderAt>>();

  constructor(renderer: Renderer, renderAt: RenderAt) {
    this.#renderer = renderer;
    this.#renderAt = renderAt;
  }

  deployedBy(earlier: Candidate): Promise<{ isWhole: boolean; versions: Versioned[] }> {
    return this.#renders.get(applicationId(earlier.input), async () => {
      const render = earlier.input.base?.renders.base ?? (await renderPair(earlier, "base", "base", this.#renderer));
      return { isWhole: render?.status === "rendered" && !render.partial, versions: versionsIn(render) };
    });
  }

  /** Undefined where it does not run that program at all. */
  async stayOf(wanted: Versioned, earlier: Candidate, later: Candidate): Promise<Stay | undefined> {
    const { isWhole, versions } = await this.deployedBy(earlier);
    if (!versions.some((one) => isSameProgram(one, wanted))) return isWhole ? undefined : { state: "unknown" };
    const [last, beforeLast] = await this.#search(wanted, earlier, later);
    if (versions.some((one) => isSameVersion(one, wanted))) return { state: "has", since: last?.time };
    const had =
      last?.parent && (await this.#versionsAt(last.parent, earlier)).some((one) => isSameVersion(one, wanted));
    return had ? { state: "had", since: beforeLast?.time, until: last.time } : { state: "lacks" };
  }

  async #search({ version }: Versioned, earlier: Candidate, later: Candidate): ReturnType<typeof commitsChanging> {
    const { checkout, trees } = this.#renderer.context.repos.subject;
    const shared = new Set(filesOf(later));
    const own = filesOf(earlier).filter((path) => !shared.has(path));
    const text = version.replace(/^.*sha\d+:|^v(?=\d)/, "");
    const search = async (paths: string[]): ReturnType<typeof commitsChanging> => {
      const key = keyOf(text, paths);
      if (!paths.length || (!this.#searches.has(key) && this.#searches.size >= MOST_SEARCHES)) return [];
      return getOrCreate(this.#searches, key, () => commitsChanging(checkout.path, trees.base.revision, text, paths));
    };
    const found = await search(own);
    return found.length ? found : search(filesOf(earlier).filter((path) => shared.has(path)));
  }

  async #versionsAt(commit: string, { input }: Candidate): Promise<Versioned[]> {
    const id = applicationId(input);
    const key = `${commit} ${id}`;
    if (!this.#earlier.has(key) && this.#earlier.size >= MOST_EARLIER_COMMITS) return [];
    const applications = await getOrCreate(this.#earlier, key, () => this.#renderAt(commit, new Set([id])));
    return versionsIn(applications?.[0]?.head?.renders.head);
  }
}

/** The chart and image versions that are new to an Application, the charts first. */
function enteringVersions({ base, head }: ApplicationInput): Versioned[] {
  const [old, now] = [base?.renders.base, head?.renders.head];
  if (now?.status !== "rendered" || (base && old?.status !== "rendered")) return [];
  const unchanged = new Set(old?.status === "rendered" ? old.documents.map(({ hash }) => hash) : []);
  const written = versionsIn({ ...now, documents: now.documents.filter(({ hash }) => !unchanged.has(hash)) });
  const known = new Set((written.length ? versionsIn(old) : []).map((one) => keyOf(one)));
  return uniqueBy(written, keyOf).filter((one) => !known.has(keyOf(one)));
}

/** By the id of each affected Application: its new versions, and what the environment before its own has had. */
export async function promotedVersions(
  candidates: Candidate[],
  renderer: Renderer,
  renderAt: RenderAt,
): Promise<{ promoted: Map<string, Promoted[]>; consulted: Candidate[] }> {
  const { config } = renderer.context.repos;
  const counterpartsOf = counterpartFinder(candidates, config);
  const stages = new EarlierStages(renderer, renderAt);
  const moves = candidates.flatMap((later) => {
    const counterparts = later.input.selection === "affected" ? counterpartsOf(later) : [];
    return (counterparts.length ? enteringVersions(later.input) : []).map((wanted) => ({
      later,
      wanted,
      counterparts,
    }));
  });
  const consulted = unique(moves.flatMap(({ counterparts }) => counterparts));
  await pLimit(renderer.context.runtime.limits.concurrency + 1).map(consulted, (earlier) => stages.deployedBy(earlier));
  const promoted = new Map<string, Promoted[]>();
  // In turn, so that the limits on history always fall on the same versions.
  for (const { later, wanted, counterparts } of moves) {
    const found: Promoted[] = [];
    for (const earlier of counterparts) {
      const stay = found.some(isProven) ? undefined : await stages.stayOf(wanted, earlier, later);
      const place = { environment: earlier.input.environment, application: applicationId(earlier.input) };
      if (stay) found.push({ ...wanted, toProduction: isProduction(later.input, config), ...place, ...stay });
    }
    const [best] = found.sort((a, b) => BEST_FIRST.indexOf(a.state) - BEST_FIRST.indexOf(b.state));
    if (best) getOrCreate(promoted, applicationId(later.input), () => []).push(best);
  }
  return { promoted, consulted };
}
