import * as z from "zod";
import type { Labels } from "../../core/forge.ts";
import { apiPath, type GiteaApi } from "./api.ts";

const label = z.object({ id: z.number(), name: z.string() });
type Label = z.infer<typeof label>;

const GREY = "#ededed";

/** Gitea ignores a name that it has no label for, and removes a label by its id alone. */
export function giteaLabels(api: GiteaApi, repository: string): Labels {
  const all = apiPath("repos", repository, "labels");
  const of = (number: number): string => apiPath("repos", repository, "issues", number, "labels");
  const present = (number: number): Promise<Label[]> => api.get(of(number), z.array(label));
  return {
    list: async (number) => (await present(number)).map(({ name }) => name),
    async add(number, name) {
      const known = (await api.list(all, label)).find((each) => each.name === name);
      const { id } = known ?? label.parse(await api.send("POST", all, { name, color: GREY }));
      await api.send("POST", of(number), { labels: [id] });
    },
    async remove(number, name) {
      const named = (await present(number)).filter((each) => each.name === name);
      for (const { id } of named) await api.send("DELETE", `${of(number)}/${id}`);
    },
  };
}
