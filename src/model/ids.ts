/** Names an Application among those of every Argo CD instance. */
export function applicationId({ instance, name }: { instance: string; name: string }): string {
  return `${instance}/${name}`;
}

/** Tells clusters apart. Each Argo CD instance has an `in-cluster` of its own, and its own names for the others. */
export function clusterId(instance: string, clusterName: string): string {
  return `${instance}/${clusterName}`;
}

/** Its environments before and after the change. A restriction on either one holds for it. */
export function environmentsOf(holder: { environment?: string; previousEnvironment?: string }): (string | undefined)[] {
  const { environment, previousEnvironment } = holder;
  return previousEnvironment === undefined ? [environment] : [environment, previousEnvironment];
}
