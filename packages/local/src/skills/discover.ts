import { readdir, readFile, realpath } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ToolError, TurnloopError } from 'turnloop/core';
import { problemOf, statFile } from '../editor/files.ts';
import { codeOf } from '../paths.ts';
import { SKILL_LIMITS } from './limits.ts';
import { parseSkill, type SkillText } from './parse.ts';

export interface Skill extends SkillText {
  /** The real path of its folder. */
  folder: string;
  /** The path of its SKILL.md, as it was found. */
  file: string;
}

const NOT_SEARCHED = new Set(['.git', 'node_modules']);

function tooMany(what: string): TurnloopError {
  return new TurnloopError(
    'limit_exceeded',
    `skills found over ${what}. Give "folders" that hold only the skills needed.`,
  );
}

/** The model's skills in and below these folders, by name. Of two with one name, the first counts. */
export async function discoverSkills(
  folders: readonly string[],
  warn: (message: string) => void,
): Promise<Map<string, Skill>> {
  const skills = new Map<string, Skill>();
  const seen = new Set<string>();
  const skip = (path: string, error: unknown): void => warn(`Skipped ${JSON.stringify(path)}. ${problemOf(error)}`);

  async function add(file: string, folder: string, folderName: string): Promise<void> {
    const { size } = await statFile(file);
    if (size > SKILL_LIMITS.fileBytes)
      throw new ToolError(`It has over ${SKILL_LIMITS.fileBytes} bytes. Move details into files beside it.`);
    const text = await parseSkill(await readFile(file), folderName);
    const earlier = skills.get(text.name);
    if (earlier) throw new ToolError(`${JSON.stringify(earlier.file)} has the same name. Rename one of them.`);
    skills.set(text.name, { ...text, folder, file });
  }

  // Links are followed, since installers link each skill into place.
  async function visit(path: string, depth: number): Promise<void> {
    let folder, entries;
    try {
      folder = await realpath(path);
      entries = await readdir(folder, { withFileTypes: true });
    } catch (error) {
      if (codeOf(error) !== 'ENOTDIR') skip(path, error);
      return;
    }
    if (seen.has(folder)) return;
    if (seen.add(folder).size > SKILL_LIMITS.folders) throw tooMany(`${SKILL_LIMITS.folders} folders`);
    entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    const manifest = entries.find(({ name }) => name.toLowerCase() === 'skill.md');
    if (manifest) {
      const file = join(path, manifest.name);
      await add(file, folder, basename(path)).catch((error: unknown) => skip(file, error));
      if (skills.size > SKILL_LIMITS.skills) throw tooMany(`${SKILL_LIMITS.skills} skills`);
    } else if (depth < SKILL_LIMITS.depth) {
      for (const entry of entries)
        if (!entry.isFile() && !NOT_SEARCHED.has(entry.name)) await visit(join(path, entry.name), depth + 1);
    }
  }

  for (const folder of folders) await visit(folder, 0);
  return new Map([...skills].filter(([, { isForModel }]) => isForModel));
}
