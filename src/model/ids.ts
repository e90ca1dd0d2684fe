/** Names an Application among those of every Argo CD instance. */
export function applicationId({ instance, name }: { instance: string; name: string }): string {
  return `${instance}/${name}`;
}
