import * as z from "zod";
import { required, webUrl } from "../../core/environment.ts";

export const gitlabVariables = z.object({
  GITLAB_TOKEN: required,
  GITLAB_WEBHOOK_SECRET: required,
  GITLAB_URL: webUrl.default("https://gitlab.com"),
  GITLAB_PROJECTS_WITHOUT_CI: z
    .string()
    .default("")
    .transform((text) => text.split(/[\s,]+/).filter(Boolean)),
});

export type GitLabSettings = z.infer<typeof gitlabVariables>;
