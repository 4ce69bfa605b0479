/** Text with its invisible characters spelt out, so that it cannot pose as other text. */
export function visible(text: string): string {
  return text.replace(
    /(?![ \n\t])[\p{Cc}\p{Cf}\p{Z}]/gu,
    (found) => `\\u{${(found.codePointAt(0) ?? 0).toString(16)}}`,
  );
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Turns the engine's offsets, in UTF-8 bytes of `text`, into JavaScript's. */
export function offsetsIn(text: string): (byte: number) => number {
  const bytes = new TextEncoder().encode(text);
  const offsets = new Uint32Array(bytes.length + 1);
  bytes.forEach((byte, index) => {
    const units = byte >= 0xf0 ? 2 : byte >= 0xc0 || byte < 0x80 ? 1 : 0;
    offsets[index + 1] = (offsets[index] ?? 0) + units;
  });
  return (byte) => offsets[byte] ?? text.length;
}

/** A file's text. Unlike `File.text`, `FileReader` heeds a UTF-16 byte-order mark. */
export function readText(file: File, largestMiB: number): Promise<string> {
  return new Promise((resolve, reject) => {
    if (file.size > largestMiB * 2 ** 20) throw new Error(`it is larger than ${largestMiB} MiB`);
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replaceAll("\r\n", "\n"));
    reader.onerror = () => reject(reader.error ?? new Error("it cannot be read"));
    reader.readAsText(file);
  });
}
