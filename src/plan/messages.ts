import { UnusableInput } from "../io/errors.ts";
import type { LoadRequest } from "../load/open/request.ts";
import { surveyChosen } from "../load/survey.ts";
import type { Json } from "../model/json.ts";
import { manifestOf } from "../model/kube/document.ts";
import { hiderFor } from "../predict/index.ts";

/** Messages of Argo CD about some Applications, and the commits that it may have been applying. */
export interface ArgoMessages {
  names: string[];
  commits: string[];
  texts: string[];
}

/**
 * Takes the Applications' Secret values out of the messages. Argo CD's API hides those values, so they are rendered
 * anew. Undefined where that cannot be done.
 */
export async function withoutSecrets(
  request: LoadRequest,
  { names, commits, texts }: ArgoMessages,
): Promise<string[] | undefined> {
  const objects: Json[] = [];
  for (const head of commits) {
    const found = await surveyChosen({ ...request, base: undefined, head }, (all) =>
      all.filter(({ input }) => names.includes(input.name)),
    ).catch((error) => (error instanceof UnusableInput ? undefined : Promise.reject(error)));
    if (!found) return undefined;
    for (const version of found.applications.flatMap((input) => input.head ?? [])) {
      const render = version.renders.head;
      if (render?.status === "unchecked") return undefined;
      const documents = render?.status === "rendered" ? render.documents : [];
      objects.push({ kind: "Application", spec: version.object.spec } as Json, ...documents.map(manifestOf));
    }
  }
  return texts.map(hiderFor(objects));
}
