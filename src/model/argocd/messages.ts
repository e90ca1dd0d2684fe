/** Argo CD's messages can quote a rejected patch or a Helm command line, so they are cut where a value could begin. */
export function gist(message: string): string {
  const [start = ""] = message.split(/[{`]|Invalid value|--set|\n/);
  return start.slice(0, 240).replace(/[\s:"]+$/, "");
}
