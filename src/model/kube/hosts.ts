// The Services that a text names by their address.

export interface ServiceAddress {
  name: string;
  /** Absent for the reader's own. */
  namespace?: string;
  port?: number;
  /** Its form leaves little doubt that a Service is meant. A bare word can be any host, or none. */
  isClear: boolean;
}

const SCHEME = String.raw`\b(https?|wss?|grpcs?|tcp|postgres(?:ql)?|mysql|mariadb|rediss?|amqps?|nats|mongodb|mqtts?|ldaps?|smtp):\/\/(?:[^\s"'@]{0,200}@)?`;
const SETTING = String.raw`(host(?:name)?|addr(?:ess)?|servers?|endpoint|brokers?|upstream|url)["']?[ \t]{0,40}[:=][ \t]{0,40}["']?`;
const END = String.raw`(?::(\d{2,5}))?(?=$|[\s/"',;?)\]\\])`;
const INTRODUCED = new RegExp(`(?:${SCHEME}|${SETTING})([a-z][a-z0-9.-]{0,200})${END}`, "gi");
const QUALIFIED = new RegExp(
  String.raw`(?<![\w%$\\-])([a-z][a-z0-9-]{0,62}\.[a-z0-9-]{1,63}\.svc(?:\.cluster\.local\.?)?)${END}`,
  "g",
);
const COMMENT = /^[ \t]*(#|\/\/|;|--\s).*$/gm;
const DOMAIN =
  /^([a-z]{2}|com|net|org|edu|gov|dev|app|lan|xyz|local(domain|host)?|internal|home|arpa|test|example|invalid|cloud|info|site|tech|online)$/;
const DEFAULT_PORTS: Readonly<Record<string, number>> = { http: 80, https: 443 };

/** False for most manifests, which then need no parsing. */
export function mayNameHosts(text: string): boolean {
  return /\.svc|:\/\/|host|addr|server|endpoint|broker|upstream|url/i.test(text);
}

function addressOf(host: string, port: number | undefined, isClear: boolean): ServiceAddress[] {
  const short = host.replace(/\.svc(\.cluster\.local\.?)?$/, "");
  const labels = short.split(".");
  // A pod's own name may come first.
  const [name = "", namespace] = labels.slice(-2);
  if (host !== host.toLowerCase() || ["localhost", "kubernetes"].includes(name)) return [];
  if (short !== host) return namespace ? [{ name, namespace, port, isClear: true }] : [];
  return labels.length > 2 || namespace === "" || DOMAIN.test(namespace ?? "")
    ? []
    : [{ name, namespace, port, isClear }];
}

/** `key` is the name of the variable, the field or the file that holds the text. */
export function addressesIn(key: string, text: string): ServiceAddress[] {
  const lines = `${key}=${text.replace(COMMENT, "")}`;
  const introduced = [...lines.matchAll(INTRODUCED)].flatMap(([whole, scheme = "", setting = "", host = "", port]) => {
    if (port) return addressOf(host, Number(port), true);
    if (!scheme) return /host|addr/i.test(setting) ? addressOf(host, undefined, false) : [];
    // Only a URL that is the whole text is surely a Service: inside a file, it may name an nginx upstream. Under a key
    // for a host, the port is often set apart, so the scheme's default is not assumed.
    const isWhole = text.startsWith(whole);
    return addressOf(host, isWhole && !/host/i.test(key) ? DEFAULT_PORTS[scheme] : undefined, isWhole);
  });
  const qualified = [...lines.matchAll(QUALIFIED)].flatMap(([, host = "", port]) =>
    addressOf(host, port ? Number(port) : undefined, true),
  );
  return [...introduced, ...qualified];
}
