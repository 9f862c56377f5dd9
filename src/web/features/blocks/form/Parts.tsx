import { ArrowDown, ArrowUp, ChevronRight, Plus, X } from "lucide-react";
import { type ReactElement, type ReactNode, use, useState } from "react";
import { COMPONENTS, entryOf, keyword, type Shape, TAB } from "../../../../shared/blocks/grammar.ts";
import { type Component, isFields, type Value } from "../../../../shared/blocks/types.ts";
import { Button, IconButton } from "../../../ui/Button.tsx";
import { cx } from "../../../ui/cx.ts";
import { Menu } from "../../../ui/Menu.tsx";
import { type Editing, FieldsForm, Sources, textOf } from "./FieldsForm.tsx";
import { FIRST_SEARCH, starterComponent } from "./starters.ts";

const TYPES = Object.keys(COMPONENTS) as Component["type"][];

/** A list of components or of tabs: one row each, of which one at a time unfolds into its fields. */
export function Parts({
  kind,
  value,
  onChange,
}: Editing<Value> & { kind: "components" | "tabs" }): ReactNode {
  const items = Array.isArray(value) ? value : [];
  const [source = FIRST_SEARCH] = use(Sources);
  const [open, setOpen] = useState<number>();

  function add(item: Value): void {
    onChange([...items, item]);
    setOpen(items.length);
  }
  function move(from: number, to: number): void {
    onChange(items.toSpliced(from, 1).toSpliced(to, 0, ...items.slice(from, from + 1)));
    setOpen(open === from ? to : open === to ? from : open);
  }
  function remove(at: number): void {
    onChange(items.toSpliced(at, 1));
    setOpen(undefined);
  }

  const adder = (label: string, onClick?: () => void): ReactElement => (
    <Button size="sm" variant="ghost" icon={Plus} className="self-start" onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <fieldset className="col-span-full flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">{kind === "tabs" ? "Tabs" : "Components"}</legend>
      {items.map((item, at) => {
        const fields = isFields(item) ? item : {};
        const shape = kind === "tabs" ? TAB : entryOf<Shape>(COMPONENTS, keyword(fields.type));
        const name = shape?.label ?? "Unknown component";
        const isOpen = open === at && shape !== undefined;
        return (
          <div key={`${at}`} className="rounded-md border">
            <div className="flex items-center pr-1">
              <button
                type="button"
                aria-expanded={isOpen}
                className="flex h-8 min-w-0 flex-1 items-center gap-1.5 rounded-md px-1.5"
                onClick={() => setOpen(isOpen ? undefined : at)}
              >
                <ChevronRight aria-hidden className={cx("text-muted", isOpen && "rotate-90")} />
                <span className="shrink-0 font-medium">{name}</span>
                <span className="truncate text-muted">
                  {textOf(fields.label ?? fields.title ?? fields.text ?? fields.source)}
                </span>
              </button>
              <IconButton
                size="sm"
                icon={ArrowUp}
                label={`Move ${name} up`}
                disabled={at === 0}
                onClick={() => move(at, at - 1)}
              />
              <IconButton
                size="sm"
                icon={ArrowDown}
                label={`Move ${name} down`}
                disabled={at === items.length - 1}
                onClick={() => move(at, at + 1)}
              />
              <IconButton size="sm" icon={X} label={`Remove ${name}`} onClick={() => remove(at)} />
            </div>
            {isOpen && (
              <div className="border-t p-2">
                <FieldsForm
                  shape={shape}
                  fixed={kind === "tabs" ? [] : ["type"]}
                  value={fields}
                  onChange={(changed) => onChange(items.with(at, changed))}
                />
              </div>
            )}
          </div>
        );
      })}
      {kind === "tabs" ? (
        adder("Add tab", () =>
          add({ label: `Tab ${items.length + 1}`, components: [starterComponent("gallery", source)] }),
        )
      ) : (
        <Menu
          items={TYPES.map((type) => ({
            label: COMPONENTS[type].label,
            onSelect: () => add(starterComponent(type, source)),
          }))}
        >
          {adder("Add component")}
        </Menu>
      )}
    </fieldset>
  );
}
