import { Cache } from "../io/disk/cache.ts";
import { repositoryId } from "../io/git/url.ts";
import { askRegistries } from "../io/remote/images.ts";
import { lookUpSchemas } from "../io/remote/schemas.ts";
import type { LoadRequest } from "../load/open/request.ts";
import type { ImageAnswer } from "../model/inputs/images.ts";
import { questionKey } from "../model/inputs/images.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Problem } from "../model/inputs/problem.ts";
import type { JsonObject } from "../model/json.ts";
import { type ApplicationOutcome, catalogueProblems, type Prediction } from "../predict/index.ts";
import { unique } from "../util/group.ts";

function imageProblems(outcomes: ApplicationOutcome[], answers: ReadonlyMap<string, ImageAnswer>): Problem[] {
  return outcomes.flatMap(({ plan: { name, instance }, broughtImages }) =>
    broughtImages.flatMap((brought): Problem[] => {
      const answer = answers.get(questionKey(brought));
      const about = { application: { name, instance }, location: brought.location, brought };
      if (answer?.status === "absent") return [{ kind: "image-absent", ...about, nearestTags: answer.nearestTags }];
      const platforms = (answer?.status === "found" && answer.lostPlatforms) || [];
      return platforms.length ? [{ kind: "platforms-lost", ...about, platforms }] : [];
    }),
  );
}

/** Adds what registries say of the new images, and a catalogue of the custom resources whose CRD is not in Git. */
export async function withEvidenceBeyondGit(
  inputs: Inputs,
  prediction: Prediction,
  request: LoadRequest,
): Promise<Inputs> {
  const { outcomes } = prediction;
  const { runtime } = request;
  const cache = new Cache(runtime.cacheDir, runtime.untrusted ? repositoryId(inputs.repository.url) : "");
  const types = unique(outcomes.flatMap(({ unvalidated }) => unvalidated.map(({ type }) => type)));
  const [imageAnswers, catalogue] = await Promise.all([
    askRegistries(
      outcomes.flatMap(({ broughtImages }) => broughtImages),
      request,
      cache,
    ),
    types.length ? lookUpSchemas(types, request, cache) : undefined,
  ]);
  const { schemas = new Map<string, JsonObject>(), unreadable: files = [] } = catalogue ?? {};
  return {
    ...inputs,
    imageAnswers,
    catalogued: [...schemas.keys()],
    problems: [...inputs.problems, ...imageProblems(outcomes, imageAnswers), ...catalogueProblems(prediction, schemas)],
    assumptions: files.length ? [...inputs.assumptions, { kind: "unreadable-schemas", files }] : inputs.assumptions,
  };
}
