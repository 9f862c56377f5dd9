import { Text } from "@codemirror/state";
import { CloudOff } from "lucide-react";
import { Fragment, type ReactNode, use, useDeferredValue, useEffect, useMemo, useState } from "react";
import { writtenId } from "../../../shared/blocks/fences.ts";
import { findFences } from "../../../shared/blocks/page.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { frontMatterEnd } from "../../editor/preview/front-matter.ts";
import type { Session } from "../../editor/sync/session.ts";
import { holdSession } from "../../editor/sync/sessions.ts";
import { useMe } from "../account/useMe.ts";
import { Markdown } from "../chat/Markdown.tsx";
import { InView } from "./answers.ts";
import { BlockView } from "./BlockView.tsx";
import { HomeContext, useHomeOf } from "./home.ts";
import { Quiet, Waiting } from "./parts.tsx";

const { embedChars, chars: blockChars } = LIMITS.blocks;

/** The start of a document as prose and blocks, cut at the end of a line or a block. */
function piecesOf(whole: string): {
  pieces: { above: string; source: string }[];
  rest: string;
  isCut: boolean;
} {
  const text = whole.slice(frontMatterEnd(Text.of(whole.slice(0, embedChars).split("\n"))));
  const fences = findFences(text).filter(({ from, isOverLimit }) => from < embedChars && !isOverLimit);
  const pieces = fences.map(({ from, source }, index) => ({
    above: text.slice(fences[index - 1]?.to ?? 0, from),
    source,
  }));
  const from = fences.at(-1)?.to ?? 0;
  const lineEnd = text.lastIndexOf("\n", embedChars);
  const to = Math.max(from, text.length <= embedChars ? text.length : lineEnd > 0 ? lineEnd : embedChars);
  return { pieces, rest: text.slice(from, to), isCut: text.slice(to).trim() !== "" };
}

function LiveText({ session }: { session: Session }): ReactNode {
  const { loaded, link } = session.status.use();
  const [text, setText] = useState<string>();
  useEffect(() => {
    if (!loaded) return;
    const read = (): void => setText(session.text.toString().slice(0, 2 * embedChars + blockChars));
    read();
    session.text.observe(read);
    return () => session.text.unobserve(read);
  }, [session, loaded]);
  const shown = useDeferredValue(text);
  const { pieces, rest, isCut } = useMemo(() => piecesOf(shown ?? ""), [shown]);
  if (shown === undefined)
    return link === "offline" ? (
      <Quiet icon={CloudOff}>This page is not on this device</Quiet>
    ) : (
      <Waiting className="h-24" />
    );
  if (!shown.trim()) return <p className="text-muted">This page is empty</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
    <div tabIndex={0} className="flex max-h-144 flex-col gap-3 overflow-y-auto rounded-sm text-[15px]">
      {pieces.map(({ above, source }, index) => (
        <Fragment key={`${index} ${writtenId(source)}`}>
          {above.trim() && <Markdown text={above} />}
          <BlockView source={source} />
        </Fragment>
      ))}
      {rest.trim() && <Markdown text={rest} />}
      {isCut && <p className="text-muted">Open the page to read the rest.</p>}
    </div>
  );
}

/** Another document, read-only, over the same kind of session as an editor's: it changes as people type in it. */
export function EmbeddedDocument({ pageId }: { pageId: string }): ReactNode {
  const { id, name } = useMe().user;
  const home = useHomeOf(pageId);
  const [session, setSession] = useState<Session>();
  const wanted = use(InView) || session !== undefined;
  useEffect(() => {
    if (!wanted) return;
    const held = holdSession({ id, name }, pageId);
    setSession(held.session);
    return held.release;
  }, [id, name, pageId, wanted]);
  return (
    <HomeContext value={home}>
      {session ? <LiveText session={session} /> : <Waiting className="h-24" />}
    </HomeContext>
  );
}
