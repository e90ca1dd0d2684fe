import { expect, test } from "vitest";
import { ruleGroups, rules } from "../../src/predict/rules/index.ts";

const INTRODUCTION = `# Rules

<!-- Generated from src/predict/rules by \`npx vitest run test/predict/reference.test.ts --update\`. -->

The severity given is the highest that a rule reports. An **error** is certain, comes with this change, and blocks the
merge. A likelihood is a **warning**, and a routine fact or an old problem is a **note**. \`syncplan explain RULE\` prints
the same text, and [configuration](configuration.md#rules-and-the-gate) can change a severity or silence a finding.
`;

test("the rule reference is current", async () => {
  const sections = ruleGroups.flatMap((group) => [
    `## ${group.title}\n`,
    ...group.rules.map(
      ({ id, severity, summary, reason, fix }) => `### ${id}\n\n${summary} (${severity}). ${reason}\n\nFix: ${fix}\n`,
    ),
  ]);
  await expect([INTRODUCTION, ...sections].join("\n")).toMatchFileSnapshot("../../docs/rules.md");
});

test.for(rules)("$id has a summary, a reason and a fix", ({ summary, reason, fix, check, explain }) => {
  expect(summary).toMatch(/^\S.*[^.]$/);
  for (const sentence of [reason, fix]) expect(sentence).toMatch(/^\S.{8,}\.$/);
  expect(check ?? explain).toBeDefined();
});
