export { codeTool, type CodeToolOptions } from './tool.ts';
