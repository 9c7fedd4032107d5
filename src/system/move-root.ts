/** `text` with every mention of the folder `from` turned into `to`. `/work/app-tools` is not in `/work/app`. */
export function moveRoot(text: string, from: string, to: string): string {
  return text.split(from).reduce((moved, rest) => moved + (/^[\w.-]/.test(rest) ? from : to) + rest);
}
