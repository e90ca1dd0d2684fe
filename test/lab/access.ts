// Accounts in the lab's Argo CD.
import { readFileSync } from "node:fs";
import { vi } from "vitest";
import { kube } from "./kube.ts";

export const SERVER = "http://127.0.0.1:8080";

export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 500 });

export async function api(token, path, body = undefined) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const reply = await fetch(`${SERVER}/api/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(`${path}: ${reply.status}`);
  return reply.json();
}

/** The administrator's token, and one with the role that docs/live.md gives syncplan. */
export async function logIn() {
  const policy = /```csv\n(.*?)```/s.exec(readFileSync(new URL("../../docs/live.md", import.meta.url), "utf8"))[1];
  await kube("PATCH", "/api/v1/namespaces/argocd/configmaps/argocd-cm", { data: { "accounts.syncplan": "apiKey" } });
  await kube("PATCH", "/api/v1/namespaces/argocd/configmaps/argocd-rbac-cm", { data: { "policy.csv": policy } });
  return eventually(async () => {
    const { data } = await kube("GET", "/api/v1/namespaces/argocd/secrets/argocd-initial-admin-secret");
    const admin = (await api(undefined, "session", { username: "admin", password: atob(data.password) })).token;
    return { admin, token: (await api(admin, "account/syncplan/token", {})).token };
  });
}
