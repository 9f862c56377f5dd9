import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "./Button.tsx";
import { Input } from "./Field.tsx";

/** Copies text. Browsers offer `navigator.clipboard` only over HTTPS, and many teams serve plain HTTP on a LAN. */
export function copyText(text: string): void {
  const fill = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
    event.clipboardData?.setData("text/plain", text);
  };
  document.addEventListener("copy", fill, true);
  document.execCommand("copy");
  document.removeEventListener("copy", fill, true);
}

/** A link or key to hand on, with a button that copies it. */
export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<string>();
  return (
    <div className="flex gap-2">
      <Input
        ref={input}
        readOnly
        aria-label={label}
        value={value}
        className="font-mono text-xs"
        onFocus={(event) => event.target.select()}
      />
      <Button
        icon={copied === value ? Check : Copy}
        onClick={() => {
          input.current?.select();
          copyText(value);
          setCopied(value);
        }}
      >
        {copied === value ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}
