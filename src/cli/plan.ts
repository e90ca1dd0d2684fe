import type { Plan, Verdict } from "../model/plan.ts";
import { planWithFixes } from "../plan/fixes/planning.ts";
import type { PlanningRequest } from "../plan/prediction-store.ts";
import { rules } from "../predict/index.ts";
import { type Format, renderReport } from "../report/index.ts";
import { type RepositoryOptions, runtimeFor } from "./runtime.ts";
import { withProgress } from "./shared/progress.ts";

export interface PlanOptions extends RepositoryOptions {
  base?: string;
  head?: string;
  targetBranch?: string;
  format: Format;
}

export const EXIT_CODES: Record<Verdict, number> = { pass: 0, warn: 0, fail: 1, incomplete: 2 };

export function requestOf(options: PlanOptions): PlanningRequest {
  const { repo, base, head, targetBranch, config: configFile } = options;
  return { repo, base, head, targetBranch, configFile, runtime: runtimeFor(options) };
}

export async function planCommand(options: PlanOptions): Promise<void> {
  const { plan } = await withProgress((hooks) => planWithFixes({ ...requestOf(options), ...hooks }));
  await printPlan(plan, options.format);
}

export async function printPlan(result: Plan, format: Format): Promise<void> {
  const { FORCE_COLOR } = process.env;
  const color = FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(process.stdout.isTTY && process.stdout.hasColors());
  process.stdout.write(await renderReport(result, format, { color, rules }));
  process.exitCode = EXIT_CODES[result.verdict];
}
