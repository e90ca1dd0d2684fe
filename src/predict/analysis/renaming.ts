import { isDeepStrictEqual } from "node:util";
import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import type { CircleView } from "./circle-view.ts";

/** What it deploys and where. Versions and values are left out, since they may change along with its name. */
function purposeOf(application: Application): unknown {
  return [
    application.spec.destination,
    sourcesOf(application).map(({ repoURL, path, chart }) => [repoURL, path, chart]),
  ];
}

/** The new Application that deploys the same sources to the same place as this removed one. */
export function successorOf(circle: CircleView, removed: ApplicationInput): ApplicationInput | undefined {
  if (!removed.base || removed.head) return undefined;
  const purpose = purposeOf(removed.base.object);
  return circle.applications(
    ({ instance, base, head }) =>
      head && !base && instance === removed.instance && isDeepStrictEqual(purposeOf(head.object), purpose),
  )[0];
}

/** Whether this Application is a removed one under a new name. */
export function isSuccessor(circle: CircleView, input: ApplicationInput): boolean {
  return !input.base && circle.applications((other) => successorOf(circle, other)?.name === input.name).length > 0;
}
