import type { Suggestion } from "../config/config.ts";
import { code } from "../prose.ts";

/** A cause in words. */
export interface Explanation {
  reason: string;
  remedy: string;
  /** The key of `.syncplan.yaml`, or the environment variable, that the remedy sets. */
  setting?: string;
  /** Keys for `.syncplan.yaml` that may close the gap. `syncplan init` tries them. */
  suggestion?: Suggestion;
  /** Keys with made-up values, where only the team knows the real ones. */
  example?: Suggestion;
  /** What a tool printed. */
  output?: string;
}

/** One function for each kind of cause in `C`. */
export type Explainers<C extends { kind: string }> = {
  [K in C["kind"]]: (cause: Extract<C, { kind: K }>) => Explanation;
};

/** For a remedy that sets one setting. `remedy` gets the setting's name as code. */
export function bySetting(reason: string, setting: string, remedy: (name: string) => string): Explanation {
  return { reason, remedy: remedy(code(setting)), setting };
}
