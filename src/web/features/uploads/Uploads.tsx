import { lazy, type ReactNode, Suspense } from "react";
import { transfers } from "./queue.ts";

const Tray = lazy(() => import("./Tray.tsx"));

/** The tray, while it has something to show. */
export function Uploads(): ReactNode {
  const all = transfers.use();
  return <Suspense>{all.length > 0 && <Tray all={all} />}</Suspense>;
}
