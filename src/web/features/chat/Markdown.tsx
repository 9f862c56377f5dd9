import { GFM, parser } from "@lezer/markdown";
import { CatchBoundary } from "@tanstack/react-router";
import { ImageOff } from "lucide-react";
import { type ComponentProps, memo, type ReactNode, useRef } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { fileUrl, linkedPageId } from "../../../shared/links.ts";
import { PageLink } from "../pages/navigation.tsx";
import { CopyButton } from "./CopyButton.tsx";
import "./markdown.css";

export const LINK = "text-accent underline decoration-accent/40 underline-offset-2 hover:decoration-accent";

function Anchor({ href, id, children }: ComponentProps<"a">): ReactNode {
  const pageId = linkedPageId(href?.replace(location.origin, "") ?? "");
  if (pageId)
    return (
      <PageLink pageId={pageId} className={LINK}>
        {children}
      </PageLink>
    );
  // Any other relative address is one that the model made up.
  if (!href || !URL.canParse(href)) return <span id={id}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer" className={LINK}>
      {children}
    </a>
  );
}

/** An image's address can carry private text to its host, so only the workspace's own files are loaded. */
function Picture({ src = "", alt }: ComponentProps<"img">): ReactNode {
  const pageId = linkedPageId(src);
  if (pageId) return <img src={fileUrl(pageId)} alt={alt} loading="lazy" className="max-h-80 rounded-md" />;
  return (
    <Anchor href={src}>
      <ImageOff aria-hidden className="mr-1 inline align-text-bottom" />
      {alt || "Image"}
      {URL.canParse(src) && ` (${new URL(src).host})`}
    </Anchor>
  );
}

function CodeBlock({ children }: ComponentProps<"pre">): ReactNode {
  const code = useRef<HTMLPreElement>(null);
  return (
    <div className="group/code relative">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, also by keyboard */}
      <pre ref={code} tabIndex={0}>
        {children}
      </pre>
      <div className="absolute top-1.5 right-1.5 rounded-md bg-subtle pointer-fine:opacity-0 focus-within:opacity-100 group-hover/code:opacity-100">
        <CopyButton label="Copy code" text={() => code.current?.textContent ?? ""} />
      </div>
    </div>
  );
}

const COMPONENTS: Components = {
  a: Anchor,
  img: Picture,
  pre: CodeBlock,
  input: ({ checked }) => (
    <input type="checkbox" disabled checked={checked} aria-label={checked ? "Done" : "Not done"} />
  ),
  table: ({ children }) => (
    <div className="answer-table">
      <table>{children}</table>
    </div>
  ),
};
const PLUGINS = [remarkGfm];
const blockParser = parser.configure([GFM, { remove: ["HTMLBlock"] }]);

/** The text cut between its top-level blocks, or whole if one block defines a link or footnote for another. */
function blocksOf(text: string): string[] {
  if (/^ {0,3}\[[^\]\n]+\]:/m.test(text)) return [text];
  const starts = [0];
  for (let node = blockParser.parse(text).topNode.firstChild; node; node = node.nextSibling) {
    if (text.endsWith("\n\n", node.from)) starts.push(node.from);
  }
  return starts.map((from, index) => text.slice(from, starts[index + 1]));
}

const Block = memo(function Block({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
});

function Blocks({ text }: { text: string }): ReactNode {
  return blocksOf(text).map((block, index) => <Block key={index} text={block} />);
}

/** A model's Markdown. HTML in it stays text, and as it grows only its last block is drawn again. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div dir="auto" className="answer">
      {/* Nesting deep enough to overflow the stack must not take the conversation down. */}
      <CatchBoundary
        getResetKey={() => ""}
        errorComponent={() => <p className="whitespace-pre-wrap">{text}</p>}
      >
        <Blocks text={text} />
      </CatchBoundary>
    </div>
  );
});
