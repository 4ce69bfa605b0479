import { applyEdits, findNodeAtLocation, modify, type ParseError, parseTree } from "jsonc-parser";

const LIST = ["permissions", "allow"];

/** A settings file's text with more allow rules. Its comments and its other lines stay as they are. */
export function withAllowRules(settings: string, rules: string[]): string {
  let text = settings.trim() ? settings : "{}\n";
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  for (const rule of rules) {
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    if (!tree || errors.length > 0) throw new Error("they are not valid JSON");
    const present = findNodeAtLocation(tree, LIST)?.children?.some((entry) => entry.value === rule);
    if (!present) text = applyEdits(text, modify(text, [...LIST, -1], rule, { formattingOptions }));
  }
  return text;
}
