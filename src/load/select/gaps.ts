import { Refused } from "../../io/errors.ts";
import type { Problem } from "../../model/inputs.ts";
import { code, list } from "../../model/prose.ts";
import type { Discovery } from "../discover/discover.ts";
import type { Gap } from "../discover/found.ts";
import type { Changes } from "./changes.ts";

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
export function gapProblems({ gaps, harvests, instanceOf, unread }: Discovery, changes: Changes): Problem[] {
  const keyOf = (gap: Gap): string => `${instanceOf(gap)} ${gap.owners.at(-1)}`;
  const before = new Map(gaps.base.map((gap) => [keyOf(gap), gap]));
  const oldRoots = new Set(harvests.base.map(({ root }) => root.id));
  const problems = gaps.head.flatMap((gap): Problem[] => {
    const { what, setback, root, owners } = gap;
    const old = before.get(keyOf(gap));
    const hidden = changes.within(gap.reach).filter((path) => !isProse(path));
    if (gap.quiet || (old?.version === gap.version && !hidden.length)) return [];
    const location = (setback instanceof Refused && setback.location) || gap.origin;
    // A chart that we merely took for a root may need values that we lack.
    const isGuess =
      owners.length === 1 && root.content.type === "build" && !root.configured && (old || !oldRoots.has(root.id));
    if (setback instanceof Refused && !isGuess) {
      const fix = `Correct it. Until then, the Applications that it declares stay as they are. If it is not deployed, add it to ${code("ignore")}.`;
      const invalid: Problem = {
        kind: "invalid-file",
        introduced: !old,
        message: `${what}: ${setback.message}`,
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
      setback instanceof Refused ? { message: setback.message, fix: remedy } : splitRemedy(setback.message);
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
