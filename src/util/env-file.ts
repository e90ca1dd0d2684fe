/** The `KEY=VALUE` lines of an env file. */
export function envEntries(text: string): [string, string][] {
  return [...text.matchAll(/^[ \t]*([^#=\s]+)=(.*?)\r?$/gm)].map(([, key = "", value = ""]) => [key, value]);
}
