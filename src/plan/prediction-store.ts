import { BUILD_ID } from "../io/assets.ts";
import { Cache } from "../io/disk/cache.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import { type Admission, circlesOf, type Evaluators, type KeyedCircle, type Outcomes } from "../predict/index.ts";
import { keyOf } from "../util/hash.ts";

/** Below this many affected Applications, predicting costs less than looking up. */
const LEAST_APPLICATIONS = 20;

/** Keeps the predictions of one repository's Applications for its later plans. Only the same build reads them. */
export class PredictionStore {
  readonly circles: KeyedCircle[];
  readonly #cache: Cache;

  private constructor(cache: Cache, circles: KeyedCircle[]) {
    this.#cache = cache;
    this.circles = circles;
  }

  /** Undefined for a small change, and with live state, which is never the same twice. */
  static open(inputs: Inputs, evaluators: Evaluators, cacheDir: string, build = BUILD_ID): PredictionStore | undefined {
    const { applications, repository } = inputs;
    const affected = applications.filter(({ selection }) => selection === "affected");
    if (!build || affected.length < LEAST_APPLICATIONS || applications.some(({ live }) => live)) return undefined;
    const cache = new Cache(cacheDir, `predictions-v1 ${build} ${repository.url}`);
    return new PredictionStore(cache, circlesOf(inputs, evaluators));
  }

  /** What was predicted while the same programs were missing. */
  recall({ key }: KeyedCircle, failures: Admission["failures"]): Outcomes | undefined {
    const entry = this.#cache.get(keyOf(key, failures));
    // The cache's checksum has shown that this is what `keep` wrote.
    return entry && JSON.parse(entry.toString());
  }

  keep(outcomes: ReadonlyMap<string, Outcomes>, failures: Admission["failures"]): void {
    for (const [key, ofCircle] of outcomes) this.#cache.put(keyOf(key, failures), JSON.stringify(ofCircle));
  }
}
