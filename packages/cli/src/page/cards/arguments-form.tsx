import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import { valueAt } from '../../decisions/schema.ts';
import { excerpt, spelledOut, visibleJson } from '../../text.ts';
import { type Control, type Edit, keyOf, withJson, withTyped } from './controls.ts';

interface Props {
  controls: Control[];
  edit: Edit;
  isEdited: boolean;
  isReadOnly: boolean;
  onChange: (edit: Edit) => void;
}

function ControlView({ control, edit, isReadOnly, onChange }: Props & { control: Control }): VNode {
  const id = useId();
  const value = valueAt(edit.value, control.path);
  const saved = value === undefined ? '' : control.kind === 'text' ? (value as string) : visibleJson(value);
  // A control that is being typed in keeps its kind, whatever the text would now call for.
  const { kind, text, problem } = edit.typed[keyOf(control)] ?? { kind: control.kind, text: saved };
  const shared = {
    id,
    value: text,
    'aria-invalid': problem !== undefined,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onChange(withTyped(edit, { ...control, kind }, currentTarget.value)),
  };
  const typing = {
    ...shared,
    readOnly: isReadOnly,
    spellcheck: false,
    placeholder: value === undefined ? 'not set' : '',
  };
  return (
    <>
      <label for={id}>{spelledOut(control.path.join('.'))}</label>
      {kind === 'choice' ? (
        <select {...shared} disabled={isReadOnly}>
          {(control.isOptional || value === undefined) && <option value="">not set</option>}
          {control.choices.map((choice) => (
            <option value={visibleJson(choice)}>
              {typeof choice === 'string' ? spelledOut(choice) : visibleJson(choice)}
            </option>
          ))}
        </select>
      ) : kind === 'number' ? (
        <input {...typing} inputMode="decimal" autocomplete="off" />
      ) : (
        <textarea {...typing} rows={Math.min(text.split('\n').length, 14)} />
      )}
      {control.description && <small>{excerpt(control.description, 200)}</small>}
    </>
  );
}

/** The form and the JSON are two views of the same arguments. The JSON is exactly what is sent. */
export function ArgumentsForm(props: Props): VNode {
  const { controls, edit, isEdited, isReadOnly, onChange } = props;
  return (
    <>
      {controls.length > 0 && (
        <fieldset class="controls" disabled={edit.problem !== undefined}>
          {controls.map((control) => (
            <ControlView key={keyOf(control)} {...props} control={control} />
          ))}
        </fieldset>
      )}
      <label>
        Arguments as JSON {isEdited && <em>edited</em>}
        <textarea
          class={controls.length > 0 ? 'beside-form' : ''}
          value={edit.json}
          rows={Math.min(edit.json.split('\n').length, 14)}
          readOnly={isReadOnly}
          spellcheck={false}
          onInput={(event) => onChange(withJson(edit, event.currentTarget.value))}
        />
      </label>
    </>
  );
}
