import type { Bus } from "../../platform/bus.ts";

export interface PlacedFile {
  id: string;
  driveId: string;
  scopeId: string;
}

/** Tells of changes to these files, in one message for each drive. */
export async function announceFiles(bus: Bus, files: PlacedFile[]): Promise<void> {
  for (const driveId of new Set(files.map((file) => file.driveId))) {
    const inDrive = files.filter((file) => file.driveId === driveId);
    await bus.publish("files", {
      driveId,
      scopeIds: [...new Set(inDrive.map(({ scopeId }) => scopeId))],
      pageIds: [...new Set(inDrive.map(({ id }) => id))],
    });
  }
}

const GATHER_MS = 400;

/** `announceFiles` for background work: what comes in quick succession is told together. */
export class Announcer {
  readonly #bus: Bus;
  readonly #files: PlacedFile[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  add(files: PlacedFile[]): void {
    for (const { id, driveId, scopeId } of files) this.#files.push({ id, driveId, scopeId });
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return announceFiles(this.#bus, this.#files.splice(0));
  }
}
