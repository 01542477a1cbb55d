// Inboxes, due work, further filters and snapshots. Text is escaped, and names are hashed, as encoding.ts describes.

const REFUSAL = `BEGIN
  RAISE 'a newer turnloop has migrated this database, so this one cannot write to it. Upgrade turnloop';
END`;

/**
 * A process of version 0.1 may still be connected, and even be inside its append function, waiting for these locks.
 * The columns that it sets first are retired, and setting one is an error.
 */
const FENCE_OUT_VERSION_1 = `
  LOCK TABLE turnloop_leases, turnloop_runs;
  ALTER TABLE turnloop_leases RENAME until TO expires_at;
  ALTER TABLE turnloop_leases ADD until timestamptz;
  ALTER TABLE turnloop_runs RENAME cancelled TO cancel_requested;
  ALTER TABLE turnloop_runs ADD cancelled boolean;
  CREATE FUNCTION turnloop_refuse_old_writer() RETURNS trigger LANGUAGE plpgsql AS $$ ${REFUSAL} $$;
  CREATE TRIGGER refuse_old_writer BEFORE UPDATE OF until ON turnloop_leases
    EXECUTE FUNCTION turnloop_refuse_old_writer();
  CREATE TRIGGER refuse_old_writer BEFORE UPDATE OF cancelled ON turnloop_runs
    EXECUTE FUNCTION turnloop_refuse_old_writer();
  CREATE OR REPLACE FUNCTION turnloop_append(
    _key text, _owner text, _lease interval, _batch uuid, _position integer, _bodies text[],
    _id text, _session text, _status text, _pending boolean, _summary text, _hashes text[], _payloads text[]
  ) RETURNS text LANGUAGE plpgsql AS $$ ${REFUSAL} $$;
  CREATE OR REPLACE FUNCTION turnloop_delete(_id text) RETURNS void LANGUAGE plpgsql AS $$ ${REFUSAL} $$;`;

const TABLES = `
  ALTER TABLE turnloop_runs
    ADD agent uuid,
    ADD updated_at float8,
    -- The same as updated_at, but -Infinity while the run is running, so that most appends change no indexed column.
    ADD idle_since float8,
    ADD due_at float8,
    ADD has_driver boolean NOT NULL DEFAULT false,
    -- A post has changed status and due_at since the summary was saved.
    ADD woken boolean NOT NULL DEFAULT false,
    -- The last batch freed the lease.
    ADD released boolean NOT NULL DEFAULT false,
    -- What it is found by for now: the signals that it waits for, and its labels with its resting states.
    ADD tags uuid[] NOT NULL DEFAULT '{}';
  CREATE TABLE turnloop_labels (run bigint REFERENCES turnloop_runs ON DELETE CASCADE, label uuid, PRIMARY KEY (run, label));
  CREATE TABLE turnloop_tags (run bigint REFERENCES turnloop_runs ON DELETE CASCADE, tag uuid, PRIMARY KEY (run, tag));
  -- Earlier batches that freed the lease. Their writers may still ask whether they were saved.
  CREATE TABLE turnloop_releases (run bigint REFERENCES turnloop_runs ON DELETE CASCADE, batch uuid, PRIMARY KEY (run, batch));
  CREATE TABLE turnloop_posts (
    seq bigint GENERATED ALWAYS AS IDENTITY,
    key text COLLATE "C",
    id text COLLATE "C",
    kind text NOT NULL,
    run_id text COLLATE "C",
    subject uuid NOT NULL,
    post text NOT NULL,
    PRIMARY KEY (key, id)
  );
  CREATE TABLE turnloop_post_ids (
    key text COLLATE "C", id text COLLATE "C", run_id text COLLATE "C", attempt uuid NOT NULL, PRIMARY KEY (key, id)
  );
  -- Sessions whose messages need a run, each with the agent that its oldest message is for.
  CREATE TABLE turnloop_unattended (seq bigint GENERATED ALWAYS AS IDENTITY, key text COLLATE "C" PRIMARY KEY, agent uuid);
  CREATE TABLE turnloop_snapshots (session text COLLATE "C" PRIMARY KEY, body text NOT NULL);
  -- The default compression takes longer than writing the text whole.
  ALTER TABLE turnloop_snapshots ALTER body SET STORAGE EXTERNAL;

  -- A role that could use the store before can use its new tables.
  DECLARE _grant record;
  BEGIN
    FOR _grant IN
      SELECT privilege_type AS privilege, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
      FROM pg_class, aclexplode(relacl) WHERE oid = 'turnloop_runs'::regclass
    LOOP
      EXECUTE format(
        'GRANT %s ON turnloop_labels, turnloop_tags, turnloop_releases, turnloop_posts, turnloop_post_ids,
         turnloop_unattended, turnloop_snapshots TO %s', _grant.privilege, _grant.role);
    END LOOP;
  END;`;

const hashOf = (text: string): string => `left(encode(sha256(convert_to(${text}, 'UTF8')), 'hex'), 32)::uuid`;

/**
 * jsonb refuses the escapes of NUL and of lone surrogates. So every escape is escaped once more, and each string then
 * parses to its escaped form. JSON text has no raw control characters, which lets two of them serve as placeholders.
 */
const PARSED_SUMMARY = String.raw`replace(replace(replace(replace(replace(summary,
  E'\\\\', chr(1)), E'\\"', chr(2)), E'\\', E'\\\\'), chr(1), E'\\\\\\\\'), chr(2), E'\\\\\\"')::jsonb`;

const INDEXES = `
  WITH parsed AS MATERIALIZED (SELECT seq, ${PARSED_SUMMARY} AS run FROM turnloop_runs),
  labelled AS (
    INSERT INTO turnloop_labels
    SELECT seq, ${hashOf('key || chr(10) || value')} FROM parsed, jsonb_each_text(run -> 'metadata')
  )
  UPDATE turnloop_runs r SET
    agent = ${hashOf("run ->> 'agent'")},
    updated_at = (run ->> 'updatedAt')::float8,
    idle_since = CASE status WHEN 'running' THEN '-Infinity' ELSE (run ->> 'updatedAt')::float8 END,
    tags = ARRAY(
      SELECT ${hashOf('key || chr(10) || value || chr(10) || state')}
      FROM jsonb_each_text(run -> 'metadata'), unnest(ARRAY[status, CASE WHEN pending THEN 'pending' END]) state
      WHERE state IN ('interrupted', 'failed', 'cancelled', 'pending')
    ),
    due_at = CASE status
      WHEN 'ready' THEN (run ->> 'updatedAt')::float8
      WHEN 'interrupted' THEN (SELECT min((i ->> 'expiresAt')::float8) FROM jsonb_array_elements(run -> 'interruptions') i)
    END
  FROM parsed WHERE parsed.seq = r.seq;
  INSERT INTO turnloop_tags SELECT seq, unnest(tags) FROM turnloop_runs;

  CREATE INDEX turnloop_runs_by_agent ON turnloop_runs (agent, seq);
  CREATE INDEX turnloop_runs_by_age ON turnloop_runs (idle_since);
  CREATE INDEX turnloop_runs_due ON turnloop_runs (agent, due_at) WHERE due_at IS NOT NULL AND NOT has_driver;
  CREATE INDEX turnloop_labels_by_label ON turnloop_labels (label, run);
  CREATE INDEX turnloop_tags_by_tag ON turnloop_tags (tag, run);
  CREATE INDEX turnloop_post_ids_by_run ON turnloop_post_ids (run_id, key) WHERE run_id IS NOT NULL;
  CREATE INDEX turnloop_unattended_by_agent ON turnloop_unattended (agent, seq);`;

/** A function plans once and keeps the plan. One made while a table was small must not scan it once it has grown. */
const ON_INDEXES = 'LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off';

/**
 * Whatever writes under a lease key first takes this lock, which lasts until the commit. It needs no row, so it also
 * serves a session that has no run yet. Each later statement then sees all that the lock's last holder wrote.
 * Locks are taken in one order everywhere: the key, the run, the lease, then payloads by hash.
 */
const LOCK_KEY = `PERFORM pg_advisory_xact_lock(${0x746e6c70}, hashtext(_key))`;

/** Someone acts on the strength of this commit, so it must reach the disk. */
const BE_DURABLE = `IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF`;

const KEY_OF_RUN = `coalesce('session:' || r.session, 'run:' || r.id)`;
const isFree = (key: string): string =>
  `coalesce((SELECT l.expires_at <= clock_timestamp() FROM turnloop_leases l WHERE l.key = ${key}), true)`;

const INBOX = `
  CREATE FUNCTION turnloop_change_inbox(_key text, _attempt uuid, _taken jsonb, _added jsonb, _unattended boolean)
  RETURNS void LANGUAGE plpgsql AS $$
  DECLARE _post jsonb;
  BEGIN
    IF _taken IS NOT NULL THEN
      DELETE FROM turnloop_posts WHERE key = _key AND id IN (SELECT jsonb_array_elements_text(_taken));
    END IF;
    FOR _index IN 0 .. coalesce(jsonb_array_length(_added), 0) - 1 LOOP
      _post := _added -> _index;
      INSERT INTO turnloop_post_ids VALUES (_key, _post ->> 'id', _post ->> 'run_id', _attempt)
        ON CONFLICT (key, id) DO UPDATE SET run_id = excluded.run_id;
      INSERT INTO turnloop_posts (key, id, kind, run_id, subject, post)
        VALUES (_key, _post ->> 'id', _post ->> 'kind', _post ->> 'run_id', (_post ->> 'subject')::uuid, _post ->> 'post')
        ON CONFLICT (key, id) DO UPDATE
        SET kind = excluded.kind, run_id = excluded.run_id, subject = excluded.subject, post = excluded.post;
    END LOOP;
    IF NOT _unattended THEN
      DELETE FROM turnloop_unattended WHERE key = _key;
    ELSIF _unattended OR _taken IS NOT NULL OR _added IS NOT NULL THEN
      IF _unattended THEN INSERT INTO turnloop_unattended (key) VALUES (_key) ON CONFLICT DO NOTHING; END IF;
      UPDATE turnloop_unattended
        SET agent = (SELECT subject FROM turnloop_posts WHERE key = _key AND run_id IS NULL ORDER BY seq LIMIT 1)
        WHERE key = _key;
    END IF;
  END $$;

  CREATE FUNCTION turnloop_post(_key text, _attempt uuid, _posts jsonb, _limit float8) RETURNS text ${ON_INDEXES} AS $$
  DECLARE
    _post record;
    _run record;
    _latest text;
    _is_repeat boolean;
    _unattended boolean;
  BEGIN
    -- At this level a transaction would not see what was written while it waited, and nothing would notice.
    IF current_setting('transaction_isolation') = 'repeatable read' THEN
      RAISE feature_not_supported USING MESSAGE =
        'messages, signals and decisions need default_transaction_isolation to be read committed or serializable';
    END IF;
    ${BE_DURABLE};
    ${LOCK_KEY};
    -- The ids are known already if this very call was saved by an attempt whose answer went missing.
    SELECT bool_and(attempt = _attempt) INTO _is_repeat FROM jsonb_to_recordset(_posts) p (id text),
      LATERAL (SELECT attempt FROM turnloop_post_ids WHERE key = _key AND id = p.id LIMIT 1) known;
    IF _is_repeat THEN RETURN 'posted'; ELSIF NOT _is_repeat THEN RETURN 'duplicate'; END IF;

    SELECT id INTO _latest FROM turnloop_runs
      WHERE session >= substr(_key, 9) AND session <= substr(_key, 9) ORDER BY session DESC, seq DESC LIMIT 1;
    FOR _post IN SELECT * FROM jsonb_to_recordset(_posts) p (kind text, run_id text) LOOP
      SELECT status INTO _run FROM turnloop_runs WHERE id = coalesce(_post.run_id, _latest);
      IF NOT FOUND AND _post.run_id IS NOT NULL OR _post.kind = 'signal' AND _run.status IN ('completed', 'cancelled') THEN
        RETURN 'refused';
      END IF;
    END LOOP;
    PERFORM FROM jsonb_to_recordset(_posts) p (kind text) WHERE p.kind <> 'decision' GROUP BY p.kind
      HAVING count(*) + (SELECT count(*) FROM turnloop_posts held WHERE held.key = _key AND held.kind = p.kind) > _limit;
    IF FOUND THEN RETURN 'full'; END IF;

    FOR _post IN SELECT * FROM jsonb_to_recordset(_posts) p (kind text, run_id text, subject uuid, wakes boolean, at float8) LOOP
      SELECT seq, status, due_at, tags INTO _run FROM turnloop_runs
        WHERE id = coalesce(_post.run_id, _latest) FOR NO KEY UPDATE;
      IF _post.run_id IS NULL
        AND (NOT FOUND OR _run.status IN ('completed', 'cancelled') OR _run.status = 'failed' AND _run.due_at IS NULL)
      THEN _unattended := true; END IF;
      IF _post.kind = 'decision' AND _run.status IN ('interrupted', 'failed')
        OR _post.kind = 'signal' AND _run.status = 'interrupted' AND _post.subject = ANY (_run.tags)
        OR _post.kind = 'message' AND _run.status = 'interrupted' AND _post.wakes
      THEN UPDATE turnloop_runs SET status = 'ready', due_at = _post.at, woken = true WHERE seq = _run.seq; END IF;
    END LOOP;
    -- An append at a stricter isolation level does not see this post. Finding its lease rewritten makes it start over.
    UPDATE turnloop_leases SET owner = owner WHERE key = _key;
    PERFORM turnloop_change_inbox(_key, _attempt, NULL, _posts, _unattended);
    RETURN 'posted';
  END $$;

  CREATE FUNCTION turnloop_delete_inbox(_key text) RETURNS void ${ON_INDEXES} AS $$
  BEGIN
    ${BE_DURABLE};
    ${LOCK_KEY};
    DELETE FROM turnloop_posts WHERE key = _key;
    DELETE FROM turnloop_post_ids WHERE key = _key;
    DELETE FROM turnloop_unattended WHERE key = _key;
  END $$;`;

const JOURNAL = `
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

const QUERIES = `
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

export const SERVICE: string = [FENCE_OUT_VERSION_1, TABLES, INDEXES, INBOX, JOURNAL, QUERIES].join('\n');
