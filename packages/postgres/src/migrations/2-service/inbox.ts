// The functions that add, take and erase posts.
import { BE_DURABLE, LOCK_KEY, ON_INDEXES } from './fragments.ts';

export const INBOX: string = `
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
