/** One line of `doctor`. */
export interface Diagnosis {
  /** `unknown`: the token may not see it, so the message says what to look at by hand. */
  state: "ok" | "problem" | "unknown";
  message: string;
}

export function lacking(missing: string[], ok: string, problem: (missing: string) => string): Diagnosis {
  return missing.length > 0 ? { state: "problem", message: problem(missing.join(", ")) } : { state: "ok", message: ok };
}

const WARNING_DAYS = 30;

/** Whether it is time to replace a token that ends then. */
export function endsSoon(expiry: Date): boolean {
  return expiry.getTime() - Date.now() < WARNING_DAYS * 24 * 3600 * 1000;
}
