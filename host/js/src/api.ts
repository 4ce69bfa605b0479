// What the package exports everywhere, beside `createGate`.

export { RefusalError } from "./errors.js";
export type { CheckOptions, Gate } from "./gate.js";
export type * from "./types.js";
