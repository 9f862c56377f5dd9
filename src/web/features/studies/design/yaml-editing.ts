import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { yUndoManagerKeymap } from "y-codemirror.next";
import { studyText } from "../../../../shared/studies/compile.ts";
import { codeColors } from "../../../editor/code-colors.ts";
import { schemaHelp } from "./schema-help.ts";

export const yamlEditing: Extension = [
  yaml(),
  syntaxHighlighting(codeColors),
  indentUnit.of("  "),
  lineNumbers(),
  bracketMatching(),
  schemaHelp,
  EditorView.clipboardInputFilter.of(studyText),
  EditorView.contentAttributes.of({
    tabindex: "0",
    "aria-label": "Study YAML",
    "aria-description": "Tab indents. Press Escape and then Tab to leave the editor.",
  }),
  keymap.of([
    { key: "Tab", run: acceptCompletion },
    indentWithTab,
    ...yUndoManagerKeymap.map((binding) => ({
      ...binding,
      run: (view: EditorView) => !view.state.readOnly && (binding.run?.(view) ?? false),
    })),
    ...lintKeymap,
    ...searchKeymap,
    ...defaultKeymap,
  ]),
];
