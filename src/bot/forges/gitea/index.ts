import { parseEnvironment } from "../../core/environment.ts";
import type { ForgeModule } from "../../core/forge-module.ts";
import { giteaVariables } from "./settings.ts";

/** Forgejo has the same API and sends the same headers. */
export const gitea: ForgeModule = {
  title: "Gitea",
  variables: giteaVariables,
  credentials: ["GITEA_TOKEN", "GITEA_WEBHOOK_SECRET"],
  open: async (env, options) => (await import("./forge.ts")).giteaForge(parseEnvironment(giteaVariables, env), options),
  diagnose: async (env, options) =>
    (await import("./doctor.ts")).checkAccount(parseEnvironment(giteaVariables, env), options),
  ci: {
    title: "Gitea Actions",
    marker: "GITEA_ACTIONS",
    readJob: async (env, fetch) => (await import("./actions.ts")).giteaActionsJob(env, fetch),
  },
};
