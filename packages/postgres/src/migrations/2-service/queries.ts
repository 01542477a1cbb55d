// The functions that tell what has happened to a run, and what work is due.
import { isFree, KEY_OF_RUN, ON_INDEXES } from './fragments.ts';

export const QUERIES: string = `
  -- What has happened to a run since its summary was saved, as JSON text, or NULL if nothing has.
  CREATE FUNCTION turnloop_changes(r turnloop_runs) RETURNS text STABLE ${ON_INDEXES} AS $$
  DECLARE
    _key text := ${KEY_OF_RUN};
    _decided uuid[];
    _is_stalled boolean := false;
  BEGIN
    IF r.pending THEN
      SELECT array_agg(subject) INTO _decided FROM turnloop_posts WHERE key = _key AND run_id = r.id AND kind = 'decision';
    END IF;
    IF r.status = 'running' THEN _is_stalled := ${isFree('_key')}; END IF;
    IF _decided IS NULL AND NOT _is_stalled AND NOT r.woken THEN RETURN NULL; END IF;
    RETURN json_build_object(
      'decided', _decided, 'isStalled', _is_stalled, 'isWoken', r.woken, 'dueAt', r.due_at, 'length', r.length
    );
  END $$;

  -- Gives runs, then sessions' keys. It asks each agent's part of an index, so that no other agent's work is read.
  CREATE FUNCTION turnloop_due(_agents uuid[], _now float8, _limit bigint, _except text[])
  RETURNS TABLE (summary text, changes text, session_key text) STABLE ${ON_INDEXES} SET enable_bitmapscan = off AS $$
  BEGIN
    RETURN QUERY
      SELECT (due.run).summary, turnloop_changes(due.run), NULL::text FROM unnest(_agents) a (agent), LATERAL (
        SELECT r AS run, r.due_at FROM turnloop_runs r
        WHERE r.agent = a.agent AND r.due_at <= _now AND NOT r.has_driver
          AND ${KEY_OF_RUN} <> ALL (_except) AND ${isFree(KEY_OF_RUN)}
        ORDER BY r.due_at LIMIT _limit
      ) due ORDER BY due.due_at LIMIT _limit;
    RETURN QUERY
      SELECT NULL::text, NULL::text, idle.key COLLATE "default" FROM unnest(_agents) a (agent), LATERAL (
        SELECT u.key, u.seq FROM turnloop_unattended u
        WHERE u.agent = a.agent AND u.key <> ALL (_except) AND ${isFree('u.key')}
        ORDER BY u.seq LIMIT _limit
      ) idle ORDER BY idle.seq LIMIT _limit;
  END $$;`;
