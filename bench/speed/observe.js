// Loaded into the measured process: writes its processor time, its peak memory and its number of renderer processes to descriptor 3.
import { subscribe } from "node:diagnostics_channel";
import { writeSync } from "node:fs";

let renderers = 0;
subscribe("child_process", ({ process: child }) => {
  child.once("spawn", () => {
    if (child.spawnargs.some((word) => /\/(helm|kustomize)$/.test(word))) renderers++;
  });
});
process.on("exit", () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const processorSeconds = (userCPUTime + systemCPUTime) / 1e6;
  writeSync(3, JSON.stringify({ megabytes: maxRSS / 1024, processorSeconds, renderers }));
});
