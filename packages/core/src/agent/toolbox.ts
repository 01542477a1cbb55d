import { Catalog, type CatalogTool } from '../tools/catalog.ts';
import type { RunContext } from '../tools/context.ts';
import { inNamespace } from '../tools/namespace.ts';
import type { LocalTool, ToolGroup } from '../tools/tool.ts';
import { configError } from '../util/errors.ts';
import { isObject, isThenable, type MaybePromise } from '../util/json.ts';
import { namedTypeOf } from '../wire/calls.ts';
import { qualifiedName } from '../wire/items.ts';
import { SEARCH_NAME } from '../wire/kinds/search.ts';
import type { ModelSettings, ToolChoice } from '../wire/settings.ts';
import type { AgentConfig } from './config.ts';

type Members = readonly LocalTool<never>[];

/** What listing tools needs of the run. */
export interface Asker {
  readonly ctx: RunContext;
  callUser<T>(what: string, callback: () => MaybePromise<T>): Promise<T>;
}

const RECENT_CATALOGS = 16;

/** Gives an agent's catalog for a turn. Catalogs are reused, so each tool list is converted and encoded once. */
export class Toolbox {
  /** The catalog, when it cannot change between turns. */
  readonly fixed: Catalog | undefined;
  /** The settings of the agent's first turn, with what its tools need. */
  readonly #firstSettings: ModelSettings;
  /** The same without a forced tool choice, which would keep the agent from ever answering. */
  readonly #laterSettings: ModelSettings;

  readonly #config: AgentConfig;
  readonly #groups: ToolGroup[];
  readonly #adopted = new WeakMap<Members, LocalTool[]>();
  readonly #recent: { parts: unknown[]; catalog: Catalog }[] = [];

  constructor(config: AgentConfig) {
    this.#config = config;
    this.#groups = config.tools.filter((tool) => tool.kind === 'group');
    const known = config.tools.flatMap((tool) =>
      tool.kind !== 'group' ? [tool] : Array.isArray(tool.tools) ? (tool.tools as LocalTool[]) : [],
    );
    const isEnabled = (tool: CatalogTool): unknown => (tool.kind === 'local' ? tool.options.isEnabled : true);
    const catalog = new Catalog(
      config.name,
      known,
      this.#groups,
      new Set(known.filter((it) => isEnabled(it) === false)),
    );
    const listsLater = this.#groups.some((group) => typeof group.tools === 'function');
    this.fixed = listsLater || known.some((tool) => typeof isEnabled(tool) === 'function') ? undefined : catalog;

    const forPrograms = known.find(
      (tool) => tool.kind === 'local' && tool.options.allowedCallers?.includes('programmatic'),
    );
    if (forPrograms && !known.some((tool) => tool.name === 'programmatic_tool_calling')) {
      throw configError(
        `Agent "${config.name}" has no programs to call "${forPrograms.name}". Add .tool(programmaticToolCalling()).`,
      );
    }

    const needs = known.flatMap((tool) => tool.settings ?? []);
    const include = [...new Set([...needs, config.settings].flatMap((settings) => settings.include ?? []))];
    const settings: ModelSettings = Object.assign({}, ...needs, config.settings, include.length > 0 && { include });
    const choice =
      settings.toolChoice && wireChoice(config.name, settings.toolChoice, catalog, this.#groups, listsLater);
    this.#firstSettings = choice ? { ...settings, toolChoice: choice } : settings;
    this.#laterSettings = choice ? { ...settings, toolChoice: relax(choice) } : settings;

    // A schema's mistakes show now, unless its tool is deferred or its converter has yet to load.
    const sent = known.filter((tool) => tool.kind === 'local' && !tool.deferLoading);
    for (const converted of [...sent.map((tool) => tool.definition()), config.output?.wire()]) {
      if (isThenable(converted)) converted.then(undefined, () => {});
    }
  }

  /** A tool that is disabled on this turn cannot be forced. */
  settingsFor(catalog: Catalog, isFirstTurn: boolean): ModelSettings {
    const choice = this.#firstSettings.toolChoice;
    const name = isObject(choice) && choice.type !== 'mcp' ? choice.name : undefined;
    const canForce = isFirstTurn && (name === undefined || catalog.tools.some((tool) => tool.name === name));
    return canForce ? this.#firstSettings : this.#laterSettings;
  }

  /** Lists the dynamic groups and asks each tool whether it is enabled. */
  async catalogFor(asker: Asker): Promise<Catalog> {
    const lists = await Promise.all(this.#groups.map((group) => this.#membersOf(group, asker)));
    const all = this.#config.tools.flatMap((tool): readonly CatalogTool[] =>
      tool.kind === 'group' ? lists[this.#groups.indexOf(tool)]! : [tool],
    );
    const disabled: CatalogTool[] = [];
    for (const tool of all) {
      const test = tool.kind === 'local' ? (tool.options.isEnabled ?? true) : true;
      const enabled =
        typeof test === 'function' ? await asker.callUser(`isEnabled of "${tool.name}"`, () => test(asker.ctx)) : test;
      if (!enabled) disabled.push(tool);
    }
    const parts = [...lists, ...disabled];
    const same = this.#recent.find(
      (it) => it.parts.length === parts.length && it.parts.every((part, i) => part === parts[i]),
    );
    if (same) return same.catalog;
    const catalog = new Catalog(this.#config.name, all, this.#groups, new Set(disabled));
    if (this.#recent.unshift({ parts, catalog }) > RECENT_CATALOGS) this.#recent.pop();
    return catalog;
  }

  async #membersOf({ tools, name, deferLoading }: ToolGroup, asker: Asker): Promise<readonly LocalTool[]> {
    if (typeof tools !== 'function') return tools as readonly LocalTool[];
    const members = await asker.callUser(`Listing the tools of "${name ?? this.#config.name}"`, () => tools(asker.ctx));
    if (name === undefined) return members as readonly LocalTool[];
    if (!this.#adopted.has(members))
      this.#adopted.set(
        members,
        members.map((tool) => inNamespace(tool, name, deferLoading)),
      );
    return this.#adopted.get(members)!;
  }
}

function relax(choice: ToolChoice): ToolChoice {
  if (isObject(choice) && choice.type === 'allowed_tools') return { ...choice, mode: 'auto' };
  return choice === 'none' ? choice : 'auto';
}

/** Checks a tool choice and puts it in wire form. */
function wireChoice(
  agent: string,
  choice: ToolChoice,
  catalog: Catalog,
  groups: ToolGroup[],
  listsLater: boolean,
): ToolChoice {
  if (choice === 'auto' || choice === 'none' || choice === 'required') return choice;
  const isByName = typeof choice === 'string' || ['function', 'custom', 'namespace', undefined].includes(choice.type);
  if (!isByName && choice.type !== SEARCH_NAME) return choice;
  const name =
    typeof choice === 'string'
      ? choice
      : qualifiedName({ name: choice.name ?? choice.type, namespace: choice.namespace as string });
  const refuse = (what: string, remedy: string): never => {
    throw configError(`Agent "${agent}": toolChoice "${name}" is ${what}. ${remedy}, or use "auto" or "required".`);
  };

  const tool =
    catalog.tools.find((it) => qualifiedName(it) === name) ??
    catalog.tools.find((it) => it.name === name && !it.deferLoading) ??
    catalog.tools.find((it) => it.name === name);
  if (!tool) {
    const isNamespace = groups.some((it) => it.name === name) || catalog.names.some((it) => it.startsWith(`${name}.`));
    if (isNamespace) refuse('a namespace', 'Name one of its tools');
    if (name === SEARCH_NAME || !listsLater) refuse('not one of its tools', 'Name a tool that it has');
    return { type: 'function', name };
  }
  if (tool === catalog.search) refuse('tool search, which cannot be forced', 'Say in the instructions when to search');
  if (tool.deferLoading) refuse('a deferred tool', 'Remove its deferLoading');
  // The wire forces a tool by its bare name.
  const isShared = catalog.tools.some((it) => it !== tool && it.name === tool.name && !it.deferLoading);
  if (isShared && qualifiedName(tool) !== tool.name) refuse('named like another tool', 'Rename one');
  if (tool.kind === 'hosted') return tool.approver ? { type: 'mcp', server_label: name } : { type: name };
  const type = namedTypeOf(tool.callType);
  if (type) return { type, name: tool.name };
  return { type: tool.settings?.truncation ? 'computer_use_preview' : tool.name };
}
