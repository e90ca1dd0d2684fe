import type { Basis } from "../../model/basis.ts";
import { nameOf } from "../../util/paths.ts";
import type { FoundApplication, Provenance } from "./found.ts";
import type { Root } from "./roots.ts";

/** Why an Application, a set or a project is taken to exist. */
export function basisOf(object: Provenance & Pick<FoundApplication, "isLive">): Basis {
  if (object.isLive) return "live";
  if (object.parent) return isKnown(object.parent) ? "deployed" : "found";
  return object.root.basis;
}

/** Whether the configuration, Argo CD or a known parent confirms it, so that it is not only found in the files. */
export function isKnown(object: Provenance): boolean {
  return basisOf(object) !== "found";
}

/** A chart that is only found, so that nothing says which values it is installed with. */
export function isFoundChart({ basis, content, external, file }: Root): boolean {
  return basis === "found" && !external && content.type === "build" && nameOf(file) === "Chart.yaml";
}

/** Such a chart with no values file for any environment. */
export function isRenderedWithDefaults(root: Root): boolean {
  const { content } = root;
  return isFoundChart(root) && content.type === "build" && !content.application.spec.source?.helm?.valueFiles?.length;
}
