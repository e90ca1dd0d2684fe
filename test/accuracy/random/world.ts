// A world is one side of a scenario: { name, topology, apps, project? }, and an app is
// { id, namespace, automated?, options, resources, finalizer?, ignoreDifferences?, retry?, edit? }.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { inWave, object } from "./manifests.ts";

const SERVER = "https://kubernetes.default.svc";

function argo(kind, name, spec) {
  return { ...object("argoproj.io/v1alpha1", kind, name), metadata: { name, namespace: "argocd" }, spec };
}

function application(world, app, path = `manifests/${app.id}`) {
  const manifest = argo("Application", `${world.name}-${app.id}`, {
    project: world.project && app.id !== "root" ? world.name : "default",
    source: { repoURL: `https://git.example.com/acme/${world.name}.git`, targetRevision: "main", path },
    destination: { server: SERVER, namespace: app.namespace },
    syncPolicy: {
      automated: app.automated,
      syncOptions: app.options.length ? app.options : undefined,
      retry: app.retry,
    },
    ignoreDifferences: app.ignoreDifferences,
  });
  app.edit?.(manifest);
  if (app.finalizer) manifest.metadata.finalizers = ["resources-finalizer.argocd.argoproj.io"];
  return app.wave ? inWave(manifest, app.wave) : manifest;
}

function applicationSet(world) {
  const { metadata, spec } = application(
    world,
    { ...world.apps[0], id: "{{ .id }}", namespace: "{{ .namespace }}" },
    "manifests/{{ .folder }}",
  );
  const elements = world.apps.map(({ id, namespace, folder = id }) => ({ id, namespace, folder }));
  return argo("ApplicationSet", world.name, {
    goTemplate: true,
    generators: [{ list: { elements } }],
    syncPolicy: world.preserve ? { preserveResourcesOnDeletion: true } : world.setPolicy,
    template: { metadata: { name: metadata.name }, spec },
  });
}

function filesOf(world) {
  const files = { "children/README.md": "The root Application's children.\n" };
  if (world.topology !== "parent") delete files["children/README.md"];
  for (const app of [...world.apps, ...(world.retired ?? [])]) {
    const folder = `manifests/${app.folder ?? app.id}`;
    if (!app.resources.length) files[`${folder}/README.md`] = "Nothing is deployed from here.\n";
    for (const resource of app.resources) {
      const name = (resource.metadata.name ?? resource.metadata.generateName).slice(0, 40);
      files[`${folder}/${name}-${resource.kind.toLowerCase()}.yaml`] = resource;
    }
  }
  if (world.project) {
    files["apps/0-project.yaml"] = argo("AppProject", world.name, {
      sourceRepos: ["*"],
      destinations: [{ server: "*", namespace: `${world.name}*` }],
      clusterResourceWhitelist: [{ group: "*", kind: "*" }],
      ...world.project,
    });
  }
  if (world.topology === "set") files["apps/set.yaml"] = applicationSet(world);
  else
    for (const app of world.apps)
      files[`${world.topology === "parent" ? "children" : "apps"}/${app.id}.yaml`] = application(world, app);
  if (world.topology === "parent") {
    files["apps/root.yaml"] = application(
      world,
      { id: "root", namespace: "argocd", options: [], ...world.root },
      "children",
    );
  }
  return files;
}

export function writeScenario(directory, { base, head, ...scenario }) {
  rmSync(directory, { recursive: true, force: true });
  for (const [side, world] of Object.entries({ base, head })) {
    for (const [path, content] of Object.entries(filesOf(world))) {
      const file = join(directory, side, path);
      mkdirSync(dirname(file), { recursive: true });
      const options = { version: "1.1", aliasDuplicateObjects: false };
      writeFileSync(file, typeof content === "string" ? content : stringify(content, options));
    }
  }
  writeFileSync(join(directory, "scenario.json"), `${JSON.stringify(scenario, null, 2)}\n`);
}
