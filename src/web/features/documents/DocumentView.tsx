import { EditorView } from "@codemirror/view";
import type { ReactNode } from "react";
import type { Page } from "../../../shared/pages.ts";
import { Editor } from "../../editor/Editor.tsx";
import { frontMatterEnd } from "../../editor/preview/front-matter.ts";
import { PageTitle } from "../pages/PageTitle.tsx";
import { LivePage } from "./LivePage.tsx";

function focusBody(view: EditorView): void {
  const { doc } = view.state;
  const end = frontMatterEnd(doc);
  const anchor = end > 0 ? Math.min(end + 1, doc.length) : 0;
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor), userEvent: "select" });
  view.focus();
}

/** A DOCUMENT page: its title and the live editor. */
export default function DocumentView({ page }: { page: Page }): ReactNode {
  return (
    <LivePage page={page}>
      {({ view, ...live }) => (
        <Editor
          {...live}
          pageId={page.id}
          title={<PageTitle page={page} onEnter={() => view && focusBody(view)} />}
        />
      )}
    </LivePage>
  );
}
