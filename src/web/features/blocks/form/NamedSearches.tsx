import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { type Fields, isFields, type Value } from "../../../../shared/blocks/types.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { Button, IconButton } from "../../../ui/Button.tsx";
import { Input } from "../../../ui/Field.tsx";
import { type Editing, SEARCH_HINT, textOf } from "./FieldsForm.tsx";
import { TextInput } from "./inputs.tsx";
import { FIRST_SEARCH } from "./starters.ts";

/** The components with each `source` of one name given another. */
function repointed(value: Value | undefined, from: string, to: string): Value | undefined {
  if (Array.isArray(value)) return value.map((item) => repointed(item, from, to) ?? item);
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [
      name,
      name === "source" && inner === from ? to : repointed(inner, from, to),
    ]),
  );
}

/** A Custom UI's `queries`. It edits the whole block, since components follow a search that is renamed. */
export function NamedSearches({ value: block, onChange }: Editing<Fields>): ReactNode {
  const queries = isFields(block.queries) ? block.queries : {};
  const names = Object.keys(queries);
  const set = (name: string, query: string | undefined): void =>
    onChange({ ...block, queries: { ...queries, [name]: query } });

  function rename(from: string, input: HTMLInputElement): void {
    const to = input.value.trim();
    if (!to || names.includes(to)) {
      input.value = from;
      return;
    }
    const renamed = Object.fromEntries(names.map((name) => [name === from ? to : name, queries[name]]));
    onChange({ ...block, queries: renamed, components: repointed(block.components, from, to) });
  }
  function add(): void {
    let name = FIRST_SEARCH;
    for (let number = 2; names.includes(name); number++) name = `${FIRST_SEARCH} ${number}`;
    set(name, "");
  }

  return (
    <fieldset className="col-span-full flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">Named searches</legend>
      {names.map((name, at) => (
        <div key={`${at}`} className="grid grid-cols-[6rem_1fr_auto] items-center gap-1.5">
          <Input
            key={name}
            aria-label={`Name of search ${at + 1}`}
            defaultValue={name}
            maxLength={60}
            onBlur={({ target }) => rename(name, target)}
            onKeyDown={({ key, currentTarget }) => key === "Enter" && rename(name, currentTarget)}
          />
          <TextInput
            aria-label={`Search “${name}”`}
            placeholder={SEARCH_HINT}
            maxLength={LIMITS.search.queryChars}
            value={textOf(queries[name])}
            onChange={(query) => set(name, query)}
          />
          <IconButton icon={X} label={`Remove search “${name}”`} onClick={() => set(name, undefined)} />
        </div>
      ))}
      <Button size="sm" variant="ghost" icon={Plus} className="self-start" onClick={add}>
        Add search
      </Button>
    </fieldset>
  );
}
