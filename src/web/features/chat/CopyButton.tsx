import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../../ui/Button.tsx";
import { copyText } from "../../ui/CopyField.tsx";

const COPIED_MS = 1500;

export function CopyButton({ label, text }: { label: string; text: () => string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = (): void => {
    copyText(text());
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return (
    <IconButton size="sm" icon={copied ? Check : Copy} label={copied ? "Copied" : label} onClick={copy} />
  );
}
