// Usage: npm run test:lab [-- FILTER]
import { lab } from "./control.ts";

await lab(["up"], { env: { LAB_NO_AUTH: "false" } });
const vitest = ["npx", "vitest", "run", "--config", "test/lab/vitest.config.ts", ...process.argv.slice(2)];
const { exitCode } = await lab(["exec", ...vitest], { reject: false });
await lab(["down"]);
process.exitCode = exitCode ?? 1;
