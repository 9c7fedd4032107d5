/** A place in a file, by its path from the repository's root. Lines and columns count from 1. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
}

export interface ProblemDetails {
  place?: Place;
  /** What the user should do next. */
  next?: string;
  /** The source line at `place`. */
  snippet?: string;
}

/** Why agentguard could not check. Shown without a stack trace, with exit code 2. */
export class Problem extends Error {
  override readonly name = 'Problem';
  readonly details: ProblemDetails;

  constructor(message: string, details: ProblemDetails = {}) {
    super(message);
    this.details = details;
  }
}

export function formatPlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}

/** Any thrown value as one line: the place, the cause and the next step. */
export function describeError(error: unknown): string {
  if (!(error instanceof Problem)) return error instanceof Error ? error.message : String(error);
  const { place, next } = error.details;
  return `${place ? `${formatPlace(place)}: ` : ''}${error.message}${next ? `. ${next}` : ''}`;
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
