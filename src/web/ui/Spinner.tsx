import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "./cx.ts";

export function Spinner({ className }: { className?: string }): ReactNode {
  return <LoaderCircle aria-hidden className={cx("animate-spin", className)} />;
}
