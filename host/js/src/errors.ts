/** What was thrown, in words for a person. */
export function causeOf(error: unknown): string {
  if (error instanceof WebAssembly.RuntimeError) {
    return `the engine trapped (${error.message}), by a fault or for lack of memory`;
  }
  if (!(error instanceof Error)) return typeof error === "string" ? error : "something other than an Error was thrown";
  return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
}

/** The engine refused an option or an argument. The gate is as it was. */
export class RefusalError extends Error {
  override name = "RefusalError";
}
