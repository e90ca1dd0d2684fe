// npm run test:forge. Runs the contract against a real forge, and prints what differs. CONTRIBUTING.md has its variables.
import { constants } from "node:os";
import { useProxyFromEnvironment } from "../../src/bot/core/proxy.ts";
import { configuredForges } from "../../src/bot/forges/index.ts";
import { scenariosFor } from "./contract.ts";
import { giteaDriver } from "./gitea.ts";
import { githubDriver } from "./github.ts";
import { gitlabDriver } from "./gitlab.ts";
import { Team } from "./team.ts";

const DRIVERS = { GitHub: githubDriver, GitLab: gitlabDriver, Gitea: giteaDriver };
const OPTIONAL = { fork: "FORGE_FORK", secondToken: "FORGE_SECOND_TOKEN" };

const { FORGE_REPOSITORY: repository, FORGE_TOKEN: token, FORGE_PAUSE_SECONDS = "3" } = process.env;
const [forge, another] = configuredForges(process.env);
if (!forge || another || !repository || !token) {
  console.error("Set the service's variables for one forge, FORGE_REPOSITORY and FORGE_TOKEN. See CONTRIBUTING.md.");
  process.exit(2);
}
useProxyFromEnvironment();
const own = Object.keys(forge.variables.shape).flatMap((name) =>
  process.env[name] ? [[name, process.env[name]]] : [],
);
// The other tests keep the service to loopback through NODE_OPTIONS.
const env = { ...Object.fromEntries(own), NODE_OPTIONS: process.env.NODE_OPTIONS ?? "" };
const access = {
  env,
  repository,
  token,
  fork: process.env[OPTIONAL.fork],
  secondToken: process.env[OPTIONAL.secondToken],
};
const team = new Team(DRIVERS[forge.title](access), access, Number(FORGE_PAUSE_SECONDS) * 1000);

let interruption: NodeJS.Signals | undefined;
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  process.once(signal, () => {
    console.error("Cleaning up after this scenario.");
    interruption = signal;
  });
}

let differences = 0;
try {
  await team.start();
  for (const { name, needs, run } of scenariosFor(team.driver)) {
    if (interruption) break;
    if (needs && !access[needs]) {
      console.log(`skipped  ${name}: set ${OPTIONAL[needs]}`);
      continue;
    }
    const error = await run(team).catch((thrown: Error) => thrown);
    console.log(error ? `DIFFERS  ${name}\n${error.message.replace(/^/gm, "         ")}` : `ok       ${name}`);
    if (error) differences++;
  }
} finally {
  const failures = await team.cleanUp();
  for (const failure of failures) console.log(`NOT CLEANED UP  ${failure}`);
  process.exitCode = interruption ? 128 + constants.signals[interruption] : differences + failures.length > 0 ? 1 : 0;
}
console.log(`${forge.title}: ${differences} of the scenarios differ from the contract.`);
