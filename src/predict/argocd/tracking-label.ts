import type { Manifest } from "../cluster/api/manifest.ts";
import type { Violation } from "../cluster/validation/violation.ts";
import { invalid } from "../cluster/validation/violation.ts";
import type { SyncContext } from "./context.ts";

const LONGEST_LABEL = 63;

/**
 * With label tracking, the Application's name must fit in a label. One that is deployed already must be tracked
 * otherwise.
 */
export function trackingLabelViolations(
  { application, settings, cluster }: SyncContext,
  { tracking }: Manifest,
): Violation[] {
  const isTooLong = settings.trackingMethod === "label" && application.metadata.name.length > LONGEST_LABEL;
  if (!isTooLong || !tracking || cluster.base.trackedBy(tracking.application).length) return [];
  return [
    {
      ...invalid(
        ["metadata", "labels", settings.instanceLabelKey],
        `gets the Application's name, which is too long for a label`,
      ),
      fix: `Give the Application a name of at most ${LONGEST_LABEL} characters, or have Argo CD track by annotation.`,
    },
  ];
}
