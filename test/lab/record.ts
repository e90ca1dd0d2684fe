// Usage: npm run record [-- SCENARIO...]
// Records scenarios from a real Argo CD: by default, all of test/scenarios.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { recordAll } from "./control.ts";

const folder = join(import.meta.dirname, "../scenarios");
const named = process.argv.slice(2);
const scenarios = named.length ? named : readdirSync(folder).map((name) => join(folder, name));
process.exitCode = (await recordAll(scenarios)) ? 0 : 1;
