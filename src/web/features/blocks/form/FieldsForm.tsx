import { createContext, type ReactNode, use } from "react";
import {
  entryOf,
  keyword,
  type Shape,
  type Field as Spec,
  usualGroup,
} from "../../../../shared/blocks/grammar.ts";
import type { Fields, Value } from "../../../../shared/blocks/types.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { Button } from "../../../ui/Button.tsx";
import { Field } from "../../../ui/Field.tsx";
import { Choice, DriveChoice, PageChoice, TextInput } from "./inputs.tsx";
import { NamedSearches } from "./NamedSearches.tsx";
import { Parts } from "./Parts.tsx";

/** The names of the searches of the Custom UI being edited. */
export const Sources = createContext<string[]>([]);

export interface Editing<T> {
  value: T;
  onChange(value: T): void;
}

export const SEARCH_HINT = "All files";

export const textOf = (value: Value | undefined): string => (typeof value === "string" ? value : "");
const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

function Control({
  spec,
  value,
  onChange,
  usual,
}: Editing<Value> & { spec: Spec; usual: string }): ReactNode {
  const sources = use(Sources);
  const text = { value: textOf(value), onChange };
  switch (spec.kind) {
    case "search":
      return <TextInput {...text} placeholder={SEARCH_HINT} maxLength={LIMITS.search.queryChars} />;
    case "markdown":
      return <TextInput {...text} multiline />;
    case "count":
      return <TextInput {...text} inputMode="numeric" placeholder={`${spec.fallback}`} />;
    case "bucket":
      return <DriveChoice {...text} />;
    case "source":
      return <Choice {...text} options={sources.map((name) => [name, name])} other="Choose one" />;
    case "choice": {
      const word = keyword(value) || (spec.fallback ?? usual);
      const automatic: [string, string][] = spec.fallback || usual ? [] : [["", "Automatic"]];
      const options = [...automatic, ...Object.entries(spec.options)];
      return (
        <Choice
          value={entryOf(spec.synonyms ?? {}, word) ?? word}
          onChange={onChange}
          options={options}
          other="Choose one"
        />
      );
    }
    case "options":
      return (
        <TextInput
          multiline
          value={Array.isArray(value) ? value.map(textOf).join("\n") : ""}
          tidy={(typed) => linesOf(typed).join("\n")}
          onChange={(lines) => onChange(linesOf(lines))}
        />
      );
    default:
      return <TextInput {...text} maxLength={LIMITS.blocks.lineChars} />;
  }
}

const HINTS: Partial<Record<Spec["kind"], string>> = {
  search: "In plain words, such as “beach photos” or “last year's PDFs over 10 MB”.",
  options: "One a line. The reader's choice is added to the search.",
};
const NARROW: Spec["kind"][] = ["choice", "count", "bucket", "source"];

interface Props extends Editing<Fields> {
  shape: Shape;
  /** Fields that are not the shape's, but belong there. */
  fixed: string[];
}

/** A control for each field of a block, a component or a tab. It takes any fields, so that it can mend bad ones. */
export function FieldsForm({ shape, fixed, value, onChange }: Props): ReactNode {
  const strays = Object.keys(value).filter((name) => !fixed.includes(name) && !entryOf(shape.fields, name));
  const set = (name: string, inner: Value): void =>
    onChange({ ...value, [name]: inner === "" ? undefined : inner });
  return (
    <div className="grid grid-cols-2 gap-3">
      {Object.entries(shape.fields).map(([name, spec]) => {
        const editing = { value: value[name] ?? "", onChange: (inner: Value) => set(name, inner) };
        const { kind, label } = spec;
        if (kind === "queries") return <NamedSearches key={name} value={value} onChange={onChange} />;
        if (kind === "components" || kind === "tabs") return <Parts key={name} kind={kind} {...editing} />;
        if (kind === "page" || kind === "file")
          return <PageChoice key={name} noun={kind} {...editing} value={textOf(editing.value)} />;
        return (
          <Field
            key={name}
            label={label}
            hint={HINTS[kind]}
            className={NARROW.includes(kind) ? "" : "col-span-full"}
          >
            <Control spec={spec} usual={name === "by" ? usualGroup(value.chart) : ""} {...editing} />
          </Field>
        );
      })}
      {strays.map((name) => (
        <Button key={name} size="sm" className="col-span-full" onClick={() => set(name, "")}>
          <span className="truncate">Remove the unknown field “{name}”</span>
        </Button>
      ))}
    </div>
  );
}
