import { argoRollouts } from "./argo-rollouts.ts";
import { certManager } from "./cert-manager.ts";
import { cloudNativePg } from "./cloudnative-pg.ts";
import { crossplane } from "./crossplane.ts";
import { externalSecrets } from "./external-secrets.ts";
import { gatekeeper } from "./gatekeeper.ts";
import { keda } from "./keda.ts";
import { kyverno } from "./kyverno.ts";
import type { Operator } from "./operator.ts";
import { otherOperators } from "./others.ts";
import { reloader } from "./reloader.ts";
import { rook } from "./rook.ts";
import { sealedSecrets } from "./sealed-secrets.ts";
import { strimzi } from "./strimzi.ts";

export const operators: readonly Operator[] = [
  argoRollouts,
  certManager,
  cloudNativePg,
  crossplane,
  externalSecrets,
  gatekeeper,
  keda,
  kyverno,
  reloader,
  rook,
  sealedSecrets,
  strimzi,
  ...otherOperators,
];
