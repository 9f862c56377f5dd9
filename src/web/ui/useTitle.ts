import { useEffect } from "react";

/** Names the browser's tab. */
export function useTitle(title: string | undefined): void {
  useEffect(() => {
    if (title) document.title = `${title} · Coterie`;
  }, [title]);
}
