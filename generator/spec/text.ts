/** From a file as an editor saved it to plain text. Lines and columns stay where they were. */

export interface SpecSource {
  /** Names the spec in messages. Its base name names the output. */
  readonly path: string;
  readonly text: string;
  /** Other specs of the run may use its formats and blocks, but it gets no code of its own. */
  readonly definitionsOnly?: boolean;
}

/**
 * Reads UTF-8, or UTF-16 with or without a byte-order mark. Bytes of an older code page become
 * U+FFFD, which is harmless in a comment and refused in any name or value.
 */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const isLittle = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const isBig = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  return new TextDecoder(isLittle ? "utf-16le" : isBig ? "utf-16be" : "utf-8").decode(bytes);
}

const JSON_STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"?|#.*|\/\/.*|\/\*[^]*?(?:\*\/|$)/g;

export function plainText({ path, text }: SpecSource): string {
  const plain = text
    .replace(/^\ufeff+/, "")
    .replace(/\r\r\n|\r\n?/g, "\n")
    // Text pasted from a web page is often indented with no-break spaces.
    .replace(/\p{Zs}/gu, " ");
  return /\.jsonc?$/i.test(path) ? withoutJsonComments(plain) : plain;
}

function withoutJsonComments(text: string): string {
  const isComment = (token: string): boolean =>
    token.startsWith("//") || (token.startsWith("/*") && token.endsWith("*/"));
  return text.replace(JSON_STRING_OR_COMMENT, (token) =>
    isComment(token) ? token.replace(/[^\n]/g, " ") : token,
  );
}

/** Hidden files, such as an editor's locks and macOS's `._` companions, are never specs. */
export function isSpecFileName(name: string): boolean {
  return /^[^.].*\.(ya?ml|jsonc?)$/is.test(name);
}
