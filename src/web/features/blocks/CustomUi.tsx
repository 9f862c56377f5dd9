import { Tabs } from "radix-ui";
import { createContext, type ReactNode, use, useState } from "react";
import { componentsOf, filesAsk, type Search, totalsAsk } from "../../../shared/blocks/asks.ts";
import type { BlockOf, Component, ComponentOf } from "../../../shared/blocks/types.ts";
import { Field, Input, Select } from "../../ui/Field.tsx";
import { Markdown } from "../chat/Markdown.tsx";
import { formatSize } from "../library/format.ts";
import { useTotals } from "./answers.ts";
import { Chart } from "./charts/Chart.tsx";
import { Files } from "./Files.tsx";
import { useBucket } from "./home.ts";
import { Answered, Frame } from "./parts.tsx";

interface Wiring {
  search(source: string): Search;
  /** What the reader has put in a search box or a select. It is theirs alone, and is not saved. */
  input(component: ComponentOf<"search" | "select">): { value: string; set(value: string): void };
}

const WiringContext = createContext<Wiring | undefined>(undefined);

function Stat({ component, search }: { component: ComponentOf<"stat">; search: Search }): ReactNode {
  const { label, measure } = component;
  return (
    <div className="rounded-md border px-3 py-2.5">
      <p className="truncate text-muted text-xs">{label ?? (measure === "size" ? "Total size" : "Files")}</p>
      <Answered answer={useTotals(totalsAsk(search))} subject="drive" waiting="h-8 w-16">
        {({ count, size }) => (
          <p className="font-semibold text-2xl tabular-nums tracking-tight">
            {measure === "size" ? formatSize(size) : count.toLocaleString()}
          </p>
        )}
      </Answered>
    </div>
  );
}

function TabSet({ component: { tabs } }: { component: ComponentOf<"tabs"> }): ReactNode {
  const [chosen, setChosen] = useState("0");
  return (
    <Tabs.Root value={Number(chosen) < tabs.length ? chosen : "0"} onValueChange={setChosen}>
      <Tabs.List className="mb-3 flex flex-wrap gap-x-4 border-b">
        {tabs.map(({ label }, at) => (
          <Tabs.Trigger
            key={`${at}`}
            value={`${at}`}
            className="-mb-px h-8 max-w-full truncate border-transparent border-b-2 font-medium text-muted hover:text-ink aria-selected:border-accent aria-selected:text-ink"
          >
            {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {tabs.map(({ components }, at) => (
        <Tabs.Content key={`${at}`} value={`${at}`} className="rounded-md">
          <Stack components={components} />
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}

function Part({ component }: { component: Component }): ReactNode {
  const wiring = use(WiringContext);
  if (!wiring) return null;
  switch (component.type) {
    case "layout":
      return <Stack components={component.components} isRow={component.direction === "row"} />;
    case "tabs":
      return <TabSet component={component} />;
    case "heading":
      return <h2 className="wrap-anywhere font-semibold text-base">{component.text}</h2>;
    case "text":
      return <Markdown text={component.text} />;
    case "stat":
      return <Stat component={component} search={wiring.search(component.source)} />;
    case "table":
    case "gallery": {
      const ask = filesAsk(wiring.search(component.source), component);
      return <Files ask={ask} view={component.type === "table" ? "table" : "grid"} />;
    }
    case "chart":
      return (
        <>
          {component.title && <p className="mb-2 truncate font-medium">{component.title}</p>}
          <Chart ask={totalsAsk(wiring.search(component.source), component)} plot={component} />
        </>
      );
    case "search": {
      const { value, set } = wiring.input(component);
      return (
        <Field label={component.label ?? "Search"}>
          <Input
            type="search"
            placeholder="Type to narrow the results"
            value={value}
            maxLength={200}
            onChange={({ target }) => set(target.value)}
          />
        </Field>
      );
    }
    case "select": {
      const { value, set } = wiring.input(component);
      return (
        <Field label={component.label ?? "Filter"}>
          <Select value={value} onChange={({ target }) => set(target.value)}>
            <option value="">All</option>
            {[...new Set(component.options)].map((option) => (
              <option key={option}>{option}</option>
            ))}
          </Select>
        </Field>
      );
    }
  }
}

function Stack({ components, isRow }: { components: Component[]; isRow?: boolean }): ReactNode {
  return (
    <div className={isRow ? "flex flex-wrap gap-3" : "flex flex-col gap-3"}>
      {components.map((component, at) => (
        <div
          key={`${at}`}
          className={
            !isRow
              ? "min-w-0"
              : component.type === "stat"
                ? "min-w-0 flex-[1_1_7rem]"
                : "min-w-0 flex-[1_1_15rem]"
          }
        >
          <Part component={component} />
        </div>
      ))}
    </div>
  );
}

/** A tree of the allowed components, whose search boxes and selects add their words to its named searches. */
export function CustomUi({ block }: { block: BlockOf<"ui"> }): ReactNode {
  const bucketId = useBucket(block);
  const [entered, setEntered] = useState<Record<string, string>>({});
  const inputs = componentsOf(block).flatMap(({ component }) =>
    component.type === "search" || component.type === "select" ? component : [],
  );
  const input: Wiring["input"] = (component) => {
    const alike = inputs.filter(({ type, source }) => type === component.type && source === component.source);
    const key = `${component.type} ${alike.indexOf(component)} ${component.source}`;
    const value = entered[key] ?? "";
    return {
      value: component.type === "search" || component.options.includes(value) ? value : "",
      set: (next) => setEntered({ ...entered, [key]: next }),
    };
  };
  const search: Wiring["search"] = (name) => {
    const words = inputs
      .filter(({ source }) => source === name)
      .map((component) => input(component).value.trim());
    return { bucketId, query: [block.queries[name], ...words].filter(Boolean).join(" ") };
  };
  return (
    <Frame title={block.title}>
      <WiringContext value={{ search, input }}>
        <Stack components={block.components} />
      </WiringContext>
    </Frame>
  );
}
