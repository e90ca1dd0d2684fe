import { RISK_LEVELS, type RiskLevel } from "../../model/risk.ts";
import type { Labels } from "../core/forge.ts";

const labelFor = (level: RiskLevel): string => `syncplan-risk-${level}`;

/** Leaves the pull request with this level's label, or with none of ours. Safe to call again after any failure. */
export async function setRiskLabel(labels: Labels, number: number, level: RiskLevel | undefined): Promise<void> {
  const present = await labels.list(number);
  // The old one goes first, so that a failure in between never leaves a lower risk on show.
  for (const other of RISK_LEVELS)
    if (other !== level && present.includes(labelFor(other))) await labels.remove(number, labelFor(other));
  if (level && !present.includes(labelFor(level))) await labels.add(number, labelFor(level));
}
