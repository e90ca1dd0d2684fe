// Names and selectors that must lead somewhere.
import * as m from "../accuracy/random/manifests.ts";
import { edited, predict } from "../predict/change.ts";
import { custom, routeTo, selecting, web, withPod } from "../predict/objects.ts";

const adding =
  (base, ...added) =>
  () =>
    predict(base, [...base, ...added]);
const placed = (namespace, manifest) => ({ ...manifest, metadata: { ...manifest.metadata, namespace } });
const labelled = (labels, manifest) => ({ ...manifest, metadata: { ...manifest.metadata, labels } });

const prices = [m.deployment("prices"), m.service("prices")];
const calling =
  (container, beside = prices) =>
  () =>
    predict([web, ...beside], [withPod({}, container), ...beside]);
const variable = (name, value, beside?) => calling({ env: [{ name, value }] }, beside);
const file = (text) => adding([web, ...prices], m.object("v1", "ConfigMap", "conf", { data: { "app.conf": text } }));
const client = withPod({}, { env: [{ name: "PRICES", value: "http://prices" }] });
const headless = custom("v1", "Service", "prices", {
  clusterIP: "None",
  selector: { app: "prices" },
  ports: [{ port: 80 }],
});
const postgres = custom("postgresql.cnpg.io/v1", "Cluster", "db");

const store = (spec = {}, name = "vault") => custom("external-secrets.io/v1", "ClusterSecretStore", name, spec);
const external = (spec = {}, name = "login") =>
  custom("external-secrets.io/v1", "ExternalSecret", name, {
    secretStoreRef: { kind: "ClusterSecretStore", name: "vault" },
    ...spec,
  });
const under = (...conditions) => adding([web, store({ conditions })], external());
const chosen = [web, store({ conditions: [{ namespaceSelector: { matchLabels: { secrets: "on" } } }] }), external()];

const policy = (spec) => custom("networking.k8s.io/v1", "NetworkPolicy", "allow", { podSelector: {}, ...spec });
const peer = (matchLabels, namespace?) => ({
  podSelector: { matchLabels },
  namespaceSelector: namespace && { matchLabels: { "kubernetes.io/metadata.name": namespace } },
});
const translated = selecting({ app: "web" }, { ports: [{ port: 80, targetPort: 8080 }] });
const towards = (port) =>
  adding(
    [web, translated],
    custom("cilium.io/v2", "CiliumNetworkPolicy", "allow", {
      endpointSelector: {},
      egress: [{ toEndpoints: [{ matchLabels: { "k8s:app": "web" } }], toPorts: [{ ports: [{ port }] }] }],
    }),
  );

const GATEWAY_API = "gateway.networking.k8s.io/v1";
const gateway = (listener) =>
  placed("edge", custom(GATEWAY_API, "Gateway", "edge", { listeners: [{ name: "https", ...listener }] }));
const open = { allowedRoutes: { namespaces: { from: "All" } } };
const route = (backend = {}) =>
  custom(GATEWAY_API, "HTTPRoute", "web", {
    parentRefs: [{ name: "edge", namespace: "edge" }],
    hostnames: ["shop.example.com"],
    rules: [{ backendRefs: [{ name: "prices", port: 80, ...backend }] }],
  });
const elsewhere = [web, gateway(open), ...prices.map((one) => placed("pricing", one))];
const grant = custom(GATEWAY_API, "ReferenceGrant", "web", {
  from: [{ kind: "HTTPRoute", namespace: "web" }],
  to: [{ kind: "Service" }],
});

const reading = (name, key = "main", workload = m.cronJob("report")) =>
  m.use(structuredClone(workload), m.secret(name), "env", { key });
const collector = (name) => custom("example.com/v1", "Collector", "traces", { envFrom: [{ secretRef: { name } }] });
const certificate = custom("cert-manager.io/v1", "Certificate", "web", {
  secretName: "web-tls",
  issuerRef: { name: "ca" },
});
const templated = external({ data: [{ secretKey: "raw" }], target: { template: { data: { url: "{{ .raw }}" } } } });
const sealed = custom("bitnami.com/v1alpha1", "SealedSecret", "login", {
  encryptedData: { main: "AAAA" },
  template: { metadata: { name: "account" } },
});
const starting = (beside, name) => () => predict([web, beside], [reading(name, "main", web), beside]);
const withGroup = (group) =>
  adding(
    [web],
    edited(m.role("web"), ({ rules }) => Object.assign(rules[0], { apiGroups: [group] })),
  );

const listening = (...numbers) => withPod({}, { ports: numbers.map((containerPort) => ({ containerPort })) });
const relistening =
  (...numbers) =>
  () =>
    predict([listening(8080), translated], [listening(...numbers), translated]);
const loggingIn = (name) =>
  adding(
    [web, m.secret("vault-token")],
    custom("example.com/v1", "Store", "vault", { auth: { tokenSecretRef: { name } } }),
  );

const pulling = (name) => () =>
  predict([web, m.secret("registry")], [withPod({ imagePullSecrets: [{ name }] }), m.secret("registry")]);
const onPort = (value, name = "PRICES_PORT") =>
  calling({
    env: [
      { name: name.replace("PORT", "HOST"), value: "prices" },
      { name, value },
    ],
  });
const throughTraefik = (entry) =>
  adding([web, ...prices], custom("traefik.io/v1alpha1", "IngressRoute", "web", { routes: [entry] }));
const throughOpenShift = (name, targetPort?) =>
  adding([web, ...prices], custom("route.openshift.io/v1", "Route", "web", { to: { name }, port: { targetPort } }));
const remaking = (user, before, after) => () => predict([user, before], [user, after]);
const withKey = (secretKey, more = {}) => external({ data: [{ secretKey }], ...more });

const editing = (before, after) => () => predict([withPod({}, before)], [withPod({}, after)]);
const probing = (port, declared = { name: "http", containerPort: 8080 }) => ({
  ports: [declared],
  readinessProbe: { httpGet: { port } },
});
const expanding = (...names) => ({ env: names.map((name) => ({ name, value: name === "URL" ? "$(HOME_DIR)" : "a" })) });
const mounting = (subPath, ...keys) => [
  withPod(
    { volumes: [{ name: "conf", configMap: { name: "conf" } }] },
    { volumeMounts: [{ name: "conf", mountPath: "/etc/app.conf", subPath }] },
  ),
  m.object("v1", "ConfigMap", "conf", { data: Object.fromEntries(keys.map((key) => [key, "a"])) }),
];
const sealedAs = (name, scope?) =>
  m.annotate(
    custom("bitnami.com/v1alpha1", "SealedSecret", name, { encryptedData: { main: "AAAA" } }),
    scope ? { [`sealedsecrets.bitnami.com/${scope}`]: "true" } : {},
  );
const resealing = (before, after) => () => predict([before], [after]);

const fetching = (url) =>
  adding([web], external({ data: [{ secretKey: "raw" }], target: { template: { data: { url } } } }));
const naming = (spec) =>
  adding([web, m.secret("login"), m.configMap("board")], custom("example.com/v1", "Store", "vault", spec));
const binding = (namespace) =>
  adding(
    [web, m.object("v1", "ServiceAccount", "runner")],
    m.object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "runner", {
      roleRef: { kind: "ClusterRole", name: "view" },
      subjects: [{ kind: "ServiceAccount", name: "runner", namespace }],
    }),
  );
const issuing = (name) =>
  adding(
    [web, ...prices, custom("cert-manager.io/v1", "ClusterIssuer", "acme")],
    m.annotate(routeTo("prices", 80), { "cert-manager.io/cluster-issuer": name }),
  );
const ofClass = (storageClassName) =>
  adding(
    [web, m.object("storage.k8s.io/v1", "StorageClass", "longhorn", { provisioner: "example.com/disk" })],
    edited(m.claim("data"), ({ spec }) => Object.assign(spec, { storageClassName })),
  );

const guarding = (spec, ...more) => adding([client, ...prices, ...more], policy(spec));
const onlyFrom = (app, port?) => ({
  podSelector: { matchLabels: { app: "prices" } },
  ingress: [{ from: [peer({ app })], ports: port && [{ port }] }],
});
const onlyTo = (...egress) => ({ podSelector: { matchLabels: { app: "web" } }, policyTypes: ["Egress"], egress });

export const NAMES = {
  "traffic-blocked": {
    flags: {
      "a client that is left out": [guarding(onlyFrom("prices")), /Service `prices` is cut off.*Deployment `web`/],
      "another port": [guarding(onlyFrom("web", 9000)), /cut off/],
      "a client that may reach only DNS": [guarding(onlyTo({ ports: [{ port: 53 }] })), /cut off/],
      "egress without DNS": [guarding(onlyTo({ to: [peer({ app: "prices" })] })), /port 53/],
    },
    passes: {
      "a client that is let in": guarding(onlyFrom("web", 80)),
      "egress with DNS": guarding(onlyTo({ to: [peer({ app: "prices" })] }, { ports: [{ port: 53 }] })),
      "a policy beside one of Cilium's": guarding(
        onlyFrom("prices"),
        custom("cilium.io/v2", "CiliumNetworkPolicy", "inside", { endpointSelector: {} }),
      ),
      "a connection that was cut already": () =>
        predict([client, ...prices, policy({})], [client, ...prices, policy(onlyFrom("prices"))]),
    },
  },
  "pruned-still-used": {
    flags: {
      "a key that an ExternalSecret stops making": [
        remaking(reading("login", "main", web), withKey("main"), withKey("password")),
        /no longer makes key `main` of Secret `login`/,
      ],
      "a new target under a CronJob": [
        remaking(reading("login"), withKey("main"), withKey("main", { target: { name: "account" } })),
        /no longer makes Secret `login`, and CronJob `report`/,
      ],
      "a Certificate's new Secret": [
        remaking(
          reading("web-tls", "tls.crt", web),
          certificate,
          edited(certificate, ({ spec }) => Object.assign(spec, { secretName: "web-cert" })),
        ),
        /no longer makes Secret `web-tls`/,
      ],
    },
    passes: {
      "keys that now come from the store": remaking(
        reading("login", "main", web),
        withKey("main"),
        external({ dataFrom: [{ extract: { key: "login" } }] }),
      ),
    },
  },
  "undefined-name": {
    flags: {
      "a probe of a port's old name": [
        editing(probing("http"), probing("http", { name: "web", containerPort: 8080 })),
        /the port `http`/,
      ],
      "a probe that stays on the old number": [
        editing(probing(8080), probing(8080, { name: "http", containerPort: 9090 })),
        /no longer declares/,
      ],
      "a key that an ExternalSecret does not fetch": [fetching("{{ .rwa }}"), /reads `.rwa`/],
      "a variable that goes": [editing(expanding("HOME_DIR", "URL"), expanding("URL")), /no longer set/],
      "a variable that comes too late": [editing({}, expanding("URL", "HOME_DIR")), /further down/],
      "a file whose key is renamed": [
        () => predict(mounting("app.conf", "app.conf"), mounting("app.conf", "app.cfg")),
        /Did you mean `app.cfg`/,
      ],
    },
    passes: {
      "a new probe of a port that is not declared": editing({}, probing(9000)),
      "a key that an ExternalSecret fetches": fetching("{{ .raw | b64dec }}"),
      "a template that prints a template": fetching('{{ "{{ .Labels }}" }}'),
      "a command for a shell": editing({}, { args: ["echo $(date)"] }),
      "a variable that moves to envFrom": editing(expanding("HOME_DIR", "URL"), {
        ...expanding("URL"),
        envFrom: [{ configMapRef: { name: "conf", optional: true } }],
      }),
      "a file that was missing already": () => predict(mounting("app.conf", "a"), mounting("app.conf", "b")),
      "a file that is there": () => predict([web], mounting("./app.conf", "app.conf")),
    },
  },
  "sealed-for-another": {
    flags: {
      "a new name": [resealing(sealedAs("login"), sealedAs("account")), /sealed for `web\/login`/],
      "a scope that is only declared": [resealing(sealedAs("login"), sealedAs("login", "cluster-wide")), /decrypted/],
    },
    passes: {
      "a new name within its scope": resealing(
        sealedAs("login", "namespace-wide"),
        sealedAs("account", "namespace-wide"),
      ),
    },
  },
  "broken-link": {
    flags: {
      "a host in a variable": [variable("PRICES", "http://pricing/v1"), /Service `pricing`.*Did you mean `prices`/],
      "a host in an argument": [calling({ args: ["--upstream=pricing.web:80"] }), /Service `pricing`/],
      "a misspelt bare host": [variable("PRICES_HOST", "prcies"), /Did you mean `prices`/],
      "a port that the Service lacks": [variable("PRICES", "http://prices:8080"), /port `8080`/],
      "a host in the wrong namespace": [file("url = prices.shop.svc"), /is in the namespace `web`/],
      "a host whose Service goes": [() => predict([client, ...prices], [client, prices[0]]), /Before, it found/],
      "a hook's host": [
        adding(
          [web, ...prices],
          m.configMap("conf"),
          m.annotate(withPod({}, { args: ["http://pricing.web.svc"] }, m.job("check")), {
            [m.HOOK]: "PostSync",
            [m.DELETE_POLICY]: "HookSucceeded",
          }),
        ),
        /Job `check`/,
      ],
      "a store that is not among those of the cluster": [adding([web, store({}, "aws")], external()), /`vault`/],
      "a store whose pattern leaves the namespace out": [
        under({ namespaceRegexes: ["^team-"] }),
        /leave out the namespace `web`/,
      ],
      "a namespace that loses the label for its store": [
        () => predict([...chosen, labelled({ secrets: "on" }, m.namespace("web"))], [...chosen, m.namespace("web")]),
        /leave out/,
      ],
      "a policy for no pod": [
        adding([web], policy({ podSelector: { matchLabels: { app: "wbe" } } })),
        /selects no pod/,
      ],
      "a kustomization's label on the DNS pods": [
        adding(
          [web],
          labelled(
            { suite: "shop" },
            policy({ egress: [{ to: [peer({ "k8s-app": "kube-dns", suite: "shop" }, "kube-system")] }] }),
          ),
        ),
        /`suite=shop` may come from a kustomization/,
      ],
      "a policy on the Service's port": [towards("80"), /port 80.*listen on 8080/],
      "a port that the pods give up": [relistening(8081), /port `8080`/],
      "a misspelt Secret of an operator's": [loggingIn("vault-tokn"), /Did you mean `vault-token`/],
      "a route that its Gateway does not allow": [adding([web, ...prices, gateway({})], route()), /allowedRoutes/],
      "a route for a host with no listener": [
        adding([web, ...prices, gateway({ ...open, hostname: "*.example.org" })], route()),
        /no listener there for `shop.example.com`/,
      ],
      "a store of the other kind": [
        adding([web, store()], external({ secretStoreRef: { name: "vault" } })),
        /Did you mean `kind: ClusterSecretStore`/,
      ],
      "a misspelt login for the registry": [pulling("regsitry"), /Did you mean `registry`/],
      "a port beside its host": [onPort("8080"), /port `8080`/],
      "a Service of Traefik's route": [throughTraefik({ services: [{ name: "pricing" }] }), /Service `pricing`/],
      "a Service of OpenShift's route": [throughOpenShift("pricing"), /Service `pricing`/],
      "a key that an operator's Secret lacks": [
        naming({ passwordSecretKeyRef: { name: "login", key: "password" } }),
        /no key `password`/,
      ],
      "a misspelt ConfigMap of an operator's": [naming({ configMapRef: { name: "baord" } }), /Did you mean `board`/],
      "an autoscaler for the wrong kind": [
        adding(
          [m.statefulSet("db")],
          custom("keda.sh/v1alpha1", "ScaledObject", "db", { scaleTargetRef: { name: "db" } }),
        ),
        /`kind: StatefulSet`/,
      ],
      "an account in the wrong namespace": [binding("default"), /is in the namespace `web`/],
      "an Ingress's issuer": [issuing("acme-prod"), /Did you mean `acme`/],
      "a misspelt storage class": [ofClass("longhron"), /Did you mean `longhorn`/],
      "a selector under another key": [adding([web], selecting({ "app.kubernetes.io/name": "web" })), /selects no pod/],
      "a Service beside the one port that is probed": [
        adding([withPod({}, probing("http"))], selecting({ app: "web" })),
        /port `80`/,
      ],
      "a backend that goes, where Git holds no grant": [
        () =>
          predict(
            [...elsewhere, route({ namespace: "pricing" })],
            [...elsewhere.slice(0, -1), route({ namespace: "pricing" })],
          ),
        /HTTPRoute `web` points to a missing Service/,
      ],
      "a backend with no grant": [adding(elsewhere, route({ namespace: "pricing" })), /ReferenceGrant/],
    },
    passes: {
      "a host that is there": variable("PRICES", "http://prices.web.svc.cluster.local:80/v1"),
      "a public host": variable("PRICES", "https://pricing.com/v1"),
      "a host in a namespace that Git does not hold": variable("TRACES", "collector.tracing.svc:4317"),
      "an image with a tag": variable("IMAGE", "postgres:17"),
      "any port of a headless Service": variable("PRICES", "http://prices-0.prices.web.svc:9000", [
        prices[0],
        headless,
      ]),
      "an operator's Service": variable("DSN", "postgres://app:pw@db-rw:5432/app", [...prices, postgres]),
      "a comment and an upstream of nginx's": file("# pricing.web.svc\nproxy_pass http://backend;"),
      "a host that the target branch uses already": adding(
        [withPod({}, { args: ["http://nas:5000"] }), ...prices],
        withPod({}, { args: ["http://nas:5000"] }, m.deployment("worker")),
      ),
      "a store where Git declares none": adding([web], external()),
      "a store whose pattern lets the namespace in": under({ namespaces: ["shop"] }, { namespaceRegexes: ["^we"] }),
      "a peer that Git does not hold": adding(
        [web],
        policy({ ingress: [{ from: [peer({ app: "prometheus" }, "monitoring")] }] }),
      ),
      "a label for clients to come": adding([web], policy({ ingress: [{ from: [peer({ "web-client": "true" })] }] })),
      "a policy on the pod's port": towards("8080"),
      "pods that declare no port any more": relistening(),
      "a new Service to a port that is not declared": adding([listening(9090)], translated),
      "an operator's Secret that is made by hand": loggingIn("bootstrap"),
      "a route under a wildcard": adding([web, ...prices, gateway({ ...open, hostname: "*.example.com" })], route()),
      "a login for the registry that is made by hand": pulling("docker-hub"),
      "the right port beside its host": onPort("80"),
      "a program's own port": onPort("8080", "PORT"),
      "Traefik's own service and middleware": throughTraefik({
        services: [{ name: "api@internal" }, { name: "prices", port: "80" }],
        middlewares: [{ name: "login@file" }],
      }),
      "OpenShift's route to a port of the pods": throughOpenShift("prices", 8080),
      "a key that an operator generates": naming({ secretKeyRef: { name: "login", key: "root", generate: true } }),
      "an account in its own namespace": binding("web"),
      "an Ingress's issuer that is there": issuing("acme"),
      "a storage class of the cloud's": ofClass("gp3"),
      "a label that pods give themselves": adding([web], selecting({ app: "web", role: "primary" })),
      "a backend with a grant": adding([...elsewhere, placed("pricing", grant)], route({ namespace: "pricing" })),
    },
  },
  "undeclared-reference": {
    flags: {
      "a CronJob's Secret": [adding([web, m.secret("login")], reading("logins")), /Did you mean `login`/],
      "a custom resource's Secret": [adding([web, m.secret("login")], collector("traces")), /Secret `traces`/],
      "a key that a Certificate lacks": [
        adding([web, certificate], reading("web-tls", "tls.cert")),
        /Did you mean `tls.crt`/,
      ],
      "a key that a template replaces": [adding([web, templated], reading("login", "raw")), /key `raw`/],
      "the name in a SealedSecret's template": [starting(sealed, "account"), /Secret `account`/],
      "a Secret that a known operator does not make": [starting(postgres, "db-credentials"), /db-credentials/],
      "a Secret that is named after a dashboard": [
        starting(custom("example.com/v1", "Dashboard", "web"), "web-login"),
        /web-login/,
      ],
    },
    passes: {
      "a CronJob's Secret where Git declares none": adding([web], reading("login")),
      "a volume that a claim template replaces": adding(
        [web],
        edited(m.use(m.statefulSet("db"), m.claim("unused")), ({ spec }) =>
          Object.assign(spec, { volumeClaimTemplates: [m.claim("volume-0")] }),
        ),
      ),
      "a key that a template makes": adding([web, templated], reading("login", "url")),
      "a name that an operator fills in": adding([web, m.secret("login")], collector("$(params.secret)")),
      "a Secret that a known operator makes": starting(postgres, "db-superuser"),
      "a Secret that an unknown operator may make": starting(
        custom("example.com/v1", "Broker", "queue"),
        "queue-default-user",
      ),
    },
  },
  "missing-namespace": {
    flags: {
      "one that nothing creates": [adding([web], placed("tools", m.configMap("conf"))), /`tools` may not exist/],
    },
    passes: {
      "one of OpenShift's own": adding([web], placed("openshift-config", m.configMap("conf"))),
      "one of an overlay that is planned by itself": () =>
        predict([web], [web, placed("tools", m.configMap("conf"))], { assumed: true }),
    },
  },
  "unknown-api-group": {
    flags: {
      "a stray character": [withGroup("batch,"), /Did you mean `batch`/],
      "a version": [withGroup("apps/v1"), /matches nothing/],
      "a slip": [withGroup("app"), /Did you mean `apps`/],
    },
    passes: { "a custom group": withGroup("example.com"), "every group": withGroup("*") },
  },
};
