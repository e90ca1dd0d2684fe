import type { Diagnosis } from "../bot/core/diagnosis.ts";
import { checkForges } from "../bot/doctor.ts";
import { hasLiveAccess } from "../follow/live-access.ts";
import { UnusableInput } from "../io/errors.ts";
import { inspectSetup, type Setup } from "../load/setup.ts";
import { type Survey, survey } from "../load/survey.ts";
import { list, plural } from "../model/prose.ts";
import { describeAssumption } from "../model/wording/assumption.ts";
import { describeSource } from "../model/wording/discovery.ts";
import { describeCauses } from "../model/wording/unchecked.ts";
import { adviceOn, draftFrom } from "./advice/advice.ts";
import { printDraft } from "./advice/draft.ts";
import type { LiveDiagnosis } from "./doctor/live.ts";
import { compareWithArgo } from "./doctor/live.ts";
import { resultOf } from "./render.ts";
import { type RepositoryOptions, runtimeFor } from "./runtime.ts";
import { printable, withProgress } from "./shared/progress.ts";

const MARKS = { ok: "✓", problem: "✗", unknown: "!" };

function setupLines({ git, tools, unsandboxed, plugins, credentials }: Setup): Diagnosis[] {
  const [major = 0, minor = 0] = (git ?? "").split(".").map(Number);
  const toolLines = tools.map(({ name, wanted, found, failure }): Diagnosis => {
    if (found) return { state: "ok", message: `${name} ${found.version} at ${found.mount}` };
    if (failure) return { state: "problem", message: failure };
    return {
      state: "unknown",
      message: `${name} ${wanted} is missing. It is installed on first use, or now by syncplan doctor --install.`,
    };
  });
  const cure = /not on the PATH/.test(unsandboxed ?? "")
    ? "Install bubblewrap."
    : 'In a container, see "The sandbox in a pod" in docs/operating.md.';
  const remedy = `${cure} Without it, serve runs no plugin.`;
  return [
    major * 100 + minor >= 238
      ? { state: "ok", message: `git ${git}` }
      : { state: "problem", message: `git ${git ?? "is missing"}: install 2.38 or later.` },
    ...toolLines,
    unsandboxed
      ? { state: "unknown", message: `No sandbox: ${unsandboxed}. ${remedy}` }
      : { state: "ok", message: "Renderers run in bubblewrap" },
    { state: "ok", message: `Plugins: ${list(plugins, 20) || "none"}. Repository credentials: ${credentials}.` },
  ];
}

function surveyLines({ applications, skipped, assumptions }: Survey): Diagnosis[] {
  const environments = [...new Set(applications.map(({ environment }) => environment))].sort();
  const hasInstances = new Set(applications.map(({ instance }) => instance)).size > 1;
  const rows = applications.map((application): Diagnosis => {
    const { name, instance, environment, head } = application;
    const { reason, failed } = resultOf(application);
    const where = `${environment}${head?.assumed ? ", assumed" : ""}${head?.origin ? `, ${head.origin.path}` : ""}`;
    const message = `${hasInstances ? `${instance}/` : ""}${name} (${where})${reason ? `: ${reason}` : ""}`;
    return { state: failed ? "problem" : reason ? "unknown" : "ok", message };
  });
  const found = `${plural(applications.length, "Application")} in ${plural(environments.length, "environment")}: ${list(environments, 40)}`;
  return [
    rows.length
      ? { state: "ok", message: found }
      : {
          state: "unknown",
          message: "No Application, chart or overlay was found. See roots and repositories in docs/configuration.md.",
        },
    ...rows,
    ...skipped.map(
      ({ source, cause }): Diagnosis => ({
        state: "unknown",
        message: `Skipped ${describeSource(source)}: ${describeCauses(cause)}`,
      }),
    ),
    ...assumptions.map(describeAssumption).map((message): Diagnosis => ({ state: "unknown", message })),
  ];
}

function printSection(title: string, lines: Diagnosis[]): string[] {
  const rows = lines.map(({ state, message }) => `  ${MARKS[state]} ${message.replaceAll("\n", "\n    ")}\n`);
  return rows.length > 0 ? [`${title}\n${rows.join("")}`] : [];
}

function repositoryLines(found: Survey | UnusableInput, repo: string): Diagnosis[] {
  if (!(found instanceof Error)) return surveyLines(found);
  // The service's own folder is no repository, and that is no fault.
  return repo === "." && /not a git repository/.test(found.message)
    ? []
    : [{ state: "problem", message: found.message }];
}

function asProblem(error: unknown): UnusableInput {
  if (error instanceof UnusableInput) return error;
  throw error;
}

function draftFor(found: Survey | UnusableInput, live: LiveDiagnosis | undefined): string {
  if (live?.differs) return printDraft(live.draft, "It says what Argo CD has. Each key replaces yours.");
  if (found instanceof Error) return "";
  const how = "Replace its made-up values, and add it to yours. syncplan init tries a draft on your last merges.";
  return printDraft(draftFrom(adviceOn(found)), how);
}

export async function doctorCommand(
  options: RepositoryOptions & { install?: boolean; argocdVersion?: string },
): Promise<void> {
  const { repo, config: configFile, install } = options;
  const runtime = runtimeFor(options);
  const { found, setup, live } = await withProgress(async (hooks) => {
    const request = { repo, configFile, runtime, ...hooks };
    const found = await survey(request).catch(asProblem);
    const surveyed = found instanceof Error ? undefined : found;
    const argocdVersion = options.argocdVersion ?? surveyed?.argocdVersion;
    const setup = await inspectSetup({ runtime, argocdVersion, install, ...hooks });
    if (!surveyed || !hasLiveAccess(runtime)) return { found, setup };
    const live = await compareWithArgo(request).catch(
      (error): LiveDiagnosis => ({ lines: [{ state: "problem", message: asProblem(error).message }], draft: {} }),
    );
    return { found, setup, live };
  });
  const sections: [string, Diagnosis[]][] = [
    ["This machine", setupLines(setup)],
    ["Forge", await checkForges(process.env)],
    ["Repository", repositoryLines(found, repo)],
    ["Argo CD", live?.lines ?? []],
  ];
  const text = sections.flatMap(([title, lines]) => printSection(title, lines)).join("\n");
  process.stdout.write(printable(text + draftFor(found, live)));
  process.exitCode = sections.some(([, lines]) => lines.some(({ state }) => state === "problem")) ? 1 : 0;
}
