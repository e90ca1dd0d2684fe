ARG BASE=node:22.22.3-bookworm-slim

FROM ${BASE} AS build
WORKDIR /build
COPY . .
RUN npm ci --ignore-scripts --no-audit && npm run build && npm prune --omit=dev --ignore-scripts --no-audit
# What npm would publish, with the lockfile's own dependencies. npm 10 would run `prepare` whatever it is told.
RUN npm pkg delete scripts.prepare && npm pack && tar -xzf syncplan-*.tgz && mv node_modules package/ && chmod +x package/dist/cli/main.js

FROM ${BASE}
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git openssh-client tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/package /opt/syncplan
ENV SYNCPLAN_TOOLS_DIR=/opt/syncplan-tools SYNCPLAN_DATA_DIR=/data/state SYNCPLAN_CACHE_DIR=/data/cache
# The renderers and the API server, at the versions and checksums that syncplan pins, so that it needs no internet to run.
# Argo CD 3.5 brings Helm 4.
ARG SYNCPLAN_TOOLS_MIRROR
RUN ln -s /opt/syncplan/dist/cli/main.js /usr/local/bin/syncplan \
  && syncplan doctor --install \
  && syncplan doctor --install --argocd-version 3.5 \
  && mkdir -p /data && chown -R node:node /data /opt/syncplan-tools
USER 1000:1000
WORKDIR /data
EXPOSE 3000
# tini collects the renderers of a planning process that was killed.
ENTRYPOINT ["tini", "--", "syncplan"]
CMD ["serve"]
