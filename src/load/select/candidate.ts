import type { ApplicationInput, Sides } from "../../model/inputs/inputs.ts";
import type { OtherWay } from "../../model/inputs/problem.ts";
import type { ResolvedDestination } from "../discover/destination.ts";
import type { DiscoveredApplication } from "../discover/found.ts";

/** An Application on its way into `Inputs`. Each stage returns a copy that holds more. */
export interface Candidate {
  readonly found: DiscoveredApplication;
  readonly input: Readonly<ApplicationInput>;
  readonly destinations: Partial<Sides<ResolvedDestination>>;
  /** Set where what the change does to it depends on an API that the cluster may or may not serve. */
  readonly otherWay?: OtherWay;
  /** The change reaches it only through its project, which permits more than before. */
  readonly onlyGainsPermissions?: boolean;
  /** Its set has a `RollingSync`, and Git does not say whether Argo CD honours that. */
  readonly assumesProgressiveSyncs?: boolean;
}

export function withInput(candidate: Candidate, changes: Partial<ApplicationInput>): Candidate {
  return { ...candidate, input: { ...candidate.input, ...changes } };
}
