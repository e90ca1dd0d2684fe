import { UnusableInput } from "../io/errors.ts";

import { ruleGroups, rules } from "../predict/index.ts";
import { nearest } from "../util/nearest.ts";

function index(): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  const groups = ruleGroups.map((group) => [
    group.title,
    ...group.rules.map(({ id, severity, summary }) => `  ${id.padEnd(width)}  ${severity.padEnd(7)}  ${summary}`),
  ]);
  return groups.map((lines) => lines.join("\n")).join("\n\n");
}

export function explainCommand(id: string | undefined): void {
  const rule = rules.find((one) => one.id === id);
  if (id !== undefined && !rule) {
    const guess = nearest(
      id,
      rules.map((one) => one.id),
      Number.POSITIVE_INFINITY,
    );
    throw new UnusableInput(`There is no rule "${id}". Did you mean "${guess}"? \`syncplan explain\` lists them all.`);
  }
  console.log(rule ? `${rule.id} (${rule.severity}): ${rule.summary}.\n\n${rule.reason}\n\nFix: ${rule.fix}` : index());
}
