import { expect, test } from "vitest";
import { readJson, SCENARIOS, scenarioNames } from "./lab/replay.ts";

const INTRODUCTION = `# Scenarios

Each folder is a change, with [what a real Argo CD did with it](../../CONTRIBUTING.md#scenarios). This index is written from
their \`about\` fields by \`npx vitest run test/scenario-index.test.ts --update\`.
`;

test("the index says what each scenario is about", async () => {
  const scenarios = scenarioNames().map((name) => ({ name, about: readJson(SCENARIOS, name, "scenario.json").about }));
  expect(scenarios.filter(({ about }) => !about)).toEqual([]);
  const lines = scenarios.map(({ name, about }) => `- [${name}](${name}): ${about}\n`);
  await expect(`${INTRODUCTION}\n${lines.join("")}`).toMatchFileSnapshot("scenarios/README.md");
});
