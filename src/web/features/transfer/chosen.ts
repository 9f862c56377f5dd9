import { checkImportSize, isHidden, isLitter } from "../../../shared/transfer.ts";

/** A file or, with no `input`, a folder, by its path among what was chosen. */
export type Chosen = { name: string; input: Blob } | { name: string; input?: never };

/** What a file picker gave. Of a hidden file or folder only the name is sent, for the server to report. */
export function fromPicker(files: File[]): Chosen[] {
  const chosen = new Map<string, Chosen>();
  for (const file of files) {
    const names = (file.webkitRelativePath || file.name).split("/");
    if (names.some(isLitter)) continue;
    const at = names.findIndex((name, index) => isHidden(name, index < names.length - 1));
    const name = names.slice(0, at < 0 ? undefined : at + 1).join("/");
    const isFile = at < 0 || at === names.length - 1;
    chosen.set(name, isFile ? { name, input: at < 0 ? file : new Blob() } : { name: `${name}/` });
  }
  return [...chosen.values()];
}

/** Call it during the drop event: the browser empties the list afterwards. */
export async function fromDrop({ items }: DataTransfer): Promise<Chosen[]> {
  const chosen: Chosen[] = [];
  async function walk(entry: FileSystemEntry, prefix: string): Promise<void> {
    if (isLitter(entry.name)) return;
    checkImportSize(chosen.length, 0);
    const name = prefix + entry.name;
    const hidden = isHidden(entry.name, entry.isDirectory);
    if (entry.isFile) {
      const input = hidden
        ? new Blob()
        : await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      chosen.push({ name, input });
      return;
    }
    chosen.push({ name: `${name}/` });
    if (hidden) return;
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    // Each call gives some more of the folder, and none at its end.
    const more = (): Promise<FileSystemEntry[]> =>
      new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let batch = await more(); batch.length > 0; batch = await more())
      await Promise.all(batch.map((inner) => walk(inner, `${name}/`)));
  }
  await Promise.all(
    [...items].flatMap((item) => item.webkitGetAsEntry() ?? []).map((entry) => walk(entry, "")),
  );
  return chosen;
}
