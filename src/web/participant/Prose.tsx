import { Component, type ComponentProps, lazy, memo, type ReactNode, Suspense } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import "../features/chat/markdown.css";

const Diagram = lazy(() => import("./Diagram.tsx"));

/** Following a link must not take the participant out of the study. */
const Anchor = ({ href, children }: ComponentProps<"a">): ReactNode => (
  <a href={href} target="_blank" rel="noreferrer" className="text-accent underline">
    {children}
  </a>
);

const SAID: Components = {
  a: Anchor,
  // An image's address can carry private text to its host.
  img: ({ src, alt }) => <Anchor href={src}>{alt || "Image"}</Anchor>,
  table: ({ children }) => (
    <div className="answer-table">
      <table>{children}</table>
    </div>
  ),
};

const WRITTEN: Components = {
  ...SAID,
  img: ({ src, alt = "" }) => <img src={src} alt={alt} className="inline max-w-full rounded-lg" />,
  pre({ node, children }) {
    const [code] = node?.children ?? [];
    const [text] =
      code?.type === "element" && String(code.properties.className) === "language-mermaid"
        ? code.children
        : [];
    const plain = <pre>{children}</pre>;
    if (text?.type !== "text") return plain;
    return (
      <Fallback shown={plain}>
        <Suspense>
          <Diagram source={text.value} />
        </Suspense>
      </Fallback>
    );
  },
};

/** What cannot be drawn must not take the page down. */
class Fallback extends Component<{ shown: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    return this.state.failed ? this.props.shown : this.props.children;
  }
}

/** Markdown, in which HTML stays text. Only the study's own, `trusted` text gets images and diagrams. */
export const Prose = memo(function Prose({ text, trusted }: { text: string; trusted?: boolean }): ReactNode {
  return (
    <div
      dir="auto"
      className={
        trusted
          ? "answer [&_h1]:text-3xl! [&_h1]:tracking-tight [&_h2]:text-xl!"
          : "answer [&_p]:whitespace-pre-line"
      }
    >
      <Fallback shown={<p className="whitespace-pre-wrap">{text}</p>}>
        <ReactMarkdown remarkPlugins={[remarkGfm]} components={trusted ? WRITTEN : SAID}>
          {text}
        </ReactMarkdown>
      </Fallback>
    </div>
  );
});
