import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { ChevronDown } from "lucide-react";
import { type ChangeEvent, type ComponentProps, type ReactNode, use, useState } from "react";
import { Button } from "../../../ui/Button.tsx";
import { CommandInput } from "../../../ui/Command.tsx";
import { errorMessage } from "../../../ui/errorMessage.ts";
import { Input, Select, Textarea } from "../../../ui/Field.tsx";
import { Popover } from "../../../ui/Popover.tsx";
import { drivesQuery } from "../../drives/queries.ts";
import { PageIcon } from "../../pages/pageTypes.tsx";
import { pageQuery } from "../../pages/queries.ts";
import { PageItem } from "../../palette/PageItem.tsx";
import { useSearch } from "../../palette/useSearch.ts";
import { HomeContext } from "../home.ts";

interface Control {
  value: string;
  onChange(value: string): void;
}

type TextProps = Control &
  Pick<ComponentProps<"input">, "placeholder" | "maxLength" | "inputMode" | "aria-label"> & {
    multiline?: boolean;
    /** What of the typed text is stored. */
    tidy?: (typed: string) => string;
  };

/** A space at the end would put the YAML in quotes until the next letter, so it is shown but not stored. */
export function TextInput({
  value,
  onChange,
  multiline,
  tidy = (typed) => typed.trim(),
  ...rest
}: TextProps): ReactNode {
  const [typed, setTyped] = useState(value);
  const shared = {
    ...rest,
    value: tidy(typed) === value ? typed : value,
    onChange({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void {
      setTyped(target.value);
      onChange(tidy(target.value));
    },
  };
  return multiline ? <Textarea rows={4} {...shared} /> : <Input {...shared} />;
}

/** A value that is not among the options stays visible, as `other`, until another is chosen. */
export function Choice({
  value,
  onChange,
  options,
  other,
}: Control & { options: [string, string][]; other: string }): ReactNode {
  return (
    <Select value={value} onChange={({ target }) => onChange(target.value)}>
      {!options.some(([option]) => option === value) && <option value={value}>{other}</option>}
      {options.map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
    </Select>
  );
}

export function DriveChoice({ value, onChange }: Control): ReactNode {
  const drives = useQuery(drivesQuery).data ?? [];
  const { driveId } = use(HomeContext);
  const options = drives.map(({ id, name }): [string, string] => [id, name]);
  return (
    <Choice
      value={value || driveId}
      onChange={onChange}
      options={options}
      other="A drive that you cannot open"
    />
  );
}

function PageSearch({ noun, onChange }: Pick<Control, "onChange"> & { noun: "page" | "file" }): ReactNode {
  const [typed, setTyped] = useState("");
  const { trail } = use(HomeContext);
  const { hits, busy, error } = useSearch(typed, { limit: 20, type: noun === "file" ? "FILE" : undefined });
  const offered = hits.filter(({ id }) => !trail.includes(id));
  const notice = error ? errorMessage(error) : typed.trim() ? `No ${noun} matches` : `Type to find a ${noun}`;
  return (
    <Command label={`Find a ${noun}`} shouldFilter={false} loop>
      <CommandInput value={typed} onValueChange={setTyped} busy={busy} placeholder={`Find a ${noun}`} />
      <Command.List hidden={offered.length === 0} className="max-h-64 overflow-y-auto p-1">
        {offered.map((page) => (
          <PageItem key={page.id} page={page} onSelect={() => onChange(page.id)} />
        ))}
      </Command.List>
      {offered.length === 0 && <p className="p-4 text-center text-muted">{busy ? "Searching" : notice}</p>}
    </Command>
  );
}

export function PageChoice({ value, onChange, noun }: Control & { noun: "page" | "file" }): ReactNode {
  const [open, setOpen] = useState(false);
  const { data: page, error } = useQuery({ ...pageQuery(value), enabled: value !== "" });
  const choose = (pageId: string): void => {
    onChange(pageId);
    setOpen(false);
  };
  const trigger = (
    <Button className="col-span-full w-full">
      {page && !error && <PageIcon type={page.type} />}
      <span className="flex-1 truncate text-left">{page && !error ? page.title : `Choose a ${noun}`}</span>
      <ChevronDown aria-hidden className="text-muted" />
    </Button>
  );
  return (
    <Popover
      label={`Choose a ${noun}`}
      align="start"
      className="w-96"
      open={open}
      onOpenChange={setOpen}
      trigger={trigger}
    >
      <PageSearch noun={noun} onChange={choose} />
    </Popover>
  );
}
