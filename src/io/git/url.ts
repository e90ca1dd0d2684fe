/** `user@host:path`. Without a user, `host:5000/path` is a registry and its port. */
const SCP_LIKE = /^(?:[^@/\s]+@|(?![^:]*:\d+(?:\/|$)))([^:/\s]+):(?!\/\/)(.*)$/;

function parse(url: string): { host: string; path: string } {
  const text = url.trim();
  const scp = SCP_LIKE.exec(text);
  if (scp) return { host: scp[1] ?? "", path: scp[2] ?? "" };
  const [, scheme = "", authority = "", path = ""] = /^(?:([a-z+]+):\/\/)?(?:[^/]*@)?([^/]*)(.*)$/is.exec(text) ?? [];
  // SSH and HTTPS reach one repository on different ports, so only a web port tells two servers apart.
  const port = /ssh|git/i.test(scheme) ? /:\d+$/ : /:(80|443)$/;
  return { host: authority.replace(port, "").replace(/:(?=\D)/, "/"), path };
}

/** One spelling for a repository, `host/owner/name`, whatever the protocol, user, letter case or `.git`. */
export function repositoryId(url: string): string {
  const { host, path } = parse(url);
  return `${host}/${path}`
    .toLowerCase()
    .replace(/\/+/g, "/")
    .replace(/\/$/, "")
    .replace(/\.git$/, "");
}

/** A URL that is safe to show and to store. */
export function withoutPassword(url: string): string {
  return url.replace(/\b(https?|oci):\/\/[^/\s]*@/gi, "$1://");
}
