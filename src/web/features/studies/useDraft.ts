import { useEffect, useMemo, useState } from "react";
import { compileStudy, type Problem } from "../../../shared/studies/compile.ts";
import { amongFiles } from "../../../shared/studies/format/html-files.ts";
import type { Session } from "../../editor/sync/session.ts";

export interface Draft {
  /** The page's text as of the last pause in typing. */
  text: string;
  problems: Problem[];
  errors: number;
  /** The largest group that it matches; 1 if it has none. */
  groupSize: number;
}

/** A longer study takes longer to lint, so it waits for a longer pause. */
const pauseMs = (chars: number): number => 250 + chars / 200;

/** Lints the live text. `files` are the study's HTML files; until they are known, any `src` passes. */
export function useDraft(session: Session, files: string[] | undefined): Draft {
  const [text, setText] = useState(() => session.text.toString());
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const read = (): void => setText(session.text.toString());
    const changed = (): void => {
      clearTimeout(timer);
      timer = setTimeout(read, pauseMs(session.text.length));
    };
    read();
    session.text.observe(changed);
    return () => {
      clearTimeout(timer);
      session.text.unobserve(changed);
    };
  }, [session]);
  return useMemo(() => {
    const { problems, study } = compileStudy(text, { readHtml: files ? amongFiles(files) : () => "" });
    const errors = problems.filter(({ severity }) => severity === "error").length;
    const groupSize = Object.values(study?.pages ?? {})
      .flatMap(({ components }) => components)
      .reduce(
        (most, { type, props }) => (type === "matchmaking" ? Math.max(most, props.num_users) : most),
        1,
      );
    return { text, problems, errors, groupSize };
  }, [text, files]);
}
