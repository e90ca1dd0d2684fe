// The peak memory of a change to all generated Applications, with live access to a double of Argo CD.
// Usage: npm run bench:live -- [--build CHECKOUT] [COUNT]
// The double serves the target branch's renders, which are then in the plan's cache too.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { survey } from "../../src/load/survey.ts";
import { startArgoCd } from "./argocd.ts";
import { describeMachine, emptyCache, measureSyncplan, time, withScratch } from "./measure.ts";
import { generatedSubject } from "./subject.ts";

const { values, positionals } = parseArgs({ options: { build: { type: "string" } }, allowPositionals: true });
const count = Number(positionals[0] ?? 5000);

await withScratch(async (scratch) => {
  const subject = await generatedSubject(join(scratch, "repository"), count);
  const cacheDir = emptyCache(scratch);
  const runtime = { ...readRuntimeSettings(process.env), cacheDir, offline: true };
  const { applications } = await survey({ repo: subject.path, head: subject.commits.base, runtime });
  const { variables, stop } = await startArgoCd(applications.flatMap(({ head }) => head ?? []));
  try {
    const { seconds, megabytes, headline } = await measureSyncplan(subject, subject.commits.all, cacheDir, {
      ...values,
      variables,
    });
    console.log(describeMachine());
    console.log(`${count} Applications, with live access: ${time(seconds)}, ${megabytes.toFixed(0)} MB, "${headline}"`);
  } finally {
    await stop();
  }
});
