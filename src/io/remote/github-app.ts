import { at } from "../../model/json.ts";
import { NotChecked } from "../errors.ts";
import type { GitHubApp } from "../settings/settings.ts";
import type { RemoteAccess } from "./access.ts";
import { bodyOf, Http } from "./http.ts";

/** A token of the app's installation, as Argo CD gets one for a repository. Throws `NotChecked`. */
export async function installationToken(
  app: GitHubApp,
  repository: URL,
  { runtime, signal, keyring }: RemoteAccess,
): Promise<string> {
  const { default: signJwt } = await import("universal-github-app-jwt");
  const { token: jwt } = await signJwt({ id: app.id, privateKey: app.privateKey }).catch(() => {
    throw new NotChecked({ kind: "bad-app-key", app: app.id });
  });
  // The API's address is the operator's own, so the rules for a pull request's downloads do not apply.
  const http = new Http({ ...runtime, untrusted: false, allowedSources: [] }, signal, keyring.authorities);
  const ask = async (method: "GET" | "POST", path: string, field: string): Promise<string> => {
    const url = `${app.apiUrl}/${path}`;
    const reply = await http.get(url, {
      method,
      authorization: `Bearer ${jwt}`,
      accept: "application/vnd.github+json",
    });
    const body = reply.status === 201 ? reply.body : bodyOf(reply, url);
    return String(at(JSON.parse(body.toString()), field));
  };
  try {
    const name = repository.pathname.replace(/^\/|\.git$|\/$/g, "");
    const installation = app.installationId || (await ask("GET", `repos/${name}/installation`, "id"));
    return await ask("POST", `app/installations/${installation}/access_tokens`, "token");
  } finally {
    await http.close();
  }
}
