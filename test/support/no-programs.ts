// The set-up of `npm run test:unit`: a test that starts a program fails.
import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";

for (const name of ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync", "fork"]) {
  childProcess[name] = (program) => {
    throw new Error(`A unit test started ${program}. Take its file out of test/vitest.unit.config.ts.`);
  };
}
syncBuiltinESMExports();
