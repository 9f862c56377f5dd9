import { useInfiniteQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { PageSummary } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { HeaderBar, HeaderTitle } from "../../layout/HeaderBar.tsx";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { toast } from "../../ui/toast.tsx";
import { useTitle } from "../../ui/useTitle.ts";
import { DriveCrumb } from "../pages/Breadcrumbs.tsx";
import { deletePage, restorePage } from "../pages/changes.ts";
import { openPage } from "../pages/navigation.tsx";
import { PageIcon } from "../pages/pageTypes.tsx";

function TrashedRow({ page }: { page: PageSummary }): ReactNode {
  const restore = async (): Promise<void> => {
    if (await restorePage(page))
      toast(`Restored “${page.title}”`, { action: { label: "Open", onClick: () => openPage(page.id) } });
  };
  return (
    <li className="flex h-11 items-center gap-2.5">
      <PageIcon type={page.type} />
      <span className="flex-1 truncate font-medium">{page.title}</span>
      {page.trashedAt && <RelativeTime at={page.trashedAt} className="text-muted text-xs max-sm:hidden" />}
      {page.can.edit && (
        <Button size="sm" icon={Undo2} onClick={restore}>
          Restore
        </Button>
      )}
      {page.can.manage && (
        <IconButton icon={Trash2} label="Delete for good" onClick={() => deletePage(page)} />
      )}
    </li>
  );
}

export function TrashView(): ReactNode {
  const { driveId } = useParams({ from: "/member/layout/d/$driveId/trash" });
  const query = useInfiniteQuery({
    queryKey: ["trash", { driveId }],
    queryFn: ({ pageParam: cursor }) => api("GET /api/drives/{driveId}/trash", { driveId, cursor }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
  useTitle("Trash");
  return (
    <>
      <HeaderBar>
        <DriveCrumb driveId={driveId} />
        <HeaderTitle>Trash</HeaderTitle>
      </HeaderBar>
      <div className="overflow-y-auto">
        <div className="page-column py-8 md:py-12">
          <h1 className="page-title">Trash</h1>
          <p className="mt-1 mb-3 border-b pb-4 text-muted">
            Pages stay here, with everything inside them, until they are restored or deleted for good.
          </p>
          <Loaded query={query}>
            {(pages) =>
              pages.length === 0 ? (
                <EmptyState icon={Trash2} title="The trash is empty" />
              ) : (
                <ul aria-label="Trashed pages">
                  {pages.map((page) => (
                    <TrashedRow key={page.id} page={page} />
                  ))}
                </ul>
              )
            }
          </Loaded>
          {query.hasNextPage && (
            <Button className="mt-3" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
              Show more
            </Button>
          )}
        </div>
      </div>
    </>
  );
}
