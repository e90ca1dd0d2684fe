import { readFile } from "node:fs/promises";
import * as z from "zod";
import { DOCKER_HUB_ALIAS } from "../../model/kube/image.ts";
import { decodeText } from "../../model/kube/yaml.ts";
import { UnusableInput } from "../errors.ts";
import type { Credential } from "../settings/settings.ts";

const text = z.string().optional();
const configSchema = z.object({
  auths: z.record(z.string(), z.object({ auth: text, username: text, password: text, registrytoken: text })).nullish(),
});

function parseJson(content: string): unknown {
  try {
    return JSON.parse(content || "{}");
  } catch {
    // The parser's message would quote a password.
    return undefined;
  }
}

/** The logins that `docker login` has stored in a file. A credential helper is never run. Throws `UnusableInput`. */
export async function readDockerLogins(file: string): Promise<Credential[]> {
  const content = await readFile(file).then(decodeText, () => "");
  const config = configSchema.safeParse(parseJson(content.trim())).data;
  if (!config) throw new UnusableInput(`${file} is not JSON with a map of logins under "auths"`);
  return Object.entries(config.auths ?? {}).flatMap(([address, login]) => {
    const [username = login.username, password = login.password] = login.auth
      ? Buffer.from(login.auth, "base64").toString().split(/:(.*)/s)
      : [];
    const name = address.replace(/^https?:\/\/|\/v[12]\/?$|\/$/g, "").replace(DOCKER_HUB_ALIAS, "docker.io");
    const bearerToken = login.registrytoken;
    return password || bearerToken ? { url: `oci://${name}`, prefix: true, username, password, bearerToken } : [];
  });
}
