/** Names an Application among those of every Argo CD instance. */
export function applicationId({ instance, name }: { instance: string; name: string }): string {
  return `${instance}/${name}`;
}

/** Tells clusters apart. Each Argo CD instance has an `in-cluster` of its own, and its own names for the others. */
export function clusterId(instance: string, clusterName: string): string {
  return `${instance}/${clusterName}`;
}
