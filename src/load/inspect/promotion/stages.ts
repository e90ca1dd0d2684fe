import { sourcesOf } from "../../../model/argocd/application.ts";
import { matchesGlob } from "../../../model/argocd/glob.ts";
import type { Config } from "../../../model/config/config.ts";
import type { ApplicationInput } from "../../../model/inputs/inputs.ts";
import { getOrCreate } from "../../../util/group.ts";
import { once } from "../../../util/memo.ts";
import type { Candidate } from "../../select/candidate.ts";

// The order of environments, and which Application stands for another in the environment before.

/** In the order of promotion. `dev` and `prod` often end a site's name, as in `eudev`. */
const STAGES = [
  /^(\w*dev|development|sandbox|sbx)\d*$/,
  /^(test|testing|qa|int|integration)\d*$/,
  /^(stag(e|ing)|stg|uat|(non|pre)prod(uction)?)\d*$/,
  /^(\w*prod|production|prd)\d*$/,
];
/** Each counterpart costs a render. */
const MOST_COUNTERPARTS = 3;

const wordsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .replace(/(non|pre)-prod/g, "$1prod")
    .split(/[^a-z0-9]+/);
const isStageWord = (word: string): boolean => STAGES.some((stage) => stage.test(word));

/** Undefined for an environment that has no place in the order. */
export function rankOf(
  { environment, noEnvironment }: ApplicationInput,
  { promotion, production }: Config,
): number | undefined {
  if (noEnvironment) return undefined;
  const { order } = promotion;
  const rank = order.length
    ? order.findIndex((pattern) => matchesGlob(pattern, environment))
    : STAGES.findIndex((stage) => wordsOf(environment).some((word) => stage.test(word)));
  if (rank >= 0) return rank;
  return !order.length && production.some((pattern) => matchesGlob(pattern, environment))
    ? STAGES.length - 1
    : undefined;
}

export function isProduction(input: ApplicationInput, config: Config): boolean {
  const stages = config.promotion.order.length || STAGES.length;
  return rankOf(input, config) === stages - 1 || config.production.some((one) => matchesGlob(one, input.environment));
}

/** Keys that are equal for one service in every environment, the most reliable first. */
function likenessesOf({ name, environment, base, head }: ApplicationInput): string[] {
  const application = (head ?? base)?.object;
  const sources = application ? sourcesOf(application) : [];
  const isOfEnvironment = (word: string): boolean => isStageWord(word) || wordsOf(environment).includes(word);
  const bare = (text: string): string =>
    wordsOf(text)
      .filter((word) => !isOfEnvironment(word))
      .join(" ");
  const inputs = sources.flatMap(({ chart, path, helm }) => [chart ?? path ?? "", ...(helm?.valueFiles ?? [])]);
  // In `components/web/production/eu`, the part before the environment names the service.
  const folders = (sources.find(({ path }) => path)?.path ?? "").split("/");
  const before = folders.slice(
    0,
    Math.max(
      0,
      folders.findIndex((folder) => wordsOf(folder).some(isOfEnvironment)),
    ),
  );
  return [
    `name ${bare(name)}`,
    `source ${bare(inputs.join(" "))}`,
    ...(before.length > 1 ? [`folder ${before.join("/")}`] : []),
  ];
}

/** Returns, for an Application, those that deploy the same service in the nearest environment before its own. */
export function counterpartFinder(candidates: Candidate[], config: Config): (candidate: Candidate) => Candidate[] {
  const byLikeness = once(() => {
    const index = new Map<string, { candidate: Candidate; rank: number }[]>();
    for (const candidate of candidates) {
      const rank = candidate.input.base && rankOf(candidate.input, config);
      if (rank === undefined) continue;
      for (const likeness of likenessesOf(candidate.input))
        getOrCreate(index, likeness, () => []).push({ candidate, rank });
    }
    return index;
  });
  return ({ input }) => {
    const own = rankOf(input, config);
    if (!own) return [];
    const alike = likenessesOf(input).map((likeness) => byLikeness().get(likeness) ?? []);
    // Use the first key that finds any: a name is more reliable than a chart that many services share.
    const earlier = alike.map((all) => all.filter(({ rank }) => rank < own)).find(({ length }) => length) ?? [];
    const nearest = earlier.reduce((most, { rank }) => Math.max(most, rank), 0);
    return earlier.flatMap(({ rank, candidate }) => (rank === nearest ? candidate : [])).slice(0, MOST_COUNTERPARTS);
  };
}
