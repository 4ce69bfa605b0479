/** Far more calls than an agent has under way at once. */
const KEPT = 1000;

/** Notes on the latest calls. No harness says when a refused call is over, so old notes are dropped. */
export class RecentCalls<Note> extends Map<unknown, Note> {
  override set(call: unknown, note: Note): this {
    if (this.size >= KEPT) this.delete(this.keys().next().value);
    return super.set(call, note);
  }
}
