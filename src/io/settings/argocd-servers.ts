import { UnusableInput } from "../errors.ts";

/** One Argo CD that syncplan may read. */
export interface ArgoServer {
  instance: string;
  url: string;
  token: string;
}

function server(instance: string, address: string, tokenVariable: string, env: NodeJS.ProcessEnv): ArgoServer {
  const scheme = /--plaintext\b/.test(env.ARGOCD_OPTS ?? "") ? "http" : "https";
  const url = /^https?:\/\//.test(address) ? address : `${scheme}://${address}`;
  const token = env[tokenVariable];
  if (!URL.canParse(url)) throw new UnusableInput(`The address of Argo CD "${instance}" is not a URL.`);
  if (!token) throw new UnusableInput(`${tokenVariable} is not set, and Argo CD "${instance}" needs a token.`);
  return { instance, url: url.replace(/\/+$/, ""), token: token.trim() };
}

/** `named` pairs an instance with its address. Its token is in `SYNCPLAN_ARGOCD_TOKEN_<INSTANCE>`. */
export function readServers(env: NodeJS.ProcessEnv, named: readonly (readonly [string, string])[]): ArgoServer[] {
  const variableOf = (instance: string): string =>
    `SYNCPLAN_ARGOCD_TOKEN_${instance.toUpperCase().replace(/\W/g, "_")}`;
  // The `argocd` command shares these two variables, and needs no token of its own after a login.
  const usual =
    env.ARGOCD_SERVER && env.ARGOCD_AUTH_TOKEN ? [server("default", env.ARGOCD_SERVER, "ARGOCD_AUTH_TOKEN", env)] : [];
  return [...usual, ...named.map(([instance, address]) => server(instance, address, variableOf(instance), env))];
}
