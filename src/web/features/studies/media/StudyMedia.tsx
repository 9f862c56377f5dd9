import { useQuery } from "@tanstack/react-query";
import { Braces, Ellipsis, Globe, Images, Link2, Lock, RefreshCw, Trash2, Upload } from "lucide-react";
import type { ReactNode } from "react";
import type { Media } from "../../../../shared/media.ts";
import type { Page } from "../../../../shared/pages.ts";
import { api } from "../../../api.ts";
import { Button, IconButton } from "../../../ui/Button.tsx";
import { copyText } from "../../../ui/CopyField.tsx";
import { confirm } from "../../../ui/confirm.tsx";
import { Loaded } from "../../../ui/Loaded.tsx";
import { Menu } from "../../../ui/Menu.tsx";
import { Section } from "../../../ui/Section.tsx";
import { EmptyState } from "../../../ui/states.tsx";
import { toast, toastError } from "../../../ui/toast.tsx";
import { formatSize, KINDS } from "../../library/format.ts";
import { refresh } from "../../pages/refresh.ts";
import { enqueue } from "../../uploads/queue.ts";
import type { TabProps } from "../tabs.ts";

const PLAYED = ["image", "video", "audio"] as const;

async function mediaUnder({ driveId, id: parentId }: Page): Promise<Media[]> {
  const items: Media[] = [];
  let cursor: string | undefined;
  do {
    const page = await api("GET /api/drives/{driveId}/media", { driveId, parentId, cursor });
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

const settle = (driveId: string, sending: Promise<unknown>): void =>
  void sending.then(() => refresh(driveId), toastError);

const setPublic = (driveId: string, pageId: string, isPublic: boolean): void =>
  settle(driveId, api("PUT /api/pages/{pageId}/media", { pageId, public: isPublic }));

function chooseMedia({ driveId, id: parentId }: Page): void {
  const accept = "image/*,video/*,audio/*,.vtt";
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, accept });
  input.onchange = () => {
    const files = [...(input.files ?? [])].map((file) => ({ path: file.name, file }));
    enqueue({ driveId, parentId }, files, (pageId) => pageId && setPublic(driveId, pageId, true));
  };
  input.click();
}

function copy(text: string, what: string): void {
  copyText(text);
  toast(`${what} copied`);
}

function Row({ driveId, media }: { driveId: string; media: Media }): ReactNode {
  const { pageId, name, url, size, contentType, outdated } = media;
  const type = PLAYED.find((kind) => contentType.startsWith(`${kind}/`));
  const { icon: Icon } = KINDS[type ?? "other"];
  // A path keeps working when the server's address changes.
  const path = url && new URL(url).pathname;
  const yaml = `- { type: media, props: { type: ${type}, src: "${path}", alt: ${JSON.stringify(name.replace(/\.\w+$/, ""))} } }`;
  const share = (): void => setPublic(driveId, pageId, true);

  async function trash(): Promise<void> {
    const description = "Its address stops working, in every study that uses it.";
    if (
      await confirm({
        title: `Move ${name} to the trash?`,
        description,
        action: "Move to trash",
        danger: true,
      })
    )
      settle(driveId, api("DELETE /api/pages/{pageId}", { pageId }));
  }
  const actions = [
    ...(url && outdated ? [{ label: "Use the newest version", icon: RefreshCw, onSelect: share }] : []),
    ...(url
      ? [{ label: "Make private", icon: Lock, onSelect: () => setPublic(driveId, pageId, false) }]
      : []),
    { label: "Move to trash", icon: Trash2, onSelect: trash },
  ];
  return (
    <li aria-label={name} className="flex flex-wrap items-center gap-x-3 gap-y-2 px-3 py-2">
      <span className="flex size-10 shrink-0 items-center justify-center overflow-hidden rounded bg-subtle text-muted">
        {type === "image" && path ? (
          <img
            alt=""
            loading="lazy"
            src={`${path}?${Date.parse(media.updatedAt)}`}
            className="size-full object-cover"
          />
        ) : (
          <Icon aria-hidden />
        )}
      </span>
      <div className="min-w-40 flex-1">
        <p className="wrap-anywhere font-medium">{name}</p>
        <p className="text-muted text-xs">
          {formatSize(size)} · {url ? "Public" : "Private, so participants cannot load it"}
          {url && outdated && <span className="text-warning"> · Participants get an earlier version</span>}
        </p>
      </div>
      <div className="flex items-center gap-2">
        {url ? (
          <Button size="sm" icon={Link2} onClick={() => copy(url, "Address")}>
            Copy address
          </Button>
        ) : (
          <Button size="sm" icon={Globe} onClick={share}>
            Make public
          </Button>
        )}
        {url && type && (
          <Button size="sm" icon={Braces} onClick={() => copy(yaml, "YAML")}>
            Copy YAML
          </Button>
        )}
        <Menu align="end" items={actions}>
          <IconButton icon={Ellipsis} label={`More for ${name}`} />
        </Menu>
      </div>
    </li>
  );
}

/** Files under the study's page that participants can load. */
export default function StudyMedia({ page }: TabProps): ReactNode {
  const { driveId, id: parentId } = page;
  const query = useQuery({ queryKey: ["media", { driveId, parentId }], queryFn: () => mediaUnder(page) });
  return (
    <div className="mx-auto w-full max-w-2xl px-4 pt-6 md:px-6">
      <Section
        title="Media"
        description="Each upload gets an address that anyone who has it can load, without signing in. A file with the same name replaces the earlier one."
        action={
          <Button variant="primary" icon={Upload} onClick={() => chooseMedia(page)}>
            Upload media
          </Button>
        }
      >
        <Loaded query={query}>
          {(items) =>
            items.length === 0 ? (
              <EmptyState
                icon={Images}
                title="No media yet"
                description="Upload an image, a video or a recording, then paste its YAML among a page's components."
              />
            ) : (
              <ul className="divide-y rounded-lg border">
                {items.map((media) => (
                  <Row key={media.pageId} driveId={driveId} media={media} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Section>
    </div>
  );
}
