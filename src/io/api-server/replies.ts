import * as z from "zod";
import type { AdmissionAnswer, Objection, Objector } from "../../model/kube/admission.ts";
import type { ApiReply } from "./client.ts";

const statusSchema = z.object({
  reason: z.string().optional(),
  message: z.string(),
  details: z
    .object({
      causes: z.array(z.object({ message: z.string().default(""), field: z.string().optional() })).default([]),
    })
    .optional(),
});

const LONGEST_MESSAGE = 600;

/** The first that matches names who objects. A group, where there is one, is the policy's name. */
const OBJECTORS: readonly [Objector, RegExp][] = [
  ["admission-policy", /ValidatingAdmissionPolicy '([^']+)'/],
  ["pod-security", /violates? PodSecurity "([^"]+)"/],
  ["quota", /(?:exceeded|failed|insufficient) quota:? ([\w.-]+)/],
  ["validation", /priority admission controller computed|pod rejected: |conflict: runtimeClass/i],
  ["limit-range", /usage per (?:Container|Pod|PersistentVolumeClaim) is|limit to request ratio per/],
];

/** These depend on how the real cluster is set up, or on how we set ours up. */
const INCONCLUSIVE =
  /failed to allocate IP|not configured (on this cluster|for dual-stack)|failed to configure (policy|binding)|Internal error|Timeout:|status unknown for quota/;
const DOES_NOT_DECODE =
  /cannot be handled as a|cannot unmarshal|failed to create typed patch object|illegal base64|quantities must match|unable to parse quantity/;

/** The server quotes whole structures, and after a first line a diff of them. Those can hold anything. */
function withoutStructures(message: string): string {
  const [line = ""] = message.split("\n");
  return line.replace(/^(\w+ value): (?:"?[{[]|[&\w.*[\]]+[{(]).*[}\])]"?: /s, "$1: ").slice(0, LONGEST_MESSAGE);
}

function byPolicy(text: string): Objection | undefined {
  for (const [by, pattern] of OBJECTORS) {
    const match = pattern.exec(text);
    if (match) return { by, policy: match[1], message: withoutStructures(text.replace(/^.*? is forbidden: /, "")) };
  }
  return undefined;
}

export function readReply({ status, body, warnings: headers }: ApiReply): AdmissionAnswer {
  const texts = headers.map((header) => header.replace(/^\d+ \S+ "(.*)"$/, "$1").replace(/\\(.)/g, "$1"));
  const warnings = texts.flatMap((text) => byPolicy(text) ?? []);
  if (status < 300) return { refusals: [], warnings };

  const inconclusive = { refusals: [], warnings, isInconclusive: true };
  const { reason, message = "", details } = statusSchema.safeParse(body).data ?? {};
  // The check against escalating rights comes before validation, and reports this as an internal error.
  if (message.includes("unsupported role reference kind")) {
    return { refusals: [{ by: "validation", field: "roleRef.kind", message: withoutStructures(message) }], warnings };
  }
  if (INCONCLUSIVE.test(message)) return inconclusive;
  const policy = / is forbidden: /.test(message) ? byPolicy(message) : undefined;
  if (policy) return { refusals: [policy], warnings };
  const undecodable = DOES_NOT_DECODE.exec(message);
  if (undecodable) {
    const field = /Go struct field \w+\.(\S+) of type/.exec(message)?.[1];
    return {
      refusals: [{ by: "validation", field, message: withoutStructures(message.slice(undecodable.index)) }],
      warnings,
    };
  }
  if (reason !== "Invalid" && reason !== "RequestEntityTooLarge") return inconclusive;
  // After a fault of the schema, the server adds that it skipped a CRD's rules.
  const causes =
    details?.causes.filter((cause) => !cause.message.includes("some validation rules were not checked")) ?? [];
  const refusals = (causes.length ? causes : [{ message, field: undefined }]).map(
    (cause): Objection => ({
      by: "validation",
      field: cause.field === "<nil>" ? undefined : cause.field,
      message: withoutStructures(cause.message),
    }),
  );
  return { refusals, warnings };
}
