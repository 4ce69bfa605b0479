// JSON as settings files have it. CodeMirror's own grammar knows no comments, and shows the rules in one as live.

import { StreamLanguage } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";

export const jsonWithComments = StreamLanguage.define({
  ...simpleMode({
    start: [
      { regex: /"(?:[^"\\]|\\.)*"(?=\s*:)/, token: "propertyName" },
      { regex: /"(?:[^"\\]|\\.)*"?/, token: "string" },
      { regex: /\/\/.*/, token: "comment" },
      { regex: /\/\*/, token: "comment", next: "comment" },
      { regex: /[[{]/, token: "punctuation", indent: true },
      { regex: /[\]}]/, token: "punctuation", dedent: true },
      { regex: /[,:]/, token: "punctuation" },
    ],
    comment: [
      { regex: /.*?\*\//, token: "comment", next: "start" },
      { regex: /.+/, token: "comment" },
    ],
  }),
  languageData: { indentOnInput: /^\s*[\]}]$/ },
});
