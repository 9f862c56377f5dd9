import { useVirtualizer } from "@tanstack/react-virtual";
import {
  GlobalWorkerOptions,
  getDocument,
  type PDFDocumentProxy,
  version,
} from "pdfjs-dist/legacy/build/pdf.mjs";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { LoadingState } from "../../ui/states.tsx";
import { useSize } from "../../ui/useSize.ts";

/** The build copies these from the package: see vite.config.ts. */
const PARTS = `/assets/pdfjs-${version}`;
GlobalWorkerOptions.workerSrc = `${PARTS}/pdf.worker.min.mjs`;

const GAP = 16;
const WIDEST = 960;
/** Phones refuse a larger canvas. */
const MOST_PIXELS = 16_000_000;

interface Opened {
  pdf: PDFDocumentProxy;
  /** The first page's height over its width, which is assumed of the others until they are drawn. */
  shape: number;
}

function Sheet({ pdf, shape, number, width }: Opened & { number: number; width: number }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [drawn, setDrawn] = useState<{ shape: number; text: string }>();
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    async function draw(): Promise<void> {
      const page = await pdf.getPage(number);
      const natural = page.getViewport({ scale: 1 });
      const largest = Math.sqrt(MOST_PIXELS / (natural.width * natural.height));
      const viewport = page.getViewport({
        scale: Math.min(largest, (width * devicePixelRatio) / natural.width),
      });
      if (signal.aborted || !canvas.current) return;
      Object.assign(canvas.current, { width: viewport.width, height: viewport.height });
      const task = page.render({ canvas: canvas.current, viewport });
      signal.addEventListener("abort", () => task.cancel());
      const [{ items }] = await Promise.all([page.getTextContent(), task.promise]);
      const text = items.map((item) => ("str" in item ? item.str : "")).join(" ");
      setDrawn({ shape: natural.height / natural.width, text });
      page.cleanup();
    }
    draw().catch(() => setFailed(!signal.aborted));
    return () => controller.abort();
  }, [pdf, number, width]);
  return (
    <div
      className="relative mx-auto bg-white shadow-sm"
      style={{ width, height: width * (drawn?.shape ?? shape) }}
    >
      <canvas ref={canvas} className="size-full">
        {drawn?.text}
      </canvas>
      {failed && (
        <p className="absolute inset-x-0 top-0 bg-subtle p-3 text-muted">Page {number} could not be drawn.</p>
      )}
    </div>
  );
}

function Sheets({ opened, title, src }: { opened: Opened; title: string; src: string }): ReactNode {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const size = useSize(scroller);
  const width = Math.min(WIDEST, size.width - 2 * GAP);
  const { numPages } = opened.pdf;
  const virtualizer = useVirtualizer({
    count: width > 0 ? numPages : 0,
    getScrollElement: () => scroller,
    estimateSize: () => width * opened.shape,
    gap: GAP,
    paddingStart: GAP,
    paddingEnd: GAP,
  });
  const middle = virtualizer.getVirtualItemForOffset((virtualizer.scrollOffset ?? 0) + size.height / 3);
  return (
    <>
      <section
        ref={setScroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        tabIndex={0}
        aria-label={`Contents of ${title}`}
        className="absolute inset-0 overflow-y-auto -outline-offset-2 [scrollbar-gutter:stable]"
      >
        <div className="relative" style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => (
            <div
              key={index}
              ref={virtualizer.measureElement}
              data-index={index}
              className="absolute inset-x-0"
              style={{ top: start }}
            >
              <Sheet {...opened} number={index + 1} width={width} />
            </div>
          ))}
        </div>
      </section>
      <p className="absolute bottom-3 flex gap-3 self-center rounded-full border bg-raised px-3 py-1 text-muted text-xs shadow-sm">
        <span className="tabular-nums">
          Page {(middle?.index ?? 0) + 1} of {numPages}
        </span>
        <a href={src} target="_blank" rel="noreferrer" className="text-accent underline">
          Open in a new tab
        </a>
      </p>
    </>
  );
}

interface Props {
  item: LibraryItem;
  src: string;
  onFail: () => void;
}

/** Draws the pages in view, and fetches only the parts of the file that they need. */
export default function PdfPreview({ item, src, onFail }: Props): ReactNode {
  const [opened, setOpened] = useState<Opened>();
  const fail = useEffectEvent(onFail);
  useEffect(() => {
    const task = getDocument({
      url: src,
      cMapUrl: `${PARTS}/`,
      standardFontDataUrl: `${PARTS}/`,
      wasmUrl: `${PARTS}/`,
      isEvalSupported: false,
      disableAutoFetch: true,
      disableStream: true,
      rangeChunkSize: 512 * 1024,
      // The content security policy allows no WebAssembly.
      useWasm: false,
    });
    let closed = false;
    task.promise
      .then(async (pdf) => {
        const { width, height } = (await pdf.getPage(1)).getViewport({ scale: 1 });
        setOpened({ pdf, shape: height / width });
      })
      .catch(() => closed || fail());
    return () => {
      closed = true;
      void task.destroy();
    };
  }, [src]);
  return opened ? <Sheets opened={opened} title={item.title} src={src} /> : <LoadingState />;
}
