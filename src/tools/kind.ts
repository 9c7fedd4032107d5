export type CheckKind = 'format' | 'lint' | 'typecheck' | 'test' | 'build' | 'check';

export type Kind = CheckKind | 'setup' | 'unsafe' | 'ci-only' | 'unknown';
