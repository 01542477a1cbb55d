export { type BrowserPage, playwrightComputer } from './computer.ts';
export { applyDiff } from './diff/apply.ts';
export { type LocalEditor, localEditor, type LocalEditorOptions } from './editor/editor.ts';
export { filesAsInput, type FilesAsInputOptions } from './editor/input.ts';
export type { CommandPolicy } from './shell/policy.ts';
export type { SandboxOptions } from './shell/sandbox.ts';
export { type LocalShell, localShell, type LocalShellOptions, type ResourceLimits } from './shell/shell.ts';
