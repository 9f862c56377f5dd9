import { CatchBoundary } from "@tanstack/react-router";
import { Info, Lightbulb, TriangleAlert } from "lucide-react";
import { memo, type ReactNode, useMemo, useRef } from "react";
import { filesAsk, totalsAsk } from "../../../shared/blocks/asks.ts";
import { BLOCKS } from "../../../shared/blocks/grammar.ts";
import { TOO_MANY } from "../../../shared/blocks/page.ts";
import { type Reading, readBlock } from "../../../shared/blocks/read.ts";
import type { Block, BlockOf } from "../../../shared/blocks/types.ts";
import { cx } from "../../ui/cx.ts";
import { Markdown } from "../chat/Markdown.tsx";
import { InView, useInView } from "./answers.ts";
import { CustomUi } from "./CustomUi.tsx";
import { Chart } from "./charts/Chart.tsx";
import { Embed, Media } from "./Embed.tsx";
import { Files } from "./Files.tsx";
import { useBucket } from "./home.ts";
import { Frame, Problem } from "./parts.tsx";

const TONES = {
  info: { icon: Info, label: "Note", surface: "bg-subtle", ink: "text-accent" },
  tip: { icon: Lightbulb, label: "Tip", surface: "bg-success-soft", ink: "text-success" },
  warning: { icon: TriangleAlert, label: "Warning", surface: "bg-warning-soft", ink: "text-warning" },
};

function Note({ block: { title, text, tone } }: { block: BlockOf<"note"> }): ReactNode {
  const { icon: Icon, label, surface, ink } = TONES[tone];
  return (
    <div className={cx("flex gap-2.5 rounded-lg p-3 text-[15px]", surface)}>
      <Icon role="img" aria-label={label} className={cx("mt-1", ink)} />
      <div className="min-w-0 flex-1">
        {title && <p className="wrap-anywhere font-semibold leading-[1.6]">{title}</p>}
        <Markdown text={text} />
      </div>
    </div>
  );
}

function Search({ block }: { block: BlockOf<"query" | "graph"> }): ReactNode {
  const { title, query } = block;
  const search = { bucketId: useBucket(block), query };
  return (
    <Frame
      title={title ?? (query || "All files")}
      aside={title && query && <span className="block max-w-40 truncate @md:max-w-64">{query}</span>}
    >
      {block.type === "query" ? (
        <Files ask={filesAsk(search, block)} view={block.view} />
      ) : (
        <Chart ask={totalsAsk(search, block)} plot={block} />
      )}
    </Frame>
  );
}

function Contents({ block }: { block: Block }): ReactNode {
  switch (block.type) {
    case "query":
    case "graph":
      return <Search block={block} />;
    case "note":
      return <Note block={block} />;
    case "media":
      return <Media block={block} />;
    case "embed":
      return <Embed key={block.pageId} pageId={block.pageId} />;
    case "ui":
      return <CustomUi block={block} />;
  }
}

const Crashed = ({ error }: { error: unknown }): ReactNode => (
  <Problem title="This block cannot be shown" message={String(error)} />
);

interface Props {
  /** The block's Markdown, fences included. */
  source: string;
  isOverLimit?: boolean;
}

/** One block, or its error. It loads nothing until it is on screen. */
export const BlockView = memo(function BlockView({ source, isOverLimit }: Props): ReactNode {
  const element = useRef<HTMLElement>(null);
  const inView = useInView(element);
  const { block, error } = useMemo(
    (): Reading => (isOverLimit ? { error: TOO_MANY } : readBlock(source, 0)),
    [source, isOverLimit],
  );
  const name = block ? ("title" in block && block.title) || BLOCKS[block.type].label : "Broken block";
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's fields
    <section
      ref={element}
      role="group"
      aria-label={name}
      className="@container whitespace-normal rounded-lg text-sm"
    >
      <InView value={inView}>
        <CatchBoundary getResetKey={() => source} errorComponent={Crashed}>
          {block ? <Contents block={block} /> : <Problem title="This block needs a change" message={error} />}
        </CatchBoundary>
      </InView>
    </section>
  );
});
