/** Runs, their entries and payloads, and leases. */
export const RUNS: string = `CREATE TABLE turnloop_runs (
     seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
     id text COLLATE "C" NOT NULL UNIQUE,
     session text COLLATE "C",
     status text NOT NULL,
     pending boolean NOT NULL,
     cancelled boolean NOT NULL DEFAULT false,
     length integer NOT NULL,
     last_batch uuid NOT NULL,
     summary text NOT NULL
   );
   CREATE INDEX turnloop_runs_by_status ON turnloop_runs (status, seq);
   CREATE INDEX turnloop_runs_by_session ON turnloop_runs (session, seq) WHERE session IS NOT NULL;
   CREATE INDEX turnloop_runs_pending ON turnloop_runs (seq) WHERE pending;
   -- Bodies are text, since jsonb refuses NUL and reorders keys.
   CREATE TABLE turnloop_entries (
     run bigint REFERENCES turnloop_runs ON DELETE CASCADE,
     position integer,
     body text NOT NULL,
     PRIMARY KEY (run, position)
   );
   CREATE TABLE turnloop_payloads (hash text COLLATE "C" PRIMARY KEY, body text NOT NULL);
   CREATE TABLE turnloop_payload_uses (
     run bigint REFERENCES turnloop_runs ON DELETE CASCADE,
     hash text COLLATE "C" REFERENCES turnloop_payloads,
     last_position integer NOT NULL,
     PRIMARY KEY (run, hash)
   );
   CREATE INDEX turnloop_payload_uses_by_hash ON turnloop_payload_uses (hash);
   CREATE TABLE turnloop_leases (key text COLLATE "C" PRIMARY KEY, owner text NOT NULL, until timestamptz NOT NULL);

   -- Locks are taken in one order everywhere: the lease, the run, then payloads by hash.
   CREATE FUNCTION turnloop_append(
     _key text, _owner text, _lease interval, _batch uuid, _position integer, _bodies text[],
     _id text, _session text, _status text, _pending boolean, _summary text,
     _hashes text[], _payloads text[]
   ) RETURNS text LANGUAGE plpgsql AS $$
   DECLARE
     _length integer := _position + cardinality(_bodies);
     _run bigint;
     _cancelled boolean;
   BEGIN
     -- A tool runs on the strength of this commit, so it must reach the disk.
     IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
     UPDATE turnloop_leases SET until = clock_timestamp() + _lease WHERE key = _key AND owner = _owner;
     IF NOT FOUND THEN RETURN 'lost'; END IF;

     IF _position = 0 THEN
       INSERT INTO turnloop_runs (id, session, status, pending, length, last_batch, summary)
         VALUES (_id, _session, _status, _pending, _length, _batch, _summary)
         ON CONFLICT DO NOTHING RETURNING seq, cancelled INTO _run, _cancelled;
     ELSE
       UPDATE turnloop_runs
         SET status = _status, pending = _pending, length = _length, last_batch = _batch, summary = _summary
         WHERE id = _id AND length = _position RETURNING seq, cancelled INTO _run, _cancelled;
     END IF;

     IF FOUND THEN
       INSERT INTO turnloop_entries SELECT _run, _position + n - 1, body FROM unnest(_bodies) WITH ORDINALITY e (body, n);
       IF cardinality(_hashes) > 0 THEN
         -- The update changes nothing. It locks a payload that exists, so that no deletion takes it away.
         INSERT INTO turnloop_payloads SELECT * FROM unnest(_hashes, _payloads) p (hash, body) ORDER BY hash COLLATE "C"
           ON CONFLICT (hash) DO UPDATE SET body = excluded.body WHERE false;
         INSERT INTO turnloop_payload_uses SELECT _run, unnest(_hashes), _length - 1
           ON CONFLICT (run, hash) DO UPDATE SET last_position = excluded.last_position;
       END IF;
     ELSE
       -- The position is wrong, unless this very batch was saved by an attempt whose answer went missing.
       SELECT cancelled INTO _cancelled FROM turnloop_runs WHERE id = _id AND last_batch = _batch;
       IF NOT FOUND THEN RETURN 'lost'; END IF;
     END IF;
     RETURN CASE WHEN _cancelled THEN 'cancelled' ELSE 'held' END;
   END $$;

   CREATE FUNCTION turnloop_delete(_id text) RETURNS void LANGUAGE plpgsql AS $$
   DECLARE
     _run bigint := (SELECT seq FROM turnloop_runs WHERE id = _id FOR UPDATE);
     _hashes text[] := ARRAY(
       SELECT hash FROM turnloop_payloads WHERE hash IN (SELECT hash FROM turnloop_payload_uses WHERE run = _run)
       ORDER BY hash FOR UPDATE
     );
   BEGIN
     DELETE FROM turnloop_runs WHERE seq = _run;
     DELETE FROM turnloop_payloads p
       WHERE hash = ANY (_hashes) AND NOT EXISTS (SELECT FROM turnloop_payload_uses u WHERE u.hash = p.hash);
   END $$;`;
