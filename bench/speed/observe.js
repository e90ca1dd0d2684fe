// Loaded into the measured process: writes its peak memory and its number of renderer processes to descriptor 3.
import { subscribe } from "node:diagnostics_channel";
import { writeSync } from "node:fs";

let renderers = 0;
subscribe("child_process", ({ process: child }) => {
  child.once("spawn", () => {
    if (child.spawnfile !== "git" && child.spawnargs.at(-1) !== "true") renderers++;
  });
});
process.on("exit", () => writeSync(3, JSON.stringify({ megabytes: process.resourceUsage().maxRSS / 1024, renderers })));
