import { createPrivateKey } from "node:crypto";
import { getPrivateKey } from "@probot/get-private-key";
import * as z from "zod";
import { required, webUrl } from "../../core/environment.ts";

export const githubApiUrl = webUrl.default("https://api.github.com");

export const githubVariables = z.object({
  APP_ID: required.regex(/^\d+$/, "must be the app's numeric id").transform(Number),
  PRIVATE_KEY: required.transform((text, context) => {
    try {
      const key = getPrivateKey({ env: { PRIVATE_KEY: text } }) ?? "";
      createPrivateKey(key);
      return key;
    } catch {
      context.addIssue("must be the app's private key, as PEM or as PEM in base64");
      return z.NEVER;
    }
  }),
  WEBHOOK_SECRET: required,
  GITHUB_API_URL: githubApiUrl,
});

export type GitHubSettings = z.infer<typeof githubVariables>;

/** The API of the GitHub at `webAddress`. Enterprise Cloud with data residency has it on a host of its own. */
export function apiUrlOf(webAddress: string): string {
  const { hostname } = new URL(webAddress);
  const isHosted = hostname === "github.com" || hostname.endsWith(".ghe.com");
  return isHosted ? `https://api.${hostname}` : `${webAddress}/api/v3`;
}
