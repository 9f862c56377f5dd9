import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { RotateCw, Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FileMetadata } from "../../../shared/file-details.ts";
import type { FileFacts, LibraryItem } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { Button } from "../../ui/Button.tsx";
import { Textarea } from "../../ui/Field.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { useDrive } from "../drives/queries.ts";
import { PageLink } from "../pages/navigation.tsx";
import { labelFiles, retryIndexing } from "./changes.ts";
import { extensionOf, folderOf, formatSize, formatTime, lookOf } from "./format.ts";
import { fileQuery } from "./queries.ts";
import { TagEditor } from "./TagEditor.tsx";
import { Versions } from "./Versions.tsx";

interface Described {
  item: LibraryItem;
  file: FileFacts;
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <h3 className="mb-1.5 font-medium text-muted text-xs">{title}</h3>
      {children}
    </div>
  );
}

function Description({ item, file }: Described): ReactNode {
  const [draft, setDraft] = useState<string>();
  return (
    <Part title="Description">
      {item.can.edit ? (
        <Textarea
          aria-label="Description"
          placeholder="Add a description"
          rows={2}
          maxLength={LIMITS.labels.descriptionChars}
          value={draft ?? file.description ?? ""}
          className="field-sizing-content block max-h-60 min-h-14 resize-none"
          onChange={({ target }) => setDraft(target.value)}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === "Escape") setDraft(undefined);
            if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.blur();
          }}
          onBlur={async () => {
            const description = draft?.trim();
            const isSame = description === undefined || description === (file.description ?? "");
            // What could not be saved stays in the field.
            if (isSame || (await labelFiles([item], { description })))
              setDraft((now) => (now === draft ? undefined : now));
          }}
        />
      ) : (
        <p className="wrap-anywhere whitespace-pre-wrap">
          {file.description ?? <span className="text-muted">None</span>}
        </p>
      )}
      {file.describedBy === "model" && draft === undefined && (
        <p className="mt-1.5 flex items-center gap-1.5 text-muted text-xs">
          <Sparkles aria-hidden className="size-3" />
          Written by a model.{item.can.edit && " Yours will replace it."}
        </p>
      )}
    </Part>
  );
}

function Indexing({ item, file }: Described): ReactNode {
  if (file.state === "waiting" && !file.error)
    return (
      <p role="status" className="flex items-center gap-2 text-muted">
        <Spinner /> Being indexed
      </p>
    );
  if (!file.error) return null;
  return (
    <div role="status" className="flex flex-col items-start gap-2 rounded-md bg-warning-soft p-3">
      <p className="wrap-anywhere">
        <strong className="block font-medium">
          {file.state === "failed" ? "This file could not be indexed" : "Indexing will be tried again"}
        </strong>
        {file.error}
      </p>
      {item.can.edit && (
        <Button size="sm" icon={RotateCw} onClick={() => retryIndexing(item.driveId, [item.id])}>
          Retry
        </Button>
      )}
    </div>
  );
}

function Location({ item }: { item: LibraryItem }): ReactNode {
  const { driveId, parentId } = item;
  const drive = useDrive(driveId);
  const look = "text-accent hover:underline";
  return parentId ? (
    <PageLink pageId={parentId} className={look}>
      {folderOf(item)}
    </PageLink>
  ) : (
    <Link to="/d/$driveId" params={{ driveId }} className={look}>
      {drive?.name ?? "The drive"}
    </Link>
  );
}

function Facts({ item, metadata = {} }: { item: LibraryItem; metadata?: FileMetadata }): ReactNode {
  const { file, createdAt, updatedAt } = item;
  const { latitude, longitude } = metadata;
  const extension = file && extensionOf(item.title);
  const { label } = lookOf(item);
  // A file that does not say when it was made is dated by its arrival.
  const isDated =
    file && [createdAt, updatedAt].every((at) => Math.abs(Date.parse(at) - Date.parse(file.date)) > 60_000);
  const facts: [string, ReactNode][] = [
    ["Kind", extension && extension !== label ? `${label} (${extension})` : label],
    ["Size", file && formatSize(file.size)],
    ["Dimensions", file?.width && `${file.width} × ${file.height}`],
    ["Pages", metadata.pages],
    ["Slides", metadata.slides],
    ["Sheets", metadata.sheets],
    ["In", <Location key="in" item={item} />],
    [metadata.camera ? "Taken" : "Dated", isDated && formatTime(file.date)],
    ["Added", formatTime(createdAt)],
    ["Added by", item.addedBy.name],
    ["Changed", formatTime(updatedAt) !== formatTime(createdAt) && formatTime(updatedAt)],
    ["Title", metadata.title],
    ["Author", metadata.author],
    ["Subject", metadata.subject],
    ["Keywords", metadata.keywords],
    ["Camera", metadata.camera],
    ["Lens", metadata.lens],
    ["Exposure", metadata.exposure],
    ["Position", latitude !== undefined && `${latitude.toFixed(5)}, ${longitude?.toFixed(5)}`],
    [
      "Search",
      file?.state === "done" && (metadata.truncated ? "The start of its text is indexed" : "Indexed"),
    ],
  ];
  return (
    <dl className="grid grid-cols-[5rem_1fr] gap-x-2 gap-y-1.5 text-xs">
      {facts.map(
        ([name, value]) =>
          !!value && (
            <div key={name} className="contents">
              <dt className="text-muted">{name}</dt>
              <dd className="wrap-anywhere">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** All that is known of an item, with a file's description and tags to edit. Give it the item's id as its key. */
export function Details({ item: listed }: { item: LibraryItem }): ReactNode {
  const { data } = useQuery({ ...fileQuery(listed), enabled: !!listed.file });
  const item = data ?? listed;
  const { file } = item;
  return (
    <div className="flex flex-col gap-5">
      {file && (
        <>
          <Indexing item={item} file={file} />
          <Description item={item} file={file} />
          <Part title="Tags">
            <TagEditor
              driveId={item.driveId}
              tags={file.tags.map((tag) => ({ tag }))}
              onChange={item.can.edit ? (edit) => labelFiles([item], edit) : undefined}
            />
          </Part>
        </>
      )}
      <Facts item={item} metadata={data?.metadata} />
      {file && file.version > 1 && (
        <Part title="Versions">
          <Versions item={item} />
        </Part>
      )}
    </div>
  );
}
