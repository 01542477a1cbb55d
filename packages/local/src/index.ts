export { type BrowserPage, playwrightComputer, type PlaywrightComputerOptions } from './computer.ts';
export { applyDiff } from './diff/apply.ts';
export { type LocalEditor, localEditor, type LocalEditorOptions } from './editor/editor.ts';
export { filesAsInput, type FilesAsInputOptions } from './editor/input.ts';
export { destructiveCommands } from './policy/destructive.ts';
export type { CommandPolicy } from './policy/policy.ts';
export {
  type ProcessApproval,
  type ProcessStart,
  processTools,
  type ProcessToolsOptions,
  type ProcessWrite,
} from './shell/process-tools.ts';
export type { SandboxOptions } from './shell/sandbox.ts';
export {
  type LocalShell,
  localShell,
  type LocalShellOptions,
  type ResourceLimits,
  type ShellProgress,
} from './shell/shell.ts';
export * from './files/index.ts';
