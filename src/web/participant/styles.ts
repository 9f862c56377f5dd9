/** Larger than the workspace's controls: participants are often on a phone, and see each page once. */

const BUTTON =
  "inline-flex min-h-11 items-center justify-center gap-2 rounded-lg px-5 py-2 font-medium disabled:opacity-50";
export const PRIMARY = `${BUTTON} bg-accent text-on-accent hover:opacity-90`;
export const SECONDARY = `${BUTTON} border bg-raised hover:bg-hover`;
export const CONTROL =
  "min-h-11 w-full rounded-lg border border-muted/60 bg-canvas px-3 py-2 -outline-offset-1 disabled:opacity-60 aria-invalid:border-danger";
export const PROBLEM = "text-danger text-sm";
export const CARD = "rounded-xl border bg-raised";
