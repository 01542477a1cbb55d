export { skills, type SkillsOptions } from '../skills/plugin.ts';
export { fileTools, type FileToolsOptions } from './tools.ts';
