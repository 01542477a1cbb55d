// The functions that append to, read and delete a run.
import { BE_DURABLE, KEY_OF_RUN, LOCK_KEY, ON_INDEXES } from './fragments.ts';

export const JOURNAL: string = `
  -- Bodies and payloads come one to a line, which is quicker to send than an array. JSON text has no raw line break.
  CREATE FUNCTION turnloop_append_batch(
    _key text, _owner text, _lease interval, _batch uuid, _position integer, _count integer, _bodies text,
    _id text, _session text, _agent uuid, _labels uuid[], _status text, _pending boolean, _updated_at float8,
    _due_at float8, _has_driver boolean, _tags uuid[], _summary text,
    _hashes text[], _payloads text, _start text, _inbox jsonb, _snapshot text, _release boolean
  ) RETURNS text ${ON_INDEXES} AS $$
  DECLARE
    _old record;
    _run bigint;
    _is_cancelled boolean;
    _idle_since float8 := CASE _status WHEN 'running' THEN '-Infinity' ELSE _updated_at END;
  BEGIN
    ${BE_DURABLE};
    ${LOCK_KEY};
    SELECT seq, length, cancel_requested, last_batch, released, tags INTO _old FROM turnloop_runs
      WHERE id = _id FOR NO KEY UPDATE;
    _run := _old.seq;
    _is_cancelled := coalesce(_old.cancel_requested, false);
    _release := _release AND NOT _is_cancelled;

    <<checks>> BEGIN
      -- This very batch may have been saved by an attempt whose answer went missing.
      IF _old.last_batch = _batch THEN
        IF _old.released THEN RETURN 'held'; END IF;
        UPDATE turnloop_leases SET expires_at = clock_timestamp() + _lease WHERE key = _key AND owner = _owner;
        RETURN CASE WHEN NOT FOUND THEN 'lost' WHEN _is_cancelled THEN 'cancelled' ELSE 'held' END;
      END IF;
      EXIT checks WHEN coalesce(_old.length, 0) <> _position;
      -- The position cannot tell that a batch with no entries was overtaken, but one store's batch ids count up.
      IF _count = 0 THEN
        EXIT checks WHEN _old.last_batch > _batch AND left(_old.last_batch::text, 24) = left(_batch::text, 24);
        EXIT checks WHEN EXISTS (SELECT FROM turnloop_releases WHERE run = _run AND batch = _batch);
      END IF;
      IF _inbox ? 'known' THEN
        EXIT checks WHEN EXISTS (
          SELECT FROM turnloop_posts WHERE key = _key AND id NOT IN (SELECT jsonb_array_elements_text(_inbox -> 'known'))
        );
      END IF;
      IF _release THEN
        DELETE FROM turnloop_leases WHERE key = _key AND owner = _owner;
      ELSE
        UPDATE turnloop_leases SET expires_at = clock_timestamp() + _lease WHERE key = _key AND owner = _owner;
      END IF;
      EXIT checks WHEN NOT FOUND;

      IF _run IS NULL THEN
        INSERT INTO turnloop_runs (
          id, session, agent, status, pending, length, last_batch, summary, updated_at, idle_since, due_at, has_driver,
          released, tags
        ) VALUES (
          _id, _session, _agent, _status, _pending, _count, _batch, _summary, _updated_at, _idle_since, _due_at,
          _has_driver, _release, _tags
        ) ON CONFLICT DO NOTHING RETURNING seq INTO _run;
      ELSE
        UPDATE turnloop_runs SET
          status = _status, pending = _pending, length = _position + _count, last_batch = _batch, summary = _summary,
          updated_at = _updated_at, idle_since = _idle_since, due_at = _due_at, has_driver = _has_driver,
          woken = false, released = _release, tags = _tags
        WHERE seq = _run;
      END IF;
      -- A writer under another key has just created the run. The store repeats the call.
      IF NOT FOUND THEN RAISE serialization_failure USING MESSAGE = 'the run changed during an append'; END IF;

      IF _old.seq IS NULL AND _labels <> '{}' THEN INSERT INTO turnloop_labels SELECT _run, unnest(_labels); END IF;
      IF _old.released THEN INSERT INTO turnloop_releases VALUES (_run, _old.last_batch); END IF;
      IF _tags <> coalesce(_old.tags, '{}') THEN
        DELETE FROM turnloop_tags WHERE run = _run;
        INSERT INTO turnloop_tags SELECT _run, unnest(_tags);
      END IF;
      INSERT INTO turnloop_entries
        SELECT _run, _position + n - 1, body FROM unnest(string_to_array(_bodies, chr(10))) WITH ORDINALITY e (body, n);
      IF _start IS NOT NULL THEN UPDATE turnloop_entries SET body = _start WHERE run = _run AND position = 0; END IF;
      IF _hashes <> '{}' THEN
        -- The update changes nothing. It locks a payload that exists, so that no deletion takes it away.
        INSERT INTO turnloop_payloads
          SELECT * FROM unnest(_hashes, string_to_array(_payloads, chr(10))) p (hash, body) ORDER BY hash COLLATE "C"
          ON CONFLICT (hash) DO UPDATE SET body = excluded.body WHERE false;
        INSERT INTO turnloop_payload_uses SELECT _run, unnest(_hashes), _position + _count - 1
          ON CONFLICT (run, hash) DO UPDATE SET last_position = excluded.last_position;
      END IF;
      IF _inbox - 'known' <> '{}' THEN
        PERFORM turnloop_change_inbox(_key, _batch, _inbox -> 'taken', _inbox -> 'added', (_inbox ->> 'unattended')::boolean);
      END IF;
      IF _snapshot IS NOT NULL AND _session IS NOT NULL THEN
        INSERT INTO turnloop_snapshots VALUES (_session, _snapshot) ON CONFLICT (session) DO UPDATE SET body = excluded.body;
      END IF;
      RETURN CASE WHEN _is_cancelled THEN 'cancelled' ELSE 'held' END;
    END checks;

    -- A batch that freed the lease stays saved, however far others have taken the run since.
    PERFORM FROM turnloop_releases WHERE run = _run AND batch = _batch;
    RETURN CASE WHEN FOUND THEN 'held' ELSE 'lost' END;
  END $$;

  -- Gives the run's number and length, then entries up to the budget in bytes, then the size of each payload that the
  -- entries from this position on may use, with its text while the budget lasts.
  CREATE FUNCTION turnloop_read(_id text, _from integer, _budget integer, _with_payloads boolean)
  RETURNS TABLE (run_number text, size integer, payload text, content text) STABLE ${ON_INDEXES} AS $$
  DECLARE _run bigint;
  BEGIN
    SELECT seq, length INTO _run, size FROM turnloop_runs WHERE id = _id AND length > _from;
    IF NOT FOUND THEN RETURN; END IF;
    run_number := _run;
    RETURN NEXT;
    run_number := NULL;
    size := NULL;
    FOR content IN SELECT body FROM turnloop_entries WHERE run = _run AND position >= _from ORDER BY position LOOP
      RETURN NEXT;
      _budget := _budget - octet_length(content);
      EXIT WHEN _budget <= 0;
    END LOOP;
    IF _with_payloads THEN
      RETURN QUERY
        SELECT NULL::text, octet_length(p.body), u.hash COLLATE "default",
          CASE WHEN sum(octet_length(p.body)) OVER (ROWS UNBOUNDED PRECEDING) <= _budget THEN p.body END
        FROM turnloop_payload_uses u, LATERAL (SELECT body FROM turnloop_payloads WHERE hash = u.hash LIMIT 1) p
        WHERE u.run = _run AND u.last_position >= _from;
    END IF;
  END $$;

  CREATE FUNCTION turnloop_delete_run(_id text, _lease_key text, _owner text) RETURNS void ${ON_INDEXES} AS $$
  DECLARE
    _key text := (SELECT ${KEY_OF_RUN} FROM turnloop_runs r WHERE id = _id);
    _run record;
    _hashes text[];
  BEGIN
    IF _key IS NULL THEN RETURN; END IF;
    ${BE_DURABLE};
    ${LOCK_KEY};
    IF _owner IS NOT NULL THEN
      PERFORM FROM turnloop_leases WHERE key = _lease_key AND owner = _owner FOR UPDATE;
      IF NOT FOUND THEN RETURN; END IF;
    END IF;
    SELECT seq, session INTO _run FROM turnloop_runs r WHERE id = _id AND ${KEY_OF_RUN} = _key FOR UPDATE;
    IF NOT FOUND THEN RETURN; END IF;
    _hashes := ARRAY(
      SELECT hash FROM turnloop_payloads WHERE hash = ANY (ARRAY(SELECT hash FROM turnloop_payload_uses WHERE run = _run.seq))
      ORDER BY hash FOR UPDATE
    );
    DELETE FROM turnloop_runs WHERE seq = _run.seq;
    DELETE FROM turnloop_payloads p
      WHERE hash = ANY (_hashes) AND NOT EXISTS (SELECT FROM turnloop_payload_uses u WHERE u.hash = p.hash);
    DELETE FROM turnloop_snapshots WHERE session = _run.session;
    DELETE FROM turnloop_posts WHERE key = _key AND run_id = _id;
    DELETE FROM turnloop_post_ids WHERE key = _key AND run_id = _id;
  END $$;`;
