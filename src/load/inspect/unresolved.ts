import { Refused } from "../../io/errors.ts";
import type { Problem } from "../../model/inputs.ts";
import { code, list } from "../../model/prose.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { UnresolvedSource } from "../discover/found.ts";
import type { Changes } from "../open/changes.ts";

export function isProse(path: string): boolean {
  return /\.(md|rst|adoc|txt|png|jpe?g|svg|gif)$|(^|\/)(LICENSE|CODEOWNERS|\.git\w+)(\/|$)|^\.(gitlab-ci|syncplan)\.ya?ml$/i.test(
    path,
  );
}

/** "Reason. Remedy." → the two apart. */
function splitRemedy(text: string): { message: string; fix: string } {
  const [, message = text, fix = "Check it by hand."] = /^(.*\.) ([A-Z].*)$/s.exec(text) ?? [];
  return { message, fix };
}

/** What discovery could not follow, where the change touches it. */
export function gapProblems({ unresolved: gaps, roots, instanceOf, unread }: Discovery, changes: Changes): Problem[] {
  const keyOf = (gap: UnresolvedSource): string => `${instanceOf(gap)} ${gap.owners.at(-1)}`;
  const before = new Map(gaps.base.map((gap) => [keyOf(gap), gap]));
  const oldRoots = new Set(roots.base.map(({ root }) => root.id));
  const problems = gaps.head.flatMap((gap): Problem[] => {
    const { what, error, root, owners } = gap;
    const old = before.get(keyOf(gap));
    const hidden = changes.within(gap.reach).filter((path) => !isProse(path));
    if (gap.isApplication || (old?.version === gap.version && !hidden.length)) return [];
    const location = (error instanceof Refused && error.location) || gap.origin;
    // A chart that we merely took for a root may need values that we lack.
    const isGuess =
      owners.length === 1 && root.content.type === "build" && !root.configured && (old || !oldRoots.has(root.id));
    if (error instanceof Refused && !isGuess) {
      const fix = `Correct it. Until then, the Applications that it declares stay as they are. If it is not deployed, add it to ${code("ignore")}.`;
      const invalid: Problem = {
        kind: "invalid-file",
        introduced: !old,
        message: `${what}: ${error.message}`,
        fix,
        location,
      };
      if (!old || !hidden.length) return [invalid];
      return [
        invalid,
        {
          kind: "not-checked",
          introduced: true,
          message: `${what} is invalid, so what it deploys of ${list(hidden.map(code))} is unknown.`,
          fix,
          location,
        },
      ];
    }
    const remedy = `Name it with its values under ${code("roots")}, or add it to ${code("ignore")}.`;
    const { message, fix } =
      error instanceof Refused ? { message: error.message, fix: remedy } : splitRemedy(error.message);
    return [
      {
        kind: "not-checked",
        introduced: true,
        message: `The Applications of ${what} are unknown. ${message}`,
        fix,
        location,
      },
    ];
  });
  const elsewhere = changes.paths.every(isProse) ? [] : unread.filter(({ isConfigured }) => isConfigured);
  for (const { what, reason } of elsewhere) {
    const { message, fix } = splitRemedy(reason);
    problems.push({
      kind: "not-checked",
      introduced: true,
      message: `The Applications in ${what} are unknown. ${message}`,
      fix,
    });
  }
  return [...new Map(problems.map((problem) => [problem.message, problem])).values()];
}
