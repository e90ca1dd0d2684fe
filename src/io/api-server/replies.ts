import * as z from "zod";
import { isObject, stringAt } from "../../model/json.ts";
import type { AdmissionAnswer, Objection, Objector } from "../../model/kube/admission.ts";
import { NotChecked } from "../errors.ts";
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

/** These depend on how the real cluster's network is set up. */
const NETWORK_SETUP = /failed to allocate IP|not configured (on this cluster|for dual-stack)/;
/** The server's own trouble, or ours in preparing it. */
const NO_VERDICT = /failed to configure (policy|binding)|Internal error|Timeout:|status unknown for quota/;
const IMMUTABLE =
  /immutable|Forbidden: (updates to|pod updates|field can not be less)|may not (be )?change|cannot change|storedVersions|previously a storage version/i;
const DOES_NOT_DECODE =
  /cannot be handled as a|cannot unmarshal|failed to create typed patch object|illegal base64|quantities must match|unable to parse quantity/;

/** The message's first line, without the whole objects that the server quotes. Those could hold any value. */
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

export function dependsOnNetwork({ body }: ApiReply): boolean {
  return NETWORK_SETUP.test(stringAt(body, "message") ?? "");
}

/** Throws `NotChecked` for a reply that neither takes the write nor refuses it. */
export function readReply({ status, body, warnings: headers }: ApiReply): AdmissionAnswer {
  const texts = headers.map((header) => header.replace(/^\d+ \S+ "(.*)"$/, "$1").replace(/\\(.)/g, "$1"));
  const warnings = texts.flatMap((text) => byPolicy(text) ?? []);
  if (status < 300 && isObject(body)) return { refusals: [], warnings };

  const { reason, message = "", details } = statusSchema.safeParse(body).data ?? {};
  // The check against escalating rights comes before validation, and reports this as an internal error.
  if (message.includes("unsupported role reference kind")) {
    return { refusals: [{ by: "validation", field: "roleRef.kind", message: withoutStructures(message) }], warnings };
  }
  // Its message may quote the object.
  const noVerdict = new NotChecked({
    kind: "tool-failed",
    tool: "kube-apiserver",
    output: `It answered with status ${status}, and no verdict.`,
  });
  if (NO_VERDICT.test(message)) throw noVerdict;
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
  // An admission plugin that we do not know by its words may be off in the real cluster.
  if (reason === "Forbidden" || reason === "BadRequest")
    return { refusals: [{ by: "validation", message: withoutStructures(message), isDoubtful: true }], warnings };
  if (reason !== "Invalid" && reason !== "RequestEntityTooLarge") throw noVerdict;
  // Drop the server's remark that it skipped a CRD's rules: it follows any fault of the schema, and is no fault itself.
  const causes =
    details?.causes.filter((cause) => !cause.message.includes("some validation rules were not checked")) ?? [];
  const refusals = (causes.length ? causes : [{ message, field: undefined }]).map(
    (cause): Objection => ({
      by: "validation",
      field: cause.field === "<nil>" ? undefined : cause.field,
      message: withoutStructures(cause.message),
      isImmutable: IMMUTABLE.test(cause.message.replace(/^\w+ value: ".*": /, "")),
    }),
  );
  return { refusals, warnings };
}
