// Runs inside the lab's network, started by record.ts.
import { basename } from "node:path";
import pLimit from "p-limit";
import { sleep } from "./kube.ts";
import { watchCluster } from "./observer.ts";
import { record } from "./recorder.ts";

const cluster = watchCluster();
await sleep(1_000);
const limit = pLimit(Number(process.env.LAB_PARALLEL ?? 8));
await limit.map(process.argv.slice(2), (scenario) =>
  record(scenario, cluster).catch((error) => {
    console.error(basename(scenario), "NOT RECORDED:", error.message);
    process.exitCode = 1;
  }),
);
// The watches never end.
process.exit();
