import { parseEnvironment } from "../../core/environment.ts";
import type { ForgeModule } from "../../core/forge-module.ts";
import { gitlabVariables } from "./settings.ts";

export const gitlab: ForgeModule = {
  title: "GitLab",
  variables: gitlabVariables,
  credentials: ["GITLAB_TOKEN", "GITLAB_WEBHOOK_SECRET"],
  open: async (env, options) =>
    (await import("./forge.ts")).gitlabForge(parseEnvironment(gitlabVariables, env), options),
  diagnose: async (env, options) =>
    (await import("./doctor.ts")).checkToken(parseEnvironment(gitlabVariables, env), options),
  ci: {
    title: "GitLab CI",
    marker: "GITLAB_CI",
    readJob: async (env, fetch) => (await import("./pipeline.ts")).pipelineJob(env, fetch),
  },
};
