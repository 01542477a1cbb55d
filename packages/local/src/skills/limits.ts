/** Every bound on skills. docs/skills.md explains them. */
export const SKILL_LIMITS = {
  skills: 1_000,
  /** How far below a given folder a skill may lie, and how many folders are looked at in all. */
  depth: 4,
  folders: 10_000,
  fileBytes: 1_000_000,
  frontMatterLength: 20_000,
  nameLength: 64,
  /** The specification says 1,024, but published skills exceed that. */
  descriptionLength: 4_096,
  listedFiles: 100,
  rememberedRuns: 10_000,
} as const;
