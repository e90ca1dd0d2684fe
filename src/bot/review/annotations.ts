import type { Plan } from "../../model/plan.ts";
import { causes } from "../../report/outline/causes.ts";
import { locator } from "../../report/outline/names.ts";
import { clip, plain } from "../../report/outline/text.ts";
import { groupBy } from "../../util/group.ts";
import type { CommitStatus } from "../core/forge.ts";

const MOST = 200;

/** One for each cause and source line, errors first. */
export function annotationsOf(plan: Plan): NonNullable<CommitStatus["annotations"]> {
  const where = locator(plan);
  return causes(plan)
    .flatMap(({ findings, applications }) =>
      groupBy(findings, ({ location }) => JSON.stringify(location ?? null)).flatMap(([finding]) => {
        const { location, severity, title, message, fix, rule } = finding;
        if (!location?.path) return [];
        const scope = applications.length > 0 ? ` In ${where(applications)}.` : "";
        return {
          path: location.path,
          line: Math.max(location.line ?? 1, 1),
          level: severity,
          title: clip(plain(title), 255),
          message: clip(plain(`${message}${scope} ${fix} (${rule})`), 4000),
        };
      }),
    )
    .slice(0, MOST);
}
