/** The look of a tab, in a list with a line under it. */
export const TAB =
  "-mb-px border-transparent border-b-2 pb-2 font-medium text-muted hover:text-ink aria-selected:border-accent aria-selected:text-ink";
