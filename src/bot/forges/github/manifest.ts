import { readFile } from "node:fs/promises";
import { parse } from "yaml";
import * as z from "zod";
import { assetPath } from "../../../io/assets.ts";
import { webhookPath } from "../../core/forge.ts";

const manifest = z.looseObject({
  default_permissions: z.record(z.string(), z.string()),
  default_events: z.array(z.string()),
});

export const WEBHOOK_PATH = webhookPath("github");

export async function readManifest(): Promise<z.infer<typeof manifest>> {
  return manifest.parse(parse(await readFile(assetPath("app.yml"), "utf8")));
}
