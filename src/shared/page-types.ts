import type { PageType } from "./pages.ts";

/** The pages that are a live document: Markdown for a DOCUMENT, YAML for a STUDY. */
export const TEXT_TYPES: readonly PageType[] = ["DOCUMENT", "STUDY"];

export const hasText = (type: PageType): boolean => TEXT_TYPES.includes(type);
