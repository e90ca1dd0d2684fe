// Usage: npm run record [-- SCENARIO...]
// Records scenarios from a real Argo CD: by default, all of test/scenarios.
import { join } from "node:path";
import { recordAll } from "./control.ts";
import { SCENARIOS, scenarioNames } from "./replay.ts";

const named = process.argv.slice(2);
const scenarios = named.length ? named : scenarioNames().map((name) => join(SCENARIOS, name));
process.exitCode = (await recordAll(scenarios)) ? 0 : 1;
