// Serves the app's own files when the server cannot. It never stores an answer of the API.
// The build (see vite.config.ts) declares BUILD, a hash, and FILES, what documents need offline.
// The rest of the app is kept once it has been used.
const CACHE = `coterie-${BUILD}`;
const SERVER_PATHS = /^\/(api|mcp|media|s|sync|healthz)(\/|$)/;

async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(["/", ...FILES]);
  await self.skipWaiting();
}

async function activate() {
  for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
  await self.clients.claim();
}

const kept = (path) => caches.match(path, { cacheName: CACHE, ignoreVary: true });

/** The server comes first, so a new build arrives with the next load. A 5xx is its proxy saying that it is down. */
async function navigate(request) {
  const response = await fetch(request).catch(() => Response.error());
  const down = response.type === "error" || response.status >= 500;
  return (down && (await kept("/"))) || response;
}

/** A built file has its content's hash in its name, so a kept copy is never out of date. */
async function load(event, path) {
  const copy = await kept(path);
  if (copy) return copy;
  const response = await fetch(event.request);
  if (response.status === 200) {
    const whole = response.clone();
    event.waitUntil(caches.open(CACHE).then((cache) => cache.put(path, whole)));
  }
  return response;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.method !== "GET" || SERVER_PATHS.test(pathname)) return;
  if (request.mode === "navigate") event.respondWith(navigate(request));
  else if (pathname.startsWith("/assets/") || FILES.includes(pathname))
    event.respondWith(load(event, pathname));
});
