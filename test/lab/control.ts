import { resolve } from "node:path";
import { execa } from "execa";

const LAB = resolve(import.meta.dirname, "lab");
/** Objects stay after a scenario, and a full cluster slows the recordings down. */
const PER_CLUSTER = 48;

export const lab = (args, options = {}) => execa(LAB, args, { stdio: "inherit", ...options });

/** Records scenarios in fresh labs. Resolves to whether all of them were recorded. */
export async function recordAll(scenarios) {
  let isComplete = true;
  try {
    for (let start = 0; start < scenarios.length; start += PER_CLUSTER) {
      await lab(["up"]);
      const batch = scenarios.slice(start, start + PER_CLUSTER).map((path) => resolve(path));
      const script = resolve(import.meta.dirname, "record-inside.ts");
      const { failed } = await lab(["exec", "node", "--import", "tsx", script, ...batch], { reject: false });
      isComplete &&= !failed;
    }
  } finally {
    await lab(["down"]);
  }
  return isComplete;
}
