import { XzReadableStream } from "xz-decompress";

/** The bytes of an xz file that is given in base64. */
export function unpackXz(base64: string): Promise<ArrayBuffer> {
  const packed = atob(base64);
  const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
  return new Response(new XzReadableStream(new Blob([bytes]).stream())).arrayBuffer();
}
