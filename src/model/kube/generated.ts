/** Kustomize ends the name of a generated ConfigMap or Secret with a hash of its content. */
export function withoutHashSuffix(name: string): string {
  return name.replace(/-[24-9bcdfghkmt]{10}$/, "");
}
