import * as z from "zod";
import { UnusableInput } from "../../io/errors.ts";

export const required = z.string({ error: "is not set" });

export const webUrl = z
  .url({ protocol: /^https?$/, error: "must be a URL that starts with https:// or http://" })
  .transform((url) => url.replace(/\/+$/, ""));

/** An empty variable counts as unset. Throws `UnusableInput`, naming each variable that is missing or wrong. */
export function parseEnvironment<T>(schema: z.ZodType<T>, env: NodeJS.ProcessEnv): T {
  const parsed = schema.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  throw new UnusableInput(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join("\n"));
}
