import { ack } from "./ack.ts";
import { argoRollouts } from "./argo-rollouts.ts";
import { certManager } from "./cert-manager.ts";
import { cilium } from "./cilium.ts";
import { cloudNativePg } from "./cloudnative-pg.ts";
import { configConnector } from "./config-connector.ts";
import { crossplane } from "./crossplane.ts";
import { elastic } from "./elastic.ts";
import { externalSecrets } from "./external-secrets.ts";
import { gatekeeper } from "./gatekeeper.ts";
import { gatewayApi } from "./gateway-api.ts";
import { keda } from "./keda.ts";
import { kyverno } from "./kyverno.ts";
import { mariaDb } from "./mariadb.ts";
import { openShift } from "./openshift.ts";
import type { Operator } from "./operator.ts";
import { otherOperators } from "./others.ts";
import { prometheus } from "./prometheus.ts";
import { reloader } from "./reloader.ts";
import { rook } from "./rook.ts";
import { sealedSecrets } from "./sealed-secrets.ts";
import { strimzi } from "./strimzi.ts";
import { traefik } from "./traefik.ts";
import { verticalPodAutoscaler } from "./vertical-pod-autoscaler.ts";
import { zalandoPostgres } from "./zalando-postgres.ts";

export const operators: readonly Operator[] = [
  ack,
  argoRollouts,
  certManager,
  cilium,
  cloudNativePg,
  configConnector,
  crossplane,
  elastic,
  externalSecrets,
  gatekeeper,
  gatewayApi,
  keda,
  kyverno,
  mariaDb,
  openShift,
  prometheus,
  reloader,
  rook,
  sealedSecrets,
  strimzi,
  traefik,
  verticalPodAutoscaler,
  zalandoPostgres,
  ...otherOperators,
];
