/** The longest start of `text` that fits in `limit` bytes of UTF-8 and ends on a whole character. */
export function cutToBytes(text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(Math.max(limit, 0))).read);
}
