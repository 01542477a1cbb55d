import { basename } from 'node:path';
import { functionTool, type Plugin, ToolError } from 'turnloop/core';
import { checkOptions, is } from 'turnloop/internal';
import { quote } from '../diff/parse.ts';
import { FILE_LIMITS } from '../files/limits.ts';
import { findFiles } from '../files/list.ts';
import { RANGE_PARAMETERS, readBelow } from '../files/read.ts';
import { labelOf } from '../files/ripgrep.ts';
import { parameters } from '../parameters.ts';
import { folderOption } from '../paths.ts';
import { discoverSkills, type Skill } from './discover.ts';
import { SKILL_LIMITS } from './limits.ts';
import { headingOf, LoadedSkills } from './loaded.ts';

export interface SkillsOptions {
  /** Folders that hold skills, or that are skills. Of two skills with one name, the earlier folder's is used. */
  folders: readonly string[];
  /** Hears of each skill that is skipped, with its file and the reason. By default it is a process warning. */
  onWarning?: (message: string) => void;
}

const RULES = { folders: is.strings, onWarning: is.function };
const NAME = { type: 'string', description: 'The name of the skill.' };

const emitWarning = (message: string): void => process.emitWarning(message, 'SkillWarning');

function catalogText(all: Map<string, Skill>): string {
  if (all.size === 0) return '';
  const rows = Array.from(all.values(), ({ name, description }) => `- ${name}: ${description}`);
  const rule = 'When a task fits one of these skills, call load_skill with its name before you start, and follow it.';
  return [rule, ...rows].join('\n');
}

async function skillText({ name, instructions, folder, file }: Skill, signal: AbortSignal): Promise<string> {
  const paths = (await findFiles(folder, '.', signal)).paths.filter((path) => path !== basename(file));
  const parts = [headingOf(name), instructions];
  if (paths.length > 0) {
    const rows = paths.slice(0, SKILL_LIMITS.listedFiles).map((path) => `- ${labelOf(path)}`);
    if (rows.length < paths.length) rows.push(`- and ${paths.length - rows.length} more`);
    parts.push([`This skill's files are in ${labelOf(folder)}. Read them with read_skill_file:`, ...rows].join('\n'));
  }
  return parts.join('\n\n');
}

/**
 * A plugin for Agent Skills: folders with a `SKILL.md`. The model sees each skill's name and description, gets its
 * instructions from `load_skill`, and can then read its files. The folders are read once, starting now.
 *
 * @example
 * const agent = Agent.builder('coder').model('gpt-5.5').use(skills({ folders: ['.agents/skills'] })).build();
 */
export function skills(options: SkillsOptions): Plugin {
  const { folders, onWarning = emitWarning } = checkOptions('skills', options, RULES, ['folders']);
  const roots = folders.map((folder) => folderOption('skills', 'folders', folder));
  const discovery = discoverSkills(roots, onWarning);
  // A failure is reported by the runs that wait for it.
  discovery.catch(() => {});
  const loaded = new LoadedSkills();

  async function find(name: string): Promise<Skill> {
    const all = await discovery;
    const skill = all.get(name.normalize());
    if (skill) return skill;
    throw new ToolError(`There is no skill ${quote(name)}. The skills are: ${[...all.keys()].join(', ')}.`);
  }

  const shared = {
    sideEffects: 'none',
    timeoutMs: FILE_LIMITS.timeoutMs,
    isEnabled: async () => (await discovery).size > 0,
  } as const;
  const load = functionTool({
    ...shared,
    name: 'load_skill',
    description: "Gives a skill's instructions, and the names of its files.",
    parameters: { type: 'object', properties: { name: NAME }, required: ['name'] },
    keepResult: true,
    offload: false,
    async execute({ name }, { runId, signal }) {
      const skill = await find(name as string);
      loaded.add(runId, skill.name);
      return skillText(skill, signal);
    },
  });
  const read = functionTool({
    ...shared,
    name: 'read_skill_file',
    description: 'Reads a file of a skill that you have loaded. Each line of text comes after its number and a tab.',
    parameters: parameters(
      { name: NAME, path: { type: 'string', description: "Relative to the skill's folder." } },
      RANGE_PARAMETERS,
    ),
    async execute({ name, path, ...range }, { runId, signal }) {
      const skill = await find(name as string);
      if (!loaded.has(runId, skill.name)) throw new ToolError(`Call load_skill for ${quote(skill.name)} first.`);
      return readBelow(skill.folder, path as string, range, signal, "the skill's folder");
    },
  });

  return {
    name: 'skills',
    instructions: async () => catalogText(await discovery),
    tools: [load, read],
    middleware: {
      model({ request, ctx }, next) {
        loaded.addFromHistory(ctx.runId, request.input);
        return next();
      },
    },
  };
}
