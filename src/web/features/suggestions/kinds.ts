import { Copy, FolderOpen, HardDrive, Images, type LucideIcon } from "lucide-react";
import type { SuggestionKind } from "../../../shared/hygiene.ts";

interface Look {
  label: string;
  icon: LucideIcon;
  /** One of the things that go. */
  noun: [one: string, many: string];
  why: string;
  /** Why to think twice before applying all, where something is lost that exists nowhere else. */
  caution?: string;
}

export const SUGGESTION_KINDS: Record<SuggestionKind, Look> = {
  duplicates: { label: "Duplicates", icon: Copy, noun: ["copy", "copies"], why: "Exactly the same" },
  similar: {
    label: "Similar files",
    icon: Images,
    noun: ["similar file", "similar files"],
    why: "Nearly the same",
    caution: "They are close to the files that stay, but not equal to them.",
  },
  large: {
    label: "Large old files",
    icon: HardDrive,
    noun: ["large file", "large files"],
    why: "Large, and over a year old",
    caution: "These may be the only copies.",
  },
  empty: {
    label: "Empty folders",
    icon: FolderOpen,
    noun: ["folder", "folders"],
    why: "Holds no files or pages",
  },
};
