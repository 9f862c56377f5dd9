import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { authorColor } from "../../shared/sync.ts";
import { cx } from "./cx.ts";

const SIZES = { sm: "size-5 text-[10px]", md: "size-6 text-xs", lg: "size-8 text-sm" };

interface Props {
  author: { id: string; name: string; kind?: "person" | "agent" };
  size?: keyof typeof SIZES;
  className?: string;
}

export function Avatar({ author, size = "md", className }: Props): ReactNode {
  const [initial] = author.name.trim();
  return (
    <span
      role="img"
      aria-label={author.name}
      style={{ background: authorColor(author) }}
      className={cx(
        "inline-flex shrink-0 select-none items-center justify-center rounded-full font-semibold text-white uppercase",
        SIZES[size],
        className,
      )}
    >
      {author.kind === "agent" ? (
        <Sparkles aria-hidden className="size-3/5" />
      ) : (
        <span data-initial={initial} className="before:content-[attr(data-initial)]" />
      )}
    </span>
  );
}
