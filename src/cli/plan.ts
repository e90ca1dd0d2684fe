import type { Verdict } from "../model/plan.ts";
import { plan } from "../plan/index.ts";
import { rules } from "../predict/index.ts";
import { type Format, renderReport } from "../report/index.ts";
import { type RepositoryOptions, runtimeFor } from "./runtime.ts";
import { withProgress } from "./shared/progress.ts";

interface PlanOptions extends RepositoryOptions {
  base?: string;
  head?: string;
  targetBranch?: string;
  format: Format;
}

const EXIT_CODES: Record<Verdict, number> = { pass: 0, warn: 0, fail: 1, incomplete: 2 };

export async function planCommand(options: PlanOptions): Promise<void> {
  const { repo, base, head, targetBranch, config, format } = options;
  const runtime = runtimeFor(options);
  const result = await withProgress((hooks) =>
    plan({ repo, base, head, targetBranch, configFile: config, runtime, ...hooks }),
  );
  const { FORCE_COLOR } = process.env;
  const color = FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(process.stdout.isTTY && process.stdout.hasColors());
  process.stdout.write(await renderReport(result, format, { color, rules }));
  process.exitCode = EXIT_CODES[result.verdict];
}
