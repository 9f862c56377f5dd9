import type { Settings } from "../platform/settings.ts";

/** Nothing loads from another host, so text that a model was tricked into writing cannot carry data out. */
export const policy = (mediaHosts: string[], framedBy: string): string =>
  [
    "default-src 'self'",
    ["img-src 'self' data: blob:", ...mediaHosts].join(" "),
    ["media-src 'self'", ...mediaHosts].join(" "),
    "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'self'",
    `frame-ancestors ${framedBy}`,
  ].join("; ");

/** The headers of every answer, as a function of its path. A route may replace the content policy. */
export function securityHeaders({ publicUrl }: Settings): (path: string) => Map<string, string> {
  const always = new Map([
    ["content-security-policy", policy([], "'none'")],
    ["x-content-type-options", "nosniff"],
    ["referrer-policy", "same-origin"],
    ["permissions-policy", "camera=(), microphone=(), geolocation=(), payment=(), usb=()"],
  ]);
  // Without includeSubDomains: the names under this one are not Coterie's to decide for.
  if (publicUrl?.startsWith("https:")) always.set("strict-transport-security", "max-age=31536000");
  const framed = new Map([...always, ["x-frame-options", "SAMEORIGIN"]]);
  // A sibling subdomain's page is sent the cookie too, and could otherwise load a private image.
  const api = new Map([...framed, ["cross-origin-resource-policy", "same-origin"]]);
  // Public media is for other sites to show.
  return (path) => (path.startsWith("/api/") ? api : path.startsWith("/media/") ? always : framed);
}
