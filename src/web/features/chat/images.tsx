import { ImagePlus, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { Attachment } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { createStore } from "../../ui/store.ts";
import { toast, toastError } from "../../ui/toast.tsx";
import { draftOf } from "./draft.ts";
import type { ConversationSource } from "./source.ts";

const TILE = "size-14 rounded-md border bg-subtle";

/** For each image that is on its way, the key of its conversation. */
const uploading = createStore<string[]>([]);
export const useUploading = (key: string): number => uploading.use().filter((one) => one === key).length;

/** Adds images to a conversation's draft, in the order given. */
export async function attachImages(
  { key, attach }: ConversationSource,
  files: Iterable<File>,
): Promise<void> {
  if (!attach) return;
  const draft = draftOf(key);
  const { imagesPerMessage } = LIMITS.panel;
  const held = (draft.get().images?.length ?? 0) + uploading.get().filter((one) => one === key).length;
  const given = [...files];
  const taken = given.slice(0, Math.max(0, imagesPerMessage - held));
  if (taken.length < given.length)
    toast(`A message holds at most ${imagesPerMessage} images.`, { tone: "error" });
  uploading.set([...uploading.get(), ...taken.map(() => key)]);
  for (const file of taken) {
    await attach(file).then(
      (image) => draft.set({ ...draft.get(), images: [...(draft.get().images ?? []), image] }),
      toastError,
    );
    uploading.set(uploading.get().toSpliced(uploading.get().indexOf(key), 1));
  }
}

export function AttachButton({ source }: { source: ConversationSource }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} label="Attach an image" onClick={() => input.current?.click()} />
      <input
        ref={input}
        hidden
        multiple
        type="file"
        accept="image/*,.heic"
        onChange={({ target }) => {
          void attachImages(source, target.files ?? []);
          target.value = "";
        }}
      />
    </>
  );
}

interface Props {
  images: Attachment[];
  /** How many more are on their way. */
  coming?: number;
  onRemove?: (image: Attachment) => void;
  className?: string;
}

export function Images({ images, coming = 0, onRemove, className = "" }: Props): ReactNode {
  if (images.length + coming === 0) return null;
  return (
    <ul aria-label="Images" className={`flex flex-wrap gap-2 ${className}`}>
      {images.map((image) => (
        <li key={image.id} className="relative">
          <a
            href={image.url}
            target="_blank"
            rel="noreferrer"
            title={image.name}
            className="block rounded-md"
          >
            <img src={image.url} alt={image.name} loading="lazy" className={`${TILE} object-cover`} />
          </a>
          {onRemove && (
            <IconButton
              icon={X}
              size="sm"
              variant="secondary"
              label={`Remove ${image.name}`}
              className="absolute -top-2 -right-2 scale-85 rounded-full!"
              onClick={() => onRemove(image)}
            />
          )}
        </li>
      ))}
      {coming > 0 && (
        <li aria-label="Uploading" className={`${TILE} flex items-center justify-center text-muted`}>
          <Spinner />
        </li>
      )}
    </ul>
  );
}
