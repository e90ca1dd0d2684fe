import { groupKind } from "../../model/kube/ref.ts";
import type { ApplicationPlan, ResourceDiff } from "../../model/plan.ts";
import { code, list, plural } from "../../model/prose.ts";
import { groupBy, unique } from "../../util/group.ts";
import { type Where, word } from "./names.ts";
import type { Item } from "./section.ts";

/** The same edit is shown once, however many resources and environments get it. */
export function diffItems(applications: ApplicationPlan[], where: Where): Item[] {
  const hits = applications.flatMap((application) => application.diffs.map((diff) => ({ application, diff })));
  return groupBy(hits, ({ application, diff }) => editKey(application, diff)).map((group) => {
    const [{ diff, application }] = group;
    const sharing = unique(group.map((hit) => hit.application));
    const names = unique(group.map((hit) => code(hit.diff.name)));
    const folded = group.reduce((sum, hit) => sum + hit.diff.folded, 0);
    const remarks = [
      `${diff.hook ? "hook " : ""}${diff.change} (${where(sharing)})`,
      ...(group.some((hit) => hit.diff.patch !== diff.patch) ? [`shown as in ${where([application])}`] : []),
      ...(folded > 0 ? [`${plural(folded, "field")} left out as noise`] : []),
    ];
    return {
      lead: `${word(diff.kind)} ${list(names)}`,
      text: remarks.join("; "),
      blocks: diff.patch ? [{ type: "code", code: diff.patch, language: "diff" }] : [],
      applications: sharing,
    };
  });
}

/**
 * Context differs between environments even where the edit does not. So an edit is its changed lines, each under
 * the line that holds it: the same value given to two different variables is two edits.
 */
function editKey(application: ApplicationPlan, diff: ResourceDiff): string {
  const parts = [groupKind(diff), diff.change, String(diff.hook)];
  const anonymous = (value: string): string => (value === diff.name || value === application.name ? "" : value);
  let parents: { indent: number; text: string }[] = [];
  for (const line of diff.patch.split("\n")) {
    const text = line.slice(1);
    const indent = text.search(/\S/);
    if (line.startsWith("@@")) parents = [];
    if (line.startsWith("@@") || line === "") continue;
    parents = parents.filter((parent) => parent.indent < indent);
    const ownNamespace = diff.change !== "changed" && text === `  namespace: ${diff.namespace}`;
    if (line.startsWith(" ")) parents.push({ indent, text: text.replace(/\S+$/, anonymous) });
    else if (!ownNamespace) parts.push(parents.at(-1)?.text ?? "", line);
  }
  return parts.join("\n");
}
