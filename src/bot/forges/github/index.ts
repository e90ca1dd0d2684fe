import { parseEnvironment } from "../../core/environment.ts";
import type { ForgeModule } from "../../core/forge-module.ts";
import { githubVariables } from "./settings.ts";

export const github: ForgeModule = {
  title: "GitHub",
  variables: githubVariables,
  credentials: ["APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET"],
  setupHint: "`syncplan setup` makes them",
  open: async (env, options) =>
    (await import("./forge.ts")).githubForge(parseEnvironment(githubVariables, env), options),
  diagnose: async (env, options) =>
    (await import("./doctor.ts")).checkApp(parseEnvironment(githubVariables, env), options),
  ci: {
    title: "GitHub Actions",
    marker: "GITHUB_ACTIONS",
    readJob: async (env, fetch) => (await import("./actions.ts")).actionsJob(env, fetch),
  },
};
