import { BUILD_ID } from "../io/assets.ts";
import { Cache } from "../io/disk/cache.ts";
import type { LoadRequest } from "../load/open/request.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { ApplicationOutcome } from "../predict/index.ts";
import { circlesOf, type Evaluators, type KeyedCircle } from "../predict/index.ts";
import { unique } from "../util/group.ts";
import type { AdmissionJudge } from "./admission.ts";

/** Below this many affected Applications, predicting costs less than looking up. */
const LEAST_APPLICATIONS = 20;

export interface PlanningRequest extends LoadRequest {
  /** From how many affected Applications on predictions are stored and reused. It changes the cost, never the plan. */
  reuseFrom?: number;
  /** For a trial of a fix: what the first plan found in the history, which an edit does not change. */
  failedCommits?: ReadonlyMap<string, string>;
}

interface Entry {
  outcomes: ApplicationOutcome[];
  servers: [wanted: string, used: string | undefined][];
}

/** Keeps the predictions of one repository's Applications for its later plans. Only the same build reads them. */
export class PredictionStore {
  readonly circles: KeyedCircle[];
  /** With none, nothing is kept, and the circles only bound the memory. */
  readonly #cache: Cache | undefined;

  private constructor(cache: Cache | undefined, circles: KeyedCircle[]) {
    this.#cache = cache;
    this.circles = circles;
  }

  /** Undefined for a small change. It keeps nothing that rests on live state, which is never the same twice. */
  static open(
    inputs: Inputs,
    evaluators: Evaluators,
    { runtime, exhaustive, reuseFrom = LEAST_APPLICATIONS }: PlanningRequest,
  ): PredictionStore | undefined {
    const { applications, repository } = inputs;
    const affected = applications.filter(({ selection }) => selection === "affected");
    if (exhaustive || affected.length < reuseFrom) return undefined;
    const cache = new Cache(runtime.cacheDir, `predictions-v2 ${BUILD_ID} ${repository.url} ${runtime.apiServer}`);
    return new PredictionStore(
      applications.some(({ live }) => live) ? undefined : cache,
      circlesOf(inputs, evaluators),
    );
  }

  /** For a prediction that rests on more than the circles' keys cover. */
  keepingNothing(): PredictionStore {
    return new PredictionStore(undefined, this.circles);
  }

  /** What was predicted with the API servers that would answer now. */
  async recall({ key }: KeyedCircle, { servers }: AdmissionJudge): Promise<ApplicationOutcome[] | undefined> {
    const text = this.#cache?.get(key)?.toString();
    // The cache's checksum has shown that this is what `keep` wrote.
    const entry: Entry | undefined = text === undefined ? undefined : JSON.parse(text);
    for (const [wanted, used] of entry?.servers ?? [])
      if ((await servers.versionFor(wanted)) !== used) return undefined;
    return entry?.outcomes;
  }

  /** It keeps no circle in which a check went unanswered. */
  keep(byCircle: ReadonlyMap<string, ApplicationOutcome[]>, { servers }: AdmissionJudge): void {
    for (const [key, outcomes] of byCircle) {
      if (outcomes.some(({ checks }) => checks.gaps.length)) continue;
      const asked = unique(outcomes.flatMap(({ checks }) => checks.askedOf));
      const entry: Entry = { outcomes, servers: asked.map((wanted) => [wanted, servers.versions.get(wanted)]) };
      this.#cache?.put(key, JSON.stringify(entry));
    }
  }
}
