import * as z from "zod";
import { required, webUrl } from "../../core/environment.ts";

export const giteaVariables = z.object({
  GITEA_URL: required.pipe(webUrl),
  GITEA_TOKEN: required,
  GITEA_WEBHOOK_SECRET: required,
});

export type GiteaSettings = z.infer<typeof giteaVariables>;
