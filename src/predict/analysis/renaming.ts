import { isDeepStrictEqual } from "node:util";
import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";

/** What it deploys and where. Versions and values are left out, since they may change along with its name. */
function purposeOf(application: Application): unknown {
  return [
    application.spec.destination,
    sourcesOf(application).map(({ repoURL, path, chart }) => [repoURL, path, chart]),
  ];
}

/** The new Application that deploys the same sources to the same place as this removed one. */
export function successorOf(catalog: RenderCatalog, removed: ApplicationInput): ApplicationInput | undefined {
  if (!removed.base || removed.head) return undefined;
  const purpose = purposeOf(removed.base.object);
  return catalog.inputs.applications.find(
    ({ instance, base, head }) =>
      head && !base && instance === removed.instance && isDeepStrictEqual(purposeOf(head.object), purpose),
  );
}

/** Whether this Application is a removed one under a new name. */
export function isSuccessor(catalog: RenderCatalog, input: ApplicationInput): boolean {
  return !input.base && catalog.inputs.applications.some((other) => successorOf(catalog, other)?.name === input.name);
}
