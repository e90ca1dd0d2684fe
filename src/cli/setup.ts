import { constants, existsSync } from "node:fs";
import { access, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import * as z from "zod";
import { parseEnvironment, webUrl } from "../bot/core/environment.ts";
import { useProxyFromEnvironment } from "../bot/core/proxy.ts";
import { registerApp } from "../bot/forges/github/register.ts";
import { apiUrlOf } from "../bot/forges/github/settings.ts";
import { UnusableInput } from "../io/errors.ts";

export interface SetupFlags {
  url: string;
  org?: string;
  githubUrl: string;
  port: string;
  out: string;
}

const checked = z.object({ "--url": webUrl, "--github-url": webUrl, "--port": z.coerce.number().int().min(0) });

export async function setupCommand({ org, out, ...flags }: SetupFlags): Promise<void> {
  const given = parseEnvironment(checked, {
    "--url": flags.url,
    "--github-url": flags.githubUrl,
    "--port": flags.port,
  });
  const { "--url": url, "--github-url": githubUrl, "--port": port } = given;
  const apiUrl = process.env.GITHUB_API_URL || apiUrlOf(githubUrl);
  // GitHub hands the key over once, so there must be somewhere to put it.
  if (existsSync(out)) throw new UnusableInput(`${out} exists. Move it, or name another file with --out.`);
  await access(dirname(out), constants.W_OK).catch(() => {
    throw new UnusableInput(`${out} cannot be written. Name another file with --out.`);
  });

  useProxyFromEnvironment();
  const app = await registerApp({ url, org, githubUrl, apiUrl, port }, (page) => console.log(`Open ${page}`));
  const variables = {
    APP_ID: app.id,
    PRIVATE_KEY: Buffer.from(app.pem).toString("base64"),
    WEBHOOK_SECRET: app.webhook_secret,
    GITHUB_API_URL: apiUrl,
    SYNCPLAN_PUBLIC_URL: url,
  };
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
  await writeFile(out, lines.join(""), { mode: 0o600, flag: "wx" });
  console.log(`Wrote the variables for \`syncplan serve\` to ${out}. Keep it secret.`);
  console.log(`Install the app at ${app.html_url}/installations/new`);
}
