import * as z from "zod";
import { checksConfig } from "./checks.ts";
import { discoveryConfig } from "./discovery.ts";
import { gateConfig } from "./gate.ts";

/** `.syncplan.yaml`. */
export const configSchema = z.strictObject({ ...discoveryConfig, ...checksConfig, ...gateConfig });

export type Config = z.infer<typeof configSchema>;

/** A part of that file, as it is written. */
export type Suggestion = z.input<typeof configSchema>;
