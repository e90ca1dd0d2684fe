import { describe, expect, test } from "vitest";
import { rules } from "../../src/predict/rules/index.ts";
import { scenarioNames } from "../lab/replay.ts";
import { ADMISSION } from "./admission.ts";
import { CONSEQUENCES } from "./consequences.ts";
import { CONSTRUCTED } from "./constructed.ts";
import { CONTENTS } from "./contents.ts";
import { fires } from "./fires.ts";
import { testForms } from "./forms.ts";
import { NAMES } from "./names.ts";
import { RECORDED } from "./recorded.ts";
import { STATE } from "./state.ts";

const FORMS = { ...NAMES, ...CONTENTS, ...STATE };
/** Their cases need a registry, a catalogue or a history, and are in test/evidence. */
const BEYOND_GIT = ["image-missing", "platform-dropped", "schema-mismatch", "stage-skipped", "stay-too-short"];
const CASES = { ...CONSTRUCTED, ...ADMISSION, ...CONSEQUENCES };

test("every rule has a firing case and a near miss, and every case a rule", () => {
  const covered = new Set([...Object.keys(RECORDED), ...Object.keys(CASES), ...Object.keys(FORMS), ...BEYOND_GIT]);
  expect([...covered].sort()).toEqual(rules.map(({ id }) => id).sort());
});

test("every recorded case is a scenario", () => {
  const recorded = scenarioNames();
  const named = Object.values(RECORDED).flat();
  expect(named.filter((name) => !recorded.includes(name))).toEqual([]);
});

describe.each(Object.entries(CASES))("%s", (rule, [firing, nearMiss]) => {
  test("fires", async () => expect(fires(rule, await firing())).toBe(true));
  test("lets the near miss through", async () => expect(fires(rule, await nearMiss())).toBe(false));
});

testForms(FORMS);
