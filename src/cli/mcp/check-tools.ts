import type { ServedTool } from './tool.ts';

export function checkTools(_cwd: string): ServedTool[] {
  return [];
}
