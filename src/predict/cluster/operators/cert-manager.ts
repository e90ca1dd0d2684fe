import type { Operator } from "./operator.ts";
import { secretMaker } from "./operator.ts";

export const certManager: Operator = {
  name: "cert-manager",
  kinds: [secretMaker("cert-manager.io/Certificate", "{spec.secretName}")],
  caInjectionAnnotation: "cert-manager.io/inject-",
};
