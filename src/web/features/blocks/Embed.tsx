import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { ChevronRight, Circle, CircleCheck, Repeat, Trash2 } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import type { BlockOf } from "../../../shared/blocks/types.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Page } from "../../../shared/pages.ts";
import { IconButton } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { PageLink } from "../pages/navigation.tsx";
import { PageIcon } from "../pages/pageTypes.tsx";
import { pageQuery } from "../pages/queries.ts";
import { STATUS_LABELS, useTasks } from "../tasks/queries.ts";
import { InView } from "./answers.ts";
import { EmbeddedDocument } from "./EmbeddedDocument.tsx";
import { Files } from "./Files.tsx";
import { HomeContext } from "./home.ts";
import { Playing } from "./Playing.tsx";
import { Answered, Frame, Problem, Quiet } from "./parts.tsx";

const usePage = (pageId: string): UseQueryResult<Page> =>
  useQuery({ ...pageQuery(pageId), enabled: use(InView) });

const Trashed = ({ page }: { page: Page }): ReactNode => (
  <Quiet icon={Trash2}>“{page.title}” is in the trash</Quiet>
);

export function Media({ block: { fileId, caption } }: { block: BlockOf<"media"> }): ReactNode {
  return (
    <Answered answer={usePage(fileId)} subject="file" waiting="h-64">
      {(page) =>
        page.trashedAt ? (
          <Trashed page={page} />
        ) : page.type !== "FILE" ? (
          <Problem title="This block needs a change" message={`“${page.title}” is a page, not a file.`} />
        ) : (
          <figure>
            <Playing page={page} caption={caption} />
            {caption && (
              <figcaption className="wrap-anywhere mt-1.5 text-center text-muted">{caption}</figcaption>
            )}
          </figure>
        )
      }
    </Answered>
  );
}

function Tasks({ page }: { page: Page }): ReactNode {
  return (
    <Answered answer={useTasks(page)} subject="page" waiting="h-24">
      {({ items }) => (
        <ul className="flex flex-col gap-1.5">
          {items.slice(0, LIMITS.blocks.files.most).map(({ id, title, status }) => {
            const Icon = status === "done" ? CircleCheck : Circle;
            return (
              <li
                key={id}
                className={cx("flex items-center gap-2", status === "done" && "text-muted line-through")}
              >
                <Icon
                  role="img"
                  aria-label={STATUS_LABELS[status]}
                  className={status === "todo" ? "text-muted" : "text-accent"}
                />
                <span className="truncate">{title}</span>
              </li>
            );
          })}
          {items.length === 0 && <li className="text-muted">No tasks yet</li>}
          {items.length > LIMITS.blocks.files.most && (
            <li className="text-muted">Open the list to see the rest.</li>
          )}
        </ul>
      )}
    </Answered>
  );
}

function Body({ page }: { page: Page }): ReactNode {
  if (page.type === "DOCUMENT") return <EmbeddedDocument pageId={page.id} />;
  if (page.type === "TASK_LIST") return <Tasks page={page} />;
  if (page.type === "FILE") return <Playing page={page} />;
  if (page.type !== "FOLDER") return <p className="text-muted">Open this page to see it.</p>;
  const ask = { bucketId: page.driveId, parentId: page.id, query: "", sort: undefined };
  return <Files view="grid" ask={{ ...ask, limit: LIMITS.blocks.files.usual }} />;
}

/** An embed inside an embed opens only when the reader asks, so no set of pages can multiply the work. */
export function Embed({ pageId }: { pageId: string }): ReactNode {
  const { trail } = use(HomeContext);
  const [open, setOpen] = useState(trail.length === 1);
  const answer = usePage(pageId);
  if (trail.at(-1) === pageId)
    return <Problem title="This block needs a change" message="A page cannot embed itself." />;
  return (
    <Answered answer={answer} subject="page" waiting={open ? "h-40" : "h-12"}>
      {(page) => {
        if (page.trashedAt) return <Trashed page={page} />;
        if (trail.includes(pageId))
          return <Quiet icon={Repeat}>“{page.title}” is already shown around this block</Quiet>;
        const title = (
          <span className="flex items-center gap-2">
            <PageIcon type={page.type} />
            <PageLink pageId={pageId} className="truncate -outline-offset-2 hover:underline">
              {page.title}
            </PageLink>
          </span>
        );
        const toggle = (
          <IconButton
            size="sm"
            icon={ChevronRight}
            label={`Contents of ${page.title}`}
            aria-expanded={open}
            className="aria-expanded:rotate-90 aria-expanded:bg-transparent!"
            onClick={() => setOpen(!open)}
          />
        );
        return (
          <Frame title={title} aside={toggle}>
            {open && <Body page={page} />}
          </Frame>
        );
      }}
    </Answered>
  );
}
