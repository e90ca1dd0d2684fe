import type { ApplicationSet } from "../../../../model/argocd/application-set.ts";
import type { Side } from "../../../../model/inputs/inputs.ts";
import type { JsonObject } from "../../../../model/json.ts";
import type { Repos } from "../../../open/repos.ts";
import type { ClusterEntry } from "../../scan/clusters.ts";
import type { GoTemplates } from "../template/go.ts";

export interface GeneratorContext {
  set: ApplicationSet;
  side: Side;
  repos: Repos;
  templates: GoTemplates;
  maxApplications: number;
  clusters: readonly ClusterEntry[];
  /** `applicationsetcontroller.enable.new.git.file.globbing`. */
  newGlobbing: boolean;
  appliesNestedSelectors: boolean;
  /** Whether to make a cluster up for a selector that matches no known one. */
  allowsStandIn: boolean;
  /** Called when a cluster had to be made up. */
  onStandIn(cluster: ClusterEntry): void;
  /** The parameters of nested generators, as `ParamsGenerator` gives them. */
  nested(generators: JsonObject[]): Promise<JsonObject[][]>;
}

/**
 * Takes several specs of one generator and gives each one's parameters. A matrix has a spec for each row of its first
 * generator, and taking them together lets one run of Helm fill in all their templates.
 */
export type ParamsGenerator = (specs: JsonObject[], context: GeneratorContext) => Promise<JsonObject[][]>;
