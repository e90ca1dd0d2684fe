import { stringify } from "yaml";
import { checkForges } from "../bot/doctor.ts";
import { UnusableInput } from "../io/errors.ts";
import { inspectSetup, type Setup } from "../load/setup.ts";
import { type Survey, survey } from "../load/survey.ts";
import { list, plural } from "../model/prose.ts";
import { describeAssumption } from "../model/wording/assumption.ts";
import { describeSource } from "../model/wording/discovery.ts";
import { describeCauses } from "../model/wording/unchecked.ts";
import { printable, withProgress } from "./progress.ts";
import { resultOf } from "./render.ts";
import { type RepositoryOptions, runtimeFor } from "./runtime.ts";

interface Line {
  state: "ok" | "problem" | "unknown";
  message: string;
}

const MARKS = { ok: "✓", problem: "✗", unknown: "!" };

function setupLines({ git, tools, unsandboxed, plugins, credentials }: Setup): Line[] {
  const [major = 0, minor = 0] = (git ?? "").split(".").map(Number);
  const toolLines = tools.map(({ name, wanted, found, failure }): Line => {
    if (found) return { state: "ok", message: `${name} ${found.version} at ${found.mount}` };
    if (failure) return { state: "problem", message: failure };
    return {
      state: "unknown",
      message: `${name} ${wanted} is missing. It is installed on first use, or now by syncplan doctor --install.`,
    };
  });
  const remedy = "Install bubblewrap. Without it, serve runs no plugin.";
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

function surveyLines({ applications, skipped, assumptions }: Survey): Line[] {
  const environments = [...new Set(applications.map(({ environment }) => environment))].sort();
  const hasInstances = new Set(applications.map(({ instance }) => instance)).size > 1;
  const rows = applications.map((application): Line => {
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
      ({ source, cause }): Line => ({
        state: "unknown",
        message: `Skipped ${describeSource(source)}: ${describeCauses(cause)}`,
      }),
    ),
    ...assumptions.map(describeAssumption).map((message): Line => ({ state: "unknown", message })),
  ];
}

function clusterDraft({ unknownClusters }: Survey): string {
  const distinct = [...new Map(unknownClusters.map(({ labels }) => [JSON.stringify(labels), labels])).values()];
  if (!distinct.length) return "";
  const clusters = distinct.map((labels, index) => ({
    name: `cluster-${index + 1}`,
    server: `https://cluster-${index + 1}.example.com`,
    labels,
  }));
  return `\nA draft for .syncplan.yaml. Take the names, servers and labels from argocd cluster list -o yaml.\n\n${stringify({ clusters })}`;
}

export async function doctorCommand(
  options: RepositoryOptions & { install?: boolean; argocdVersion?: string },
): Promise<void> {
  const { repo, config, install } = options;
  const runtime = runtimeFor(options);
  const [found, setup] = await withProgress(async (hooks) => {
    const surveyed = await survey({ repo, configFile: config, runtime, ...hooks }).catch((error) =>
      error instanceof UnusableInput ? error : Promise.reject(error),
    );
    const argocdVersion = options.argocdVersion ?? (surveyed instanceof Error ? undefined : surveyed.argocdVersion);
    return [surveyed, await inspectSetup({ runtime, argocdVersion, install, ...hooks })] as const;
  });
  // The service's own folder is no repository, and that is no fault.
  const isElsewhere = found instanceof Error && repo === "." && /not a git repository/.test(found.message);
  const sections: [string, Line[]][] = [
    ["This machine", setupLines(setup)],
    ["Forge", await checkForges(process.env)],
    [
      "Repository",
      found instanceof Error ? (isElsewhere ? [] : [{ state: "problem", message: found.message }]) : surveyLines(found),
    ],
  ];
  const text = sections
    .filter(([, lines]) => lines.length)
    .map(
      ([title, lines]) =>
        `${title}\n${lines.map(({ state, message }) => `  ${MARKS[state]} ${message.replaceAll("\n", "\n    ")}\n`).join("")}`,
    );
  process.stdout.write(printable(text.join("\n") + (found instanceof Error ? "" : clusterDraft(found))));
  process.exitCode = sections.some(([, lines]) => lines.some(({ state }) => state === "problem")) ? 1 : 0;
}
