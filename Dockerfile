# The full image has the compiler that better-sqlite3 needs where it finds no binary to download.
FROM node:22-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# The package's own `prepare` script builds the app, whose sources are not here yet.
RUN npm ci --include=dev --ignore-scripts && npm rebuild better-sqlite3
COPY tsconfig.json tsconfig.build.json vite.config.ts ./
COPY scripts scripts
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
ENV NODE_ENV=production
COPY --from=build /app/package.json /app/package.json
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/coterie && install -d -o node -g node /data
USER node
# Every command finds its data in ./coterie-data, so `docker exec NAME coterie user add ...` needs no --data.
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:3000/readyz').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
# No shell or npm stands between SIGTERM and the server. It drains for up to 25 s: give it `--stop-timeout 30`.
CMD ["coterie", "serve", "--host", "0.0.0.0"]
