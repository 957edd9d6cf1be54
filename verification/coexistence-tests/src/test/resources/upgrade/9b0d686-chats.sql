--
-- PostgreSQL database dump
--


-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: workflow_stream; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA workflow_stream;


--
-- Name: stream_outcome; Type: TYPE; Schema: workflow_stream; Owner: -
--

CREATE TYPE workflow_stream.stream_outcome AS (
	verdict text,
	head text,
	number bigint,
	displaced bigint
);


--
-- Name: era(); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.era() RETURNS bigint
    LANGUAGE sql STABLE
    AS $$
    select (date_part('epoch', pg_postmaster_start_time()) * 1000000)::bigint
        + pg_relation_filenode('"workflow_stream".stream')::bigint
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: stream; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream (
    id bigint NOT NULL,
    name text COLLATE pg_catalog."C",
    run text COLLATE pg_catalog."C",
    media_type text NOT NULL,
    kind integer NOT NULL,
    state text DEFAULT 'OPEN'::text NOT NULL,
    reason text,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    ended_at timestamp with time zone,
    producer bigint,
    renewed_at timestamp with time zone,
    era bigint DEFAULT workflow_stream.era() NOT NULL,
    past_eras jsonb,
    order_key bytea,
    idle_ttl interval,
    expires_at timestamp with time zone,
    purge_at timestamp with time zone,
    compacted_to bigint DEFAULT 0 NOT NULL,
    compact_at timestamp with time zone,
    first_era bigint,
    lease interval,
    grace interval,
    hand_overs integer DEFAULT 0 NOT NULL,
    alone boolean DEFAULT false NOT NULL,
    kept_from bigint DEFAULT 0 NOT NULL,
    freed_to bigint DEFAULT 0 NOT NULL,
    place bigint,
    retention interval,
    retained_until timestamp with time zone,
    packed_chunks integer DEFAULT 0 NOT NULL,
    packed_size integer DEFAULT 0 NOT NULL,
    shard integer DEFAULT 0 NOT NULL
)
WITH (fillfactor='85');


--
-- Name: stream_segment; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_segment (
    stream_id bigint NOT NULL,
    first_index bigint NOT NULL,
    end_offset bigint NOT NULL,
    appended_at timestamp with time zone NOT NULL,
    chunk_count integer NOT NULL,
    byte_size integer NOT NULL,
    data bytea NOT NULL,
    shard integer DEFAULT 0 NOT NULL
)
WITH (toast_tuple_target='8160', autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_limit='2000');
ALTER TABLE ONLY workflow_stream.stream_segment ALTER COLUMN data SET STORAGE EXTERNAL;


--
-- Name: stream_head; Type: VIEW; Schema: workflow_stream; Owner: -
--

CREATE VIEW workflow_stream.stream_head AS
 SELECT s.id,
    s.name,
    s.run,
    s.media_type,
    s.kind,
    s.state,
    s.reason,
    s.created_at,
    s.ended_at,
    s.producer,
    s.renewed_at,
    s.era,
    s.past_eras,
    s.order_key,
    s.idle_ttl,
    s.expires_at,
    s.purge_at,
    s.compacted_to,
    s.compact_at,
    s.first_era,
    s.lease,
    s.grace,
    s.hand_overs,
    s.alone,
    s.kept_from,
    s.freed_to,
    s.place,
    s.retention,
    s.retained_until,
    s.packed_chunks,
    s.packed_size,
    s.shard,
    COALESCE((t.first_index + t.chunk_count), (s.packed_chunks)::bigint) AS next_index,
    COALESCE(t.end_offset, (s.packed_size)::bigint) AS size,
    t.first_index AS tail_index,
    t.appended_at
   FROM (workflow_stream.stream s
     LEFT JOIN LATERAL ( SELECT g.first_index,
            g.chunk_count,
            g.end_offset,
            g.appended_at
           FROM workflow_stream.stream_segment g
          WHERE ((g.shard = s.shard) AND (g.stream_id = s.id))
          ORDER BY g.first_index DESC
         LIMIT 1) t ON (true));


--
-- Name: abandon_command(workflow_stream.stream_head, jsonb, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.abandon_command(h workflow_stream.stream_head, c jsonb, retention interval, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
begin
    if h.id is null then
        o.verdict := 'MISSING';
    elsif h.state <> 'OPEN' or h.producer is distinct from (c ->> 'token')::bigint
        or coalesce("workflow_stream".millis(h.renewed_at), 0) <> (c ->> 'renewal')::bigint then
        o.verdict := 'REPEATED';
    elsif h.grace is null or h.producer = -1 or (c ? 'renewal' and h.hand_overs >= 3) then
        perform "workflow_stream".finish(h, 'FAILED', c ->> 'reason', retention);
        o.displaced := h.producer;
    else
        update "workflow_stream".stream s
        set producer = -1, lease = s.grace, renewed_at = statement_timestamp(),
            hand_overs = s.hand_overs + (c ? 'renewal')::int
        where s.shard = h.shard and s.id = h.id;
        o.displaced := h.producer;
    end if;
end $$;


--
-- Name: add_segments(workflow_stream.stream_head, jsonb, bytea, boolean); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.add_segments(h workflow_stream.stream_head, segments jsonb, payload bytea, packed boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
    g jsonb;
    data bytea;
    at_index bigint := case when packed then 0 else h.next_index end;
    size bigint := case when packed then 0 else h.size end;
begin
    for i in 0 .. jsonb_array_length(segments) - 1 loop
        g := segments -> i;
        data := substring(payload from (g -> 2)::int for (g -> 3)::int);
        size := size + (g -> 1)::int;
        if packed then
            insert into "workflow_stream".stream_packed values (h.id, at_index, size, h.shard, (g -> 0)::int, (g -> 1)::int, data);
        else
            insert into "workflow_stream".stream_segment
            values (h.id, at_index, size, statement_timestamp(), (g -> 0)::int, (g -> 1)::int, data, h.shard);
        end if;
        at_index := at_index + (g -> 0)::int;
    end loop;
end $$;


--
-- Name: append_command(integer, workflow_stream.stream_head, jsonb, bytea, integer, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.append_command(at_shard integer, h workflow_stream.stream_head, c jsonb, payload bytea, wait_millis integer, retention interval, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
declare
    token bigint := c ->> 'token';
    at_index bigint := c ->> 'at';
    sender "workflow_stream".stream_outcome;
begin
    if c ? 'sender' then
        sender := "workflow_stream".check_sender(h, c);
    end if;
    o.verdict := case
        when h.id is null and not c ? 'mediaType' then 'MISSING'
        when h.id is not null and c ? 'createOnly' then
            case when "workflow_stream".has_options(h, c) then 'REPEATED' else 'OPTIONS' end
        when token <> coalesce(h.producer, 0) then 'PRODUCER'
        when at_index < h.next_index then 'INDEX'
        when sender.verdict = 'REPEATED' then 'REPEATED'
        when h.state <> 'OPEN' then
            case when c ? 'completes' and c -> 'segments' = '[]' and not c ? 'sender' then 'REPEATED' else 'ENDED' end
        when token is null and h.producer is not null then 'PRODUCER'
        when c ->> 'requiredType' <> "workflow_stream".essence(h.media_type) then 'MEDIA_TYPE'
        when h.kind & (c ->> 'kinds')::int = 0 then 'KIND'
        when at_index > coalesce(h.next_index, 0) then 'INDEX'
        when sender.verdict is not null then sender.verdict
        when decode(c ->> 'orderKey', 'hex') <= h.order_key then 'ORDER'
    end;
    o.number := sender.number;
    if o.verdict is null and h.id is null then
        o := "workflow_stream".create_stream(at_shard, c, wait_millis);
        h := "workflow_stream".head_of(at_shard, c ->> 'stream');
    end if;
    if o.verdict is not null then
        return;
    end if;
    if token is null and h.era <> "workflow_stream".era() then
        perform "workflow_stream".begin_era(h);
    end if;
    perform "workflow_stream".add_segments(h, c -> 'segments', payload, false);
    h := "workflow_stream".head_of(at_shard, h.name);
    perform "workflow_stream".note_append(h, c);
    if c ? 'completes' then
        perform "workflow_stream".finish(h, 'COMPLETED', null, retention);
    end if;
    o.number := c ->> 'number';
end $$;


--
-- Name: append_segments(integer, text[], integer[], text[], bigint[], bigint[], integer[], integer[], integer[], bytea); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.append_segments(at_shard integer, names text[], kinds integer[], types text[], tokens bigint[], at_indexes bigint[], counts integer[], sizes integer[], starts integer[], payload bytea, OUT stored bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    this_era bigint := "workflow_stream".era();
begin
    if current_setting('transaction_isolation') <> 'read committed' or not "workflow_stream".hold_shard(at_shard) then
        return;
    end if;
    -- The locks come first, so that the next statement's snapshot has every earlier append.
    for i in 1 .. cardinality(names) loop
        if not pg_try_advisory_xact_lock("workflow_stream".lock_key(names[i])) then
            names[i] := null;
        end if;
    end loop;
    stored := array(
        select array[e.i, h.id, h.next_index, h.size, h.era_tag]
        from (select generate_subscripts(names, 1) as i) e
        cross join lateral (
            select s.id, s.state, s.kind, s.producer, s.expires_at, s.idle_ttl, s.compact_at, s.compacted_to, s.era,
                   s.media_type, "workflow_stream".era_tag(s.first_era, s.era),
                   coalesce(t.first_index + t.chunk_count, 0) as next_index, coalesce(t.end_offset, 0) as size
            from "workflow_stream".stream s left join lateral (
                select g.first_index, g.chunk_count, g.end_offset from "workflow_stream".stream_segment g
                where "workflow_stream".same_shard(g.shard, at_shard) and g.stream_id = s.id order by g.first_index desc limit 1) t on true
            where "workflow_stream".same_shard(s.shard, at_shard) and s.name = names[e.i] limit 1) h
        where h.state = 'OPEN' and h.kind & kinds[e.i] <> 0
          and coalesce(h.producer = tokens[e.i], tokens[e.i] = 0 and h.era = this_era)
          and (at_indexes[e.i] < 0 or at_indexes[e.i] = h.next_index)
          and (types[e.i] is null or types[e.i] = h.media_type or types[e.i] = "workflow_stream".essence(h.media_type))
          and (h.expires_at is null or h.expires_at > statement_timestamp() + coalesce(h.idle_ttl, '0'))
          and not "workflow_stream".needs_compaction(h.compact_at, h.next_index - h.compacted_to));
    insert into "workflow_stream".stream_segment
    select stored[a.n][2], stored[a.n][3], stored[a.n][4] + sizes[a.i], statement_timestamp(), counts[a.i], sizes[a.i],
           substring(payload from starts[a.i] for starts[a.i + 1] - starts[a.i]), at_shard
    from (select n, stored[n][1]::int as i from (select generate_subscripts(stored, 1) as n) s) a;
end $$;


--
-- Name: apply_retention(integer, interval, bigint, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.apply_retention(at_shard integer, span interval, after_id bigint, max_streams integer, OUT last_id bigint, OUT stamped bigint) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    moment timestamptz := statement_timestamp();
begin
    select max(x.id) into last_id
    from (select s.id from "workflow_stream".stream s where s.shard = at_shard and s.id > after_id order by s.id limit max_streams) x;
    update "workflow_stream".stream s
    set retained_until = "workflow_stream".later(s.ended_at, span), purge_at = least(s.purge_at, "workflow_stream".later(s.ended_at, span))
    where s.shard = at_shard and s.id > after_id and s.id <= last_id and s.state not in ('OPEN', 'DELETED')
      and s.retention is null and coalesce(least(s.expires_at, s.retained_until) > moment, true);
    get diagnostics stamped = row_count;
end $$;


--
-- Name: begin_era(workflow_stream.stream_head); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.begin_era(h workflow_stream.stream_head) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
    this_era bigint := "workflow_stream".era();
    eras jsonb := coalesce(h.past_eras, '{}') || jsonb_build_object(h.era, h.next_index);
begin
    if h.era <> this_era then
        update "workflow_stream".stream s set era = this_era, first_era = coalesce(s.first_era, s.era), past_eras = eras
        where s.shard = h.shard and s.id = h.id;
    end if;
end $$;


--
-- Name: check_sender(workflow_stream.stream_head, jsonb); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.check_sender(h workflow_stream.stream_head, c jsonb, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
declare
    its_epoch bigint := c ->> 'epoch';
    its_number bigint := c ->> 'number';
    p "workflow_stream".stream_sender;
begin
    select * into p from "workflow_stream".stream_sender x
    where x.shard = h.shard and x.stream_id = h.id and x.sender = c ->> 'sender';
    if its_epoch = p.epoch and (its_number = p.number and p.ended or its_number <= p.number and h.state = 'OPEN') then
        o := row('REPEATED', null, p.number, null);
    elsif its_epoch < p.epoch then
        o := row('SENDER_EPOCH', null, p.epoch, null);
    elsif its_epoch = p.epoch and its_number <> p.number + 1 then
        o := row('SENDER_NUMBER', null, p.number + 1, null);
    elsif its_epoch is distinct from p.epoch and its_number <> 0 then
        o := row('SENDER_NUMBER', null, case when p.epoch is null then 0 end, null); -- none for a bad new epoch
    end if;
end $$;


--
-- Name: claim_command(integer, workflow_stream.stream_head, jsonb, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.claim_command(at_shard integer, h workflow_stream.stream_head, c jsonb, wait_millis integer, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
declare
    token bigint := c ->> 'token';
    only_id bigint := c ->> 'id';
    its_lease interval := c ->> 'lease';
    its_grace interval := c ->> 'grace';
    its_retention interval := case when only_id is null then c ->> 'retention' end;
begin
    if h.id is null and (only_id is null or "workflow_stream".was_lost(at_shard, only_id)) then
        o := "workflow_stream".create_stream(at_shard, c, wait_millis);
        return;
    end if;
    o.verdict := case
        when h.id is null or h.id <> only_id then 'MISSING'
        when h.state <> 'OPEN' and (only_id is null or h.producer in (token, (c ->> 'replacing')::bigint)) then 'ENDED'
        when h.producer = token then 'REPEATED'
        when only_id is not null then case when h.state <> 'OPEN' or h.next_index > (c ->> 'at')::bigint
            or coalesce(h.producer, 0) <> (c ->> 'replacing')::bigint then 'PRODUCER' end
        when h.producer is not null and not c ? 'takeOver' then 'PRODUCER'
        when (c ->> 'kind')::int not in (4, h.kind) then 'MEDIA_TYPE'
    end;
    if o.verdict is null then
        perform "workflow_stream".begin_era(h);
        update "workflow_stream".stream s
        set producer = token, lease = its_lease, grace = coalesce(its_grace, s.grace),
            retention = coalesce(its_retention, s.retention)
        where s.shard = h.shard and s.id = h.id;
        o.displaced := h.producer;
    end if;
end $$;


--
-- Name: claim_compaction(integer, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.claim_compaction(at_shard integer, delay interval) RETURNS TABLE(id bigint, name text, from_index bigint, claim timestamp with time zone)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    select s.id, s.name, s.compacted_to, statement_timestamp() + interval '1 minute' into id, name, from_index, claim
    from "workflow_stream".stream s where s.shard = at_shard and s.compact_at <= statement_timestamp() - delay
    order by s.compact_at limit 1 for no key update skip locked;
    if found then
        update "workflow_stream".stream s set compact_at = claim where s.shard = at_shard and s.id = claim_compaction.id;
        return next;
    end if;
end $$;


--
-- Name: compact(integer, bigint, bigint, bigint, timestamp with time zone, bigint[], integer[], integer[], bytea); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.compact(at_shard integer, id bigint, from_index bigint, to_index bigint, claim timestamp with time zone, first_indexes bigint[], counts integer[], starts integer[], payload bytea) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    old record;
begin
    if not "workflow_stream".hold_shard(at_shard) then
        return false;
    end if;
    perform from "workflow_stream".stream s
    where s.shard = at_shard and s.id = compact.id and s.name is not null and s.compacted_to = from_index
    for no key update skip locked;
    if not found then
        return false;
    end if;
    for i in 1 .. cardinality(counts) loop
        select sum(g.chunk_count) as chunks, sum(g.byte_size) as bytes, max(g.end_offset) as end_offset,
               max(g.appended_at) as appended_at
        into old from "workflow_stream".stream_segment g
        where g.shard = at_shard and g.stream_id = id
          and g.first_index >= first_indexes[i] and g.first_index < first_indexes[i] + counts[i];
        if old.chunks is distinct from counts[i] then
            raise 'the segments of stream % changed at index %', id, first_indexes[i];
        end if;
        delete from "workflow_stream".stream_segment g
        where g.shard = at_shard and g.stream_id = id
          and g.first_index >= first_indexes[i] and g.first_index < first_indexes[i] + counts[i];
        insert into "workflow_stream".stream_segment
        values (id, first_indexes[i], old.end_offset, old.appended_at, counts[i], old.bytes,
                substring(payload from starts[i] for starts[i + 1] - starts[i]), at_shard);
    end loop;
    update "workflow_stream".stream s
    set compacted_to = to_index, compact_at = case when s.compact_at = claim then null else s.compact_at end
    where s.shard = at_shard and s.id = compact.id;
    return true;
end $$;


--
-- Name: create_stream(integer, jsonb, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.create_stream(at_shard integer, c jsonb, wait_millis integer, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
declare
    run_name text := split_part(c ->> 'stream', '/', 1);
    lost_id bigint := c ->> 'id';
    is_alone boolean := c ? 'alone' and lost_id is null;
    ttl interval := c ->> 'idleTtl';
    expiry timestamptz := coalesce((c ->> 'expiresAt')::timestamptz, "workflow_stream".renewed(ttl));
    in_order boolean := wait_millis = 0 and lost_id is null
        and current_setting('transaction_isolation') = 'read committed';
    its_era bigint := case when lost_id is null then "workflow_stream".era() else 0 end;
    its_id bigint;
begin
    if is_alone then
        o := "workflow_stream".run_refusal(at_shard, run_name, wait_millis);
    end if;
    if in_order then
        in_order := pg_try_advisory_xact_lock("workflow_stream".place_lock(run_name));
    end if;
    while o.verdict is null loop
        its_id := coalesce(lost_id, "workflow_stream".new_id(at_shard));
        insert into "workflow_stream".stream (
            shard, id, name, run, media_type, kind, idle_ttl, expires_at, purge_at, alone, era, producer, lease, grace,
            retention, place)
        values (at_shard, its_id, c ->> 'stream', run_name, c ->> 'mediaType', (c ->> 'kind')::int, ttl, expiry, expiry,
                is_alone, its_era, (c ->> 'token')::bigint, (c ->> 'lease')::interval, (c ->> 'grace')::interval,
                (c ->> 'retention')::interval, case when not in_order then 0 end)
        on conflict do nothing;
        exit when found; -- Otherwise another stream got the same microsecond.
        o.verdict := case when lost_id is not null then 'MISSING' end;
    end loop;
end $$;


--
-- Name: delete_command(workflow_stream.stream_head); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.delete_command(h workflow_stream.stream_head, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
begin
    if h.id is null then
        o.verdict := 'REPEATED';
    else
        perform "workflow_stream".discard(h.shard, h.id);
        o.head := "workflow_stream".describe(h);
        o.displaced := h.producer;
    end if;
end $$;


--
-- Name: describe(workflow_stream.stream_head); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.describe(h workflow_stream.stream_head) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    select json_build_array(
        h.id, h.name, h.media_type, h.kind, h.state, h.reason, h.next_index, h.size, "workflow_stream".millis(h.created_at),
        "workflow_stream".millis(greatest(h.created_at, h.appended_at, h.ended_at)), "workflow_stream".millis(h.ended_at),
        "workflow_stream".millis(h.expires_at), (date_part('epoch', h.idle_ttl) * 1000)::bigint,
        h.state = 'OPEN' and h.producer is not null, "workflow_stream".needs_renewal(h.expires_at, h.idle_ttl),
        h.era, h.past_eras, h.first_era, h.kept_from)::text
$$;


--
-- Name: discard(integer, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.discard(at_shard integer, stream_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    update "workflow_stream".stream s
    set name = null, run = null, state = 'DELETED', reason = null, order_key = null, compact_at = null,
        compacted_to = 0, purge_at = statement_timestamp()
    where s.shard = at_shard and s.id = stream_id;
end $$;


--
-- Name: distribute(integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.distribute(shard_count integer DEFAULT NULL::integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
    relation regclass;
    helper text;
    shard_values int[];
begin
    lock table "workflow_stream".stream in share row exclusive mode;
    if exists (select from pg_dist_partition where logicalrelid = '"workflow_stream".stream'::regclass and partmethod = 'h') then
        return;
    end if;
    set local citus.multi_shard_modify_mode = sequential;
    if "workflow_stream".shards() = '{0}' then
        perform "workflow_stream".key_by_shard();
        shard_count := coalesce(shard_count, 2 * (select greatest(count(*), 1) from pg_dist_node n
                                                  where n.isactive and n.shouldhaveshards and n.noderole = 'primary'));
    else
        shard_count := cardinality("workflow_stream".shards());
    end if;
    perform create_distributed_table('"workflow_stream".stream', 'shard', colocate_with := 'none', shard_count := shard_count);
    foreach relation in array array['"workflow_stream".stream', '"workflow_stream".stream_segment', '"workflow_stream".stream_packed', '"workflow_stream".stream_sender',
                                    '"workflow_stream".stream_event', '"workflow_stream".stream_subscription']
    loop
        if relation <> '"workflow_stream".stream'::regclass then
            perform create_distributed_table(relation, 'shard', colocate_with := '"workflow_stream".stream');
        end if;
        perform truncate_local_data_after_distributing_table(relation);
    end loop;
    perform citus_add_local_table_to_metadata('"workflow_stream".stream_two_phase');
    -- Citus hashes these values. The nth lands in the nth of its shards, and leaves the remainder n. See new_id().
    shard_values := array(
        select (select v from generate_series(shard_count + d.n, 10000 * shard_count, shard_count) v
                where get_shard_id_for_distribution_column('"workflow_stream".stream', v) = d.shardid limit 1)
        from (select shardid, (row_number() over (order by shardid) - 1)::int as n from pg_dist_shard
              where logicalrelid = '"workflow_stream".stream'::regclass) d order by d.n);
    execute format('create or replace function "workflow_stream".shards() returns int[] language sql immutable as %L',
                   format('select %L::int[]', shard_values));
    -- Citus has kept the functions that mention a table from the workers. Defining them again sends them.
    for helper in select pg_get_functiondef(p.oid) from pg_proc p where p.pronamespace = '"workflow_stream"'::regnamespace order by p.oid loop
        execute helper;
    end loop;
    perform "workflow_stream".prepare_calls();
end $$;


--
-- Name: end_command(workflow_stream.stream_head, jsonb, bytea, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.end_command(h workflow_stream.stream_head, c jsonb, payload bytea, retention interval, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
declare
    token bigint := c ->> 'token';
    repacks boolean := c -> 'segments' <> '[]' and (c ->> 'at')::bigint = h.next_index and h.kept_from = 0;
begin
    o.verdict := case
        when h.id is null then 'MISSING'
        when token <> coalesce(h.producer, 0) then 'PRODUCER'
        when h.state <> 'OPEN' then 'REPEATED'
        when token is null and h.producer is not null and c ->> 'state' = 'COMPLETED' then 'PRODUCER'
        when (c ->> 'at')::bigint > h.next_index then 'INDEX'
    end;
    if o.verdict is null then
        perform "workflow_stream".finish(h, c ->> 'state', c ->> 'reason', retention, repacks);
        if repacks then -- The row is locked now, which keeps compaction away.
            h := "workflow_stream".head_of(h.shard, h.name); -- First, or it would have to step over every deleted segment.
            o.head := "workflow_stream".describe(h);
            delete from "workflow_stream".stream_segment g where g.shard = h.shard and g.stream_id = h.id;
            perform "workflow_stream".add_segments(h, c -> 'segments', payload, true);
        end if;
        o.displaced := nullif(h.producer, token);
    end if;
end $$;


--
-- Name: era_tag(bigint, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.era_tag(first_era bigint, era bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    select case when first_era is null then 1 else era end
$$;


--
-- Name: essence(text); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.essence(media_type text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    select lower(btrim(split_part(media_type, ';', 1)) collate "C")
$$;


--
-- Name: exchange_events(integer, text[], bigint[], text[], text[], integer[], interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.exchange_events(at_shard integer, groups text[], ids bigint[], verdicts text[], wanted text[], counts integer[], claim interval) RETURNS TABLE(group_name text, stream_id bigint, name text, state text, reason text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    moment timestamptz := statement_timestamp();
    due timestamptz;
    rows tid[];
begin
    -- Each row is found by its id alone, so that the plan cannot walk all the events of a group.
    for i in 1 .. cardinality(ids) loop
        if verdicts[i] = 'HANDLED' then
            delete from "workflow_stream".stream_event e
            where e.shard = at_shard and e.stream_id = ids[i] and e.group_name is not distinct from groups[i];
        elsif verdicts[i] = 'FAILED' then
            update "workflow_stream".stream_event e
            set attempts = e.attempts + 1, due_at = "workflow_stream".later(moment, interval '1 second' * 2 ^ least(e.attempts, 9))
            where e.shard = at_shard and e.stream_id = ids[i] and e.group_name is not distinct from groups[i];
        else
            due := case when verdicts[i] = 'HELD' then moment + claim else moment end;
            update "workflow_stream".stream_event e set due_at = due
            where e.shard = at_shard and e.stream_id = ids[i] and e.group_name is not distinct from groups[i];
        end if;
    end loop;
    for i in 1 .. cardinality(wanted) loop
        rows := array(
            select e.ctid from "workflow_stream".stream_event e
            where e.shard = at_shard and e.group_name = wanted[i] and e.due_at <= moment
            order by e.due_at limit counts[i] for update skip locked);
        continue when rows = '{}';
        return query
        update "workflow_stream".stream_event e set due_at = moment + claim where e.shard = at_shard and e.ctid = any (rows)
        returning e.group_name, e.stream_id, e.name, e.state, e.reason;
    end loop;
end $$;


--
-- Name: finish(workflow_stream.stream_head, text, text, interval, boolean); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.finish(h workflow_stream.stream_head, end_state text, why text, retention interval, packed boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
    moment timestamptz := statement_timestamp();
    retained timestamptz := moment + coalesce(h.retention, retention);
    expiry timestamptz := coalesce("workflow_stream".renewed(h.idle_ttl), h.expires_at);
    subscriber text;
begin
    update "workflow_stream".stream s
    set state = end_state, reason = why, ended_at = moment, expires_at = expiry, retained_until = retained,
        purge_at = least(s.purge_at, retained),
        packed_chunks = case when packed then h.next_index else 0 end,
        packed_size = case when packed then h.size else 0 end,
        compacted_to = case when packed then h.next_index else s.compacted_to end,
        compact_at = case when packed then null when h.tail_index - s.compacted_to >= 8 then moment else s.compact_at end
    where s.shard = h.shard and s.id = h.id;
    for subscriber in
        select u.group_name from "workflow_stream".stream_subscription u
        where u.shard = h.shard and u.group_name >= '' and u.expires_at > moment
    loop
        insert into "workflow_stream".stream_event (shard, group_name, stream_id, name, state, reason)
        values (h.shard, subscriber, h.id, h.name, end_state, why);
    end loop;
end $$;


--
-- Name: follow_run(integer, text, bigint, bigint, bigint[], integer, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.follow_run(at_shard integer, run_name text, mark bigint, anchor bigint, resumed bigint[], max_streams integer, max_open integer) RETURNS TABLE(place bigint, id bigint, name text, is_open boolean, head text)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    id := (select s.id from "workflow_stream".stream s where s.shard = at_shard order by s.id desc limit 1);
    if "workflow_stream".mark_was_lost(at_shard, mark, anchor) then
        name := 'LOST';
    elsif exists (select from "workflow_stream".stream s where s.shard = at_shard and coalesce(s.run, '') = run_name
                  and s.state = 'OPEN' and "workflow_stream".unexpired(s.expires_at, null) offset max_open) then
        name := 'CROWDED';
    end if;
    return next;
    if name is not null then
        return;
    end if;
    perform "workflow_stream".place_streams(at_shard, run_name, max_streams);
    if resumed <> '{}' then
        return query
        select null::bigint, h.id, null::text, null::boolean, "workflow_stream".describe(h) from "workflow_stream".heads_of(at_shard, resumed) h
        where h.run = run_name and "workflow_stream".unexpired(h.expires_at, h.retained_until);
    end if;
    return query select a.*, null::text from "workflow_stream".streams_after(at_shard, run_name, mark, max_streams) a;
end $$;


--
-- Name: forgotten_at(bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.forgotten_at(id bigint) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    select to_timestamp(least(id / 1000000, 9000000000) + 3600)
$$;


--
-- Name: free_segments(integer, bigint, bigint, bigint, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.free_segments(at_shard integer, id bigint, from_index bigint, to_index bigint, max_bytes bigint, OUT end_index bigint, OUT cost bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
begin
    select coalesce(max(p.next_index) filter (where p.total - p.own < max_bytes), from_index), coalesce(max(p.total), 0)
    into end_index, cost
    from (select g.first_index + g.chunk_count as next_index, g.byte_size + 1024 as own,
                 sum(g.byte_size + 1024) over (order by g.first_index rows unbounded preceding) as total
          from "workflow_stream".stream_segment g
          where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index and g.first_index < to_index
          order by g.first_index limit max_bytes / 1024 + 1) p;
    delete from "workflow_stream".stream_segment g
    where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index and g.first_index < end_index;
end $$;


--
-- Name: free_trimmed(workflow_stream.stream, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.free_trimmed(s workflow_stream.stream, max_bytes bigint) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
declare
    edge bigint := (select g.first_index from "workflow_stream".stream_segment g
                    where g.shard = s.shard and g.stream_id = s.id and g.first_index <= s.kept_from
                    order by g.first_index desc limit 1);
    batch record := "workflow_stream".free_segments(s.shard, s.id, s.freed_to, edge, max_bytes);
    due timestamptz := case when batch.cost < max_bytes then least(s.expires_at, s.retained_until)
                            else statement_timestamp() end;
begin
    update "workflow_stream".stream_segment g set data = ''
    where g.shard = s.shard and g.stream_id = s.id and g.first_index = edge and edge + g.chunk_count <= s.kept_from;
    delete from "workflow_stream".stream_packed g
    where g.shard = s.shard and g.stream_id = s.id and g.first_index + g.chunk_count <= s.kept_from;
    update "workflow_stream".stream x
    set freed_to = batch.end_index, compacted_to = greatest(x.compacted_to, batch.end_index), purge_at = due
    where x.shard = s.shard and x.id = s.id;
    return batch.cost;
end $$;


--
-- Name: has_options(workflow_stream.stream_head, jsonb); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.has_options(h workflow_stream.stream_head, c jsonb) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    select "workflow_stream".essence(h.media_type) = "workflow_stream".essence(c ->> 'mediaType')
        and h.idle_ttl is not distinct from (c ->> 'idleTtl')::interval
        and (h.idle_ttl is not null or h.expires_at is not distinct from (c ->> 'expiresAt')::timestamptz)
        and (not c ? 'retention' or h.retention is not distinct from (c ->> 'retention')::interval)
$$;


--
-- Name: has_unplaced(integer, text); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.has_unplaced(at_shard integer, run_name text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
begin
    return exists (select from "workflow_stream".stream s where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place = 0
                   and "workflow_stream".unexpired(s.expires_at, s.retained_until));
end $$;


--
-- Name: head_of(integer, text); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.head_of(at_shard integer, stream_name text, OUT h workflow_stream.stream_head) RETURNS workflow_stream.stream_head
    LANGUAGE plpgsql STABLE
    AS $$
begin
    select s.*, coalesce(t.first_index + t.chunk_count, s.packed_chunks), coalesce(t.end_offset, s.packed_size),
           t.first_index, t.appended_at
    into h from "workflow_stream".stream s left join lateral (
        select g.first_index, g.chunk_count, g.end_offset, g.appended_at from "workflow_stream".stream_segment g
        where "workflow_stream".same_shard(g.shard, at_shard) and g.stream_id = s.id order by g.first_index desc limit 1) t on true
    where "workflow_stream".same_shard(s.shard, at_shard) and s.name = stream_name;
end $$;


--
-- Name: heads_of(integer, bigint[]); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.heads_of(at_shard integer, ids bigint[]) RETURNS SETOF workflow_stream.stream_head
    LANGUAGE plpgsql STABLE
    AS $$
begin
    return query
    select s.*, coalesce(t.first_index + t.chunk_count, s.packed_chunks), coalesce(t.end_offset, s.packed_size),
           t.first_index, t.appended_at
    from "workflow_stream".stream s left join lateral (
        select g.first_index, g.chunk_count, g.end_offset, g.appended_at from "workflow_stream".stream_segment g
        where g.shard = at_shard and g.stream_id = s.id order by g.first_index desc limit 1) t on true
    where s.shard = at_shard and s.id = any (ids);
end $$;


--
-- Name: hold_distributed(integer, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.hold_distributed(at_shard integer, wait_millis integer) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '0'
    AS $$
begin
    if at_shard <> all ("workflow_stream".shards()) then
        raise 'this schema has been distributed since this node started; restart the node';
    end if;
    perform set_config('lock_timeout', greatest(wait_millis, 1)::text, true);
    delete from "workflow_stream".stream s where s.shard = at_shard and s.id = 0; -- There is no such row, but Citus takes its lock.
    if not exists (select from pg_dist_placement p join pg_dist_local_group using (groupid)
                   where p.shardid = get_shard_id_for_distribution_column('"workflow_stream".stream', at_shard)) then
        raise 'shard % has just moved, or Citus did not pass the call to its worker', at_shard
        using errcode = 'serialization_failure';
    end if;
    return true;
exception when lock_not_available then
    return false;
end $$;


--
-- Name: hold_shard(integer, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.hold_shard(at_shard integer, wait_millis integer DEFAULT 0) RETURNS boolean
    LANGUAGE sql
    AS $$
    select "workflow_stream".shards() = '{0}' or "workflow_stream".hold_distributed(at_shard, wait_millis)
$$;


--
-- Name: keep_leases(integer, bigint[], bigint[], integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.keep_leases(at_shard integer, ids bigint[], tokens bigint[], renewed integer, OUT era bigint, OUT lost bigint[]) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    moment timestamptz := statement_timestamp();
    held bigint[];
begin
    if renewed > 0 then
        -- The limit keeps the state from the planner, which might else walk every open stream for each entry.
        held := array(
            select x.id from unnest(ids[:renewed], tokens[:renewed]) e (id, token) cross join lateral (
                select s.id, s.state, s.producer from "workflow_stream".stream s where s.shard = at_shard and s.id = e.id
                limit 1 for no key update skip locked) x
            where x.producer = e.token and x.state = 'OPEN');
        update "workflow_stream".stream s set renewed_at = moment where s.shard = at_shard and s.id = any (held);
    end if;
    era := "workflow_stream".era();
    lost := array(
        select e.token from unnest(ids, tokens) e (id, token)
        left join lateral (select s.state, s.producer, s.expires_at from "workflow_stream".stream s
                           where s.shard = at_shard and s.id = e.id limit 1) x on true
        where not coalesce(x.state = 'OPEN' and x.producer = e.token and "workflow_stream".unexpired(x.expires_at, null), false));
end $$;


--
-- Name: key_by_shard(); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.key_by_shard() RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
    relation text;
    key text;
begin
    if exists (select from "workflow_stream".stream s where s.name is not null) then
        raise 'the schema already holds streams that are not distributed';
    end if;
    for relation, key in values
        ('stream', 'id'), ('stream_segment', 'stream_id, first_index'), ('stream_packed', 'stream_id, first_index'),
        ('stream_sender', 'stream_id, sender'), ('stream_event', 'stream_id, group_name'),
        ('stream_subscription', 'group_name')
    loop
        execute format('truncate "workflow_stream".%1$I; alter table "workflow_stream".%1$I drop constraint %2$I, add constraint %2$I primary key (%3$s, shard)',
                       relation, relation || '_pkey', key);
    end loop;
    alter table "workflow_stream".stream drop constraint stream_name_key, add constraint stream_name_key unique (name, shard);
    drop index "workflow_stream".stream_alone_in_run;
    create unique index stream_alone_in_run on "workflow_stream".stream (run, shard) where alone and state = 'OPEN';
end $_$;


--
-- Name: later(timestamp with time zone, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.later(t timestamp with time zone, span interval) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    AS $$
    select timezone('UTC', timezone('UTC', t) + span)
$$;


--
-- Name: list_leases(integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.list_leases(at_shard integer) RETURNS TABLE(id bigint, name text, token bigint, renewal bigint, term_millis bigint)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    update "workflow_stream".stream s set renewed_at = null where s.shard = at_shard and s.id = 0;
    return query
    select s.id, s.name, s.producer, coalesce("workflow_stream".millis(s.renewed_at), 0),
           (date_part('epoch', s.lease) * 1000)::bigint
    from "workflow_stream".stream s where s.shard = at_shard and s.state = 'OPEN' and s.producer is not null order by s.id;
end $$;


--
-- Name: list_streams(integer, text, bigint, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.list_streams(at_shard integer, run_name text, before_id bigint, max_streams integer) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    ids bigint[];
begin
    if run_name is null then
        ids := array(select s.id from "workflow_stream".stream s
                     where s.shard = at_shard and s.id < before_id and s.state <> 'DELETED'
                       and "workflow_stream".unexpired(s.expires_at, s.retained_until)
                     order by s.id desc limit max_streams);
    else -- Ordered by both columns of the run's index, which the primary key cannot offer.
        ids := array(select s.id from "workflow_stream".stream s
                     where s.shard = at_shard and s.run >= run_name and (s.run, s.id) < (run_name, before_id)
                       and "workflow_stream".unexpired(s.expires_at, s.retained_until)
                     order by s.run desc, s.id desc limit max_streams);
    end if;
    return query select "workflow_stream".describe(h) from "workflow_stream".heads_of(at_shard, ids) h;
end $$;


--
-- Name: lock_key(text); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.lock_key(name text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    select hashtextextended('"workflow_stream"/' || name, 0)
$$;


--
-- Name: mark_was_lost(integer, bigint, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.mark_was_lost(at_shard integer, mark bigint, anchor bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
begin
    return mark <> 0 and coalesce(
        (select coalesce(s.place, s.id) <> mark from "workflow_stream".stream s where s.shard = at_shard and s.id = anchor),
        "workflow_stream".forgotten_at(anchor) > statement_timestamp());
end $$;


--
-- Name: millis(timestamp with time zone); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.millis(t timestamp with time zone) RETURNS bigint
    LANGUAGE sql STABLE
    AS $$
    select (date_part('epoch', t) * 1000)::bigint
$$;


--
-- Name: needs_compaction(timestamp with time zone, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.needs_compaction(compact_at timestamp with time zone, loose_chunks bigint) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    select compact_at is null and loose_chunks >= 1024
$$;


--
-- Name: needs_renewal(timestamp with time zone, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.needs_renewal(expires_at timestamp with time zone, idle_ttl interval) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    select coalesce(expires_at < statement_timestamp() + idle_ttl, false)
$$;


--
-- Name: new_id(integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.new_id(at_shard integer) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
declare
    step int := cardinality("workflow_stream".shards());
    by_clock bigint := (date_part('epoch', clock_timestamp()) * 1000000)::bigint / step * step + at_shard % step;
    next_id bigint := (select s.id from "workflow_stream".stream s where s.shard = at_shard order by s.id desc limit 1) + step;
begin
    if next_id is null or next_id < by_clock then
        return by_clock;
    end if;
    -- The clock has stepped back. The lock steps over ids that open transactions have taken.
    while not pg_try_advisory_xact_lock("workflow_stream".lock_key('/' || next_id)) loop
        next_id := next_id + step;
    end loop;
    return next_id;
end $$;


--
-- Name: note_append(workflow_stream.stream_head, jsonb); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.note_append(h workflow_stream.stream_head, c jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
    expiry timestamptz := coalesce("workflow_stream".renewed(h.idle_ttl), h.expires_at);
    due timestamptz := case when "workflow_stream".needs_compaction(h.compact_at, h.next_index - h.compacted_to)
                            then statement_timestamp() end;
begin
    if c ? 'sender' then
        insert into "workflow_stream".stream_sender
        values (h.id, c ->> 'sender', (c ->> 'epoch')::bigint, (c ->> 'number')::bigint, c ? 'completes', h.shard)
        on conflict on constraint stream_sender_pkey
        do update set epoch = excluded.epoch, number = excluded.number, ended = excluded.ended;
    end if;
    if c ? 'orderKey' or due is not null or "workflow_stream".needs_renewal(h.expires_at, h.idle_ttl) then
        update "workflow_stream".stream s
        set order_key = coalesce(decode(c ->> 'orderKey', 'hex'), s.order_key), expires_at = expiry,
            compact_at = coalesce(due, s.compact_at)
        where s.shard = h.shard and s.id = h.id;
    end if;
end $$;


--
-- Name: open_stream_in(integer, text); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.open_stream_in(at_shard integer, run_name text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
declare
    its_name text := (select s.name from "workflow_stream".stream s where s.shard = at_shard and coalesce(s.run, '') = run_name
                      and s.state = 'OPEN' and "workflow_stream".unexpired(s.expires_at, null) limit 1);
begin
    return case when its_name is not null then "workflow_stream".describe("workflow_stream".head_of(at_shard, its_name)) end;
end $$;


--
-- Name: place_lock(text); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.place_lock(run_name text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    select "workflow_stream".lock_key(run_name || '//')
$$;


--
-- Name: place_streams(integer, text, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.place_streams(at_shard integer, run_name text, max_streams integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
    ids bigint[];
    step int := cardinality("workflow_stream".shards());
    first_place bigint;
    last_place bigint;
begin
    if not "workflow_stream".has_unplaced(at_shard, run_name) or current_setting('transaction_read_only')::boolean then
        return;
    end if;
    if "workflow_stream".hold_shard(at_shard, 1000) and "workflow_stream".wait_for_lock("workflow_stream".place_lock(run_name), 1000) then
        ids := array(select s.id from "workflow_stream".stream s where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place = 0
                     and "workflow_stream".unexpired(s.expires_at, s.retained_until)
                     limit max_streams for no key update skip locked);
    end if;
    if cardinality(ids) > 0 then
        first_place := "workflow_stream".new_id(at_shard);
        last_place := first_place + step * (cardinality(ids) - 1);
        update "workflow_stream".stream s set place = first_place + step * (array_position(ids, s.id) - 1)
        where s.shard = at_shard and s.id = any (ids);
        -- A row like a deleted stream's keeps later ids above these places, even if the clock steps back.
        insert into "workflow_stream".stream (shard, id, media_type, kind, state, purge_at)
        values (at_shard, last_place, '', 0, 'DELETED', "workflow_stream".forgotten_at(last_place)) on conflict do nothing;
    end if;
end $$;


--
-- Name: prepare_calls(); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.prepare_calls() RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
    call regprocedure;
begin
    for call in
        select p.oid from pg_proc p where p.pronamespace = '"workflow_stream"'::regnamespace and p.proname in (
            'read_page', 'read_tails', 'list_streams', 'renew_ttl', 'was_lost', 'append_segments', 'run_commands',
            'subscribe', 'exchange_events', 'follow_run', 'runs_with_news', 'keep_leases', 'list_leases',
            'apply_retention', 'purge', 'purge_events', 'claim_compaction', 'read_loose', 'compact')
    loop
        if "workflow_stream".shards() = '{0}' then
            execute format('alter function %s set plan_cache_mode = force_generic_plan', call);
        else
            execute format('alter function %s reset plan_cache_mode', call);
            perform create_distributed_function(call, '$1', colocate_with := '"workflow_stream".stream', force_delegation := true);
        end if;
    end loop;
end $_$;


--
-- Name: purge(integer, integer, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.purge(at_shard integer, max_streams integer, max_bytes bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    due record;
    s "workflow_stream".stream;
    batch record;
    worked boolean := false;
    forgotten timestamptz;
begin
    for due in
        select x.id from "workflow_stream".stream x where x.shard = at_shard and x.purge_at <= statement_timestamp()
        order by x.purge_at limit max_streams
    loop
        exit when max_bytes <= 0 or not "workflow_stream".hold_shard(at_shard);
        select * into s from "workflow_stream".stream x where x.shard = at_shard and x.id = due.id for update skip locked;
        continue when not found;
        if s.name is not null then
            if "workflow_stream".unexpired(s.expires_at, s.retained_until) then
                worked := true;
                max_bytes := max_bytes - "workflow_stream".free_trimmed(s, max_bytes);
                continue;
            end if;
            continue when not pg_try_advisory_xact_lock("workflow_stream".lock_key(s.name));
            s.compacted_to := 0;
        end if;
        worked := true;
        batch := "workflow_stream".free_segments(s.shard, s.id, s.compacted_to, 9223372036854775807, max_bytes);
        max_bytes := max_bytes - batch.cost;
        if s.packed_chunks > 0 then
            delete from "workflow_stream".stream_packed g where g.shard = at_shard and g.stream_id = s.id;
            max_bytes := max_bytes - case when found then s.packed_size else 0 end;
        end if;
        forgotten := "workflow_stream".forgotten_at(s.id);
        if max_bytes > 0 then
            delete from "workflow_stream".stream_sender x where x.shard = at_shard and x.stream_id = s.id;
            if forgotten <= statement_timestamp() then
                delete from "workflow_stream".stream x where x.shard = at_shard and x.id = s.id;
                continue;
            end if;
        end if;
        perform "workflow_stream".discard(at_shard, s.id);
        update "workflow_stream".stream x
        set compacted_to = batch.end_index, purge_at = case when max_bytes > 0 then forgotten else x.purge_at end
        where x.shard = at_shard and x.id = s.id;
    end loop;
    return worked;
end $$;


--
-- Name: purge_events(integer, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.purge_events(at_shard integer, max_events integer) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    lapsed text;
    rows tid[];
    yesterday timestamptz := statement_timestamp() - interval '1 day';
begin
    for lapsed in
        select u.group_name from "workflow_stream".stream_subscription u
        where u.shard = at_shard and u.group_name >= '' and u.expires_at <= statement_timestamp() for update skip locked
    loop
        rows := array(select x.ctid from "workflow_stream".stream_event x where x.shard = at_shard and x.group_name = lapsed
                      order by x.due_at limit max_events for update skip locked);
        delete from "workflow_stream".stream_event e where e.shard = at_shard and e.ctid = any (rows);
        if found then
            return true;
        end if;
        delete from "workflow_stream".stream_subscription u
        where u.shard = at_shard and u.group_name = lapsed and u.expires_at <= yesterday;
    end loop;
    return false;
end $$;


--
-- Name: read_loose(integer, bigint, bigint, integer, integer, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.read_loose(at_shard integer, id bigint, from_index bigint, small integer, max_segments integer, max_bytes integer) RETURNS TABLE(first_index bigint, chunk_count integer, data bytea, is_tail boolean)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    return query
    select p.first_index, p.chunk_count, case when p.is_small then nullif(p.data, '') end,
           p.first_index = (select t.first_index from "workflow_stream".stream_segment t
                            where t.shard = at_shard and t.stream_id = id order by t.first_index desc limit 1)
    from (select g.first_index, g.chunk_count, g.data, g.byte_size + 4 * g.chunk_count < small as is_small,
                 sum(g.byte_size + 4 * g.chunk_count) filter (where g.byte_size + 4 * g.chunk_count < small)
                     over (order by g.first_index rows unbounded preceding) as bytes
          from "workflow_stream".stream_segment g where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index
          order by g.first_index limit max_segments) p
    where coalesce(p.bytes, 0) <= max_bytes;
end $$;


--
-- Name: read_page(integer, text, bigint, boolean, integer, integer, bigint, boolean); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.read_page(at_shard integer, stream_name text, start bigint, backwards boolean, max_segments integer, max_chunks integer, max_bytes bigint, guess boolean) RETURNS TABLE(first_index bigint, data bytea, head text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    h "workflow_stream".stream_head := "workflow_stream".head_of(at_shard, stream_name);
    anchor_size int;
    index_limit bigint;
    offset_limit bigint;
begin
    if h.id is null or not "workflow_stream".unexpired(h.expires_at, h.retained_until) then
        return;
    end if;
    start := case when start < 0 then greatest(h.kept_from, h.next_index + start) else start end;
    start := case when backwards then least(start, h.next_index - 1) else start end;
    first_index := start;
    head := "workflow_stream".describe(h);
    return next;
    if max_segments = 0 or start < h.kept_from or start >= h.next_index then
        return;
    end if;
    if h.packed_chunks > 0 then
        select g.first_index, g.data, null, g.byte_size, g.end_offset
        into first_index, data, head, anchor_size, offset_limit from "workflow_stream".stream_packed g
        where g.shard = at_shard and g.stream_id = h.id and g.first_index <= start order by g.first_index desc limit 1;
    else
        select g.first_index, g.data, null, g.byte_size, g.end_offset
        into first_index, data, head, anchor_size, offset_limit from "workflow_stream".stream_segment g
        where g.shard = at_shard and g.stream_id = h.id and g.first_index <= start order by g.first_index desc limit 1;
    end if;
    if guess and anchor_size > max_bytes then
        return;
    end if;
    return next;
    if max_segments = 1 then
        return;
    end if;
    index_limit := case when backwards then greatest(start + 1 - max_chunks, h.kept_from) else start + max_chunks end;
    offset_limit := case when backwards then offset_limit - max_bytes else offset_limit - anchor_size + max_bytes end;
    if h.packed_chunks > 0 then -- It has only a few.
        return query
        select g.first_index, g.data, null from "workflow_stream".stream_packed g
        where g.shard = at_shard and g.stream_id = h.id and case when backwards
            then g.first_index < read_page.first_index and g.first_index + g.chunk_count > index_limit
                and g.end_offset - g.byte_size >= offset_limit
            else g.first_index > read_page.first_index and g.first_index < index_limit and g.end_offset <= offset_limit end
        order by abs(g.first_index - start) limit max_segments - 1;
        return;
    end if;
    -- The same segments either way, nearest first. Citus cannot inline a function, and one that is called costs a tenth.
    if anchor_size < 2048 then
        return query
        select case when backwards then min(b.first_index) else max(b.first_index) end,
               string_agg(b.data, '' order by abs(b.first_index - start)), null
        from (
            select p.first_index, p.data from (
                select g.first_index, g.data, g.end_offset from "workflow_stream".stream_segment g
                where not backwards and "workflow_stream".same_shard(g.shard, at_shard) and g.stream_id = h.id
                  and g.first_index > read_page.first_index and g.first_index < index_limit
                order by g.first_index limit max_segments - 1) p
            where p.end_offset <= offset_limit
            union all
            select p.first_index, p.data from (
                select g.first_index, g.chunk_count, g.data, g.end_offset - g.byte_size as offset_before
                from "workflow_stream".stream_segment g
                where backwards and "workflow_stream".same_shard(g.shard, at_shard) and g.stream_id = h.id
                  and g.first_index < read_page.first_index
                order by g.first_index desc limit max_segments - 1) p
            where p.first_index + p.chunk_count > index_limit and p.offset_before >= offset_limit) b;
    else
        return query
        select p.first_index, p.data, null::text from (
            select g.first_index, g.data, g.end_offset from "workflow_stream".stream_segment g
            where not backwards and "workflow_stream".same_shard(g.shard, at_shard) and g.stream_id = h.id
              and g.first_index > read_page.first_index and g.first_index < index_limit
            order by g.first_index limit max_segments - 1) p
        where p.end_offset <= offset_limit
        union all
        select p.first_index, p.data, null::text from (
            select g.first_index, g.chunk_count, g.data, g.end_offset - g.byte_size as offset_before
            from "workflow_stream".stream_segment g
            where backwards and "workflow_stream".same_shard(g.shard, at_shard) and g.stream_id = h.id
              and g.first_index < read_page.first_index
            order by g.first_index desc limit max_segments - 1) p
        where p.first_index + p.chunk_count > index_limit and p.offset_before >= offset_limit;
    end if;
end $$;


--
-- Name: read_tails(integer, text[], bigint[], bigint[], bigint[], bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.read_tails(at_shard integer, names text[], ids bigint[], eras bigint[], next_indexes bigint[], max_bytes bigint) RETURNS TABLE(entry integer, first_index bigint, data bytea, head text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    return query
    with changed as materialized (
        select e.entry, e.id, e.next_index, h.head,
               case when h.id = e.id and h.kept_from <= e.next_index then h.next_index end as end_index
        from (select generate_series(1, cardinality(ids)) as entry, unnest(names) as name, unnest(ids) as id,
                     unnest(eras) as era, unnest(next_indexes) as next_index) e
        left join lateral (
            select x.id, x.next_index, x.kept_from,
                   case when x.id <> e.id or "workflow_stream".era_tag(x.first_era, x.era) <> e.era
                            or x.next_index <> e.next_index or x.state <> 'OPEN'
                        then "workflow_stream".describe(x) end as head
            from (select s.*, coalesce(t.first_index + t.chunk_count, s.packed_chunks) as next_index,
                         coalesce(t.end_offset, s.packed_size), t.first_index, t.appended_at
                  from "workflow_stream".stream s left join lateral (
                      select g.first_index, g.chunk_count, g.end_offset, g.appended_at from "workflow_stream".stream_segment g
                      where g.shard = at_shard and g.stream_id = s.id order by g.first_index desc limit 1) t on true) x
            where x.shard = at_shard and x.name = e.name and "workflow_stream".unexpired(x.expires_at, x.retained_until) limit 1) h on true
        where h.head is not null or (h.id is null and e.id <> 0))
    select c.entry, null::bigint, null::bytea, c.head from changed c
    union all
    select n.entry, n.first_index, n.data, null from (
        select c.entry, g.first_index, g.data,
               sum(g.byte_size + 128) over (rows between unbounded preceding and 1 preceding) as bytes_before
        from changed c cross join lateral (
            select g.first_index, g.data, g.byte_size from "workflow_stream".stream_segment g
            where g.shard = at_shard and g.stream_id = c.id and g.first_index >= c.next_index and g.first_index < c.end_index
            order by g.first_index limit 256) g) n
    where coalesce(n.bytes_before, 0) < max_bytes;
end $$;


--
-- Name: renew_ttl(integer, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.renew_ttl(at_shard integer, stream_id bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    expiry timestamptz;
begin
    select "workflow_stream".renewed(s.idle_ttl) into expiry from "workflow_stream".stream s
    where s.shard = at_shard and s.id = stream_id and s.expires_at > statement_timestamp() for no key update skip locked;
    if found then
        update "workflow_stream".stream s set expires_at = expiry where s.shard = at_shard and s.id = stream_id;
    end if;
end $$;


--
-- Name: renewed(interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.renewed(idle_ttl interval) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    select statement_timestamp() + idle_ttl * 1.05
$$;


--
-- Name: require_current(workflow_stream.stream_head); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.require_current(h workflow_stream.stream_head) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    perform from "workflow_stream".stream s where s.shard = h.shard and s.id = h.id for share;
    insert into "workflow_stream".stream_segment values (h.id, h.next_index, 0, statement_timestamp(), 0, 0, '', h.shard)
    on conflict do nothing;
    delete from "workflow_stream".stream_segment g where g.shard = h.shard and g.stream_id = h.id and g.first_index = h.next_index;
end $$;


--
-- Name: retain_command(workflow_stream.stream_head, jsonb, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.retain_command(h workflow_stream.stream_head, c jsonb, of_node interval, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
declare
    its_own interval := c ->> 'retention';
    span interval := coalesce(its_own, of_node);
begin
    if h.id is null then
        o.verdict := 'REPEATED';
    else
        update "workflow_stream".stream s
        set retention = its_own, retained_until = "workflow_stream".later(s.ended_at, span),
            purge_at = least(s.purge_at, "workflow_stream".later(s.ended_at, span))
        where s.shard = h.shard and s.id = h.id;
    end if;
end $$;


--
-- Name: run_commands(integer, jsonb, bytea, integer, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.run_commands(at_shard integer, commands jsonb, payload bytea, wait_millis integer, retention interval) RETURNS SETOF workflow_stream.stream_outcome
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    c jsonb;
    h "workflow_stream".stream_head;
    o "workflow_stream".stream_outcome;
    held boolean := "workflow_stream".hold_shard(at_shard, wait_millis);
begin
    for i in 0 .. jsonb_array_length(commands) - 1 loop
        c := commands -> i;
        if not (held and "workflow_stream".take_lock(c ->> 'stream', wait_millis)) then
            return next row('BUSY', null, null, null)::"workflow_stream".stream_outcome;
            continue;
        end if;
        h := "workflow_stream".head_of(at_shard, c ->> 'stream');
        if h.id is not null and current_setting('transaction_isolation') <> 'read committed' then
            perform "workflow_stream".require_current(h);
        end if;
        if not "workflow_stream".unexpired(h.expires_at, h.retained_until) then
            perform "workflow_stream".discard(h.shard, h.id);
            h := null;
        end if;
        case c ->> 'verb'
            when 'append' then o := "workflow_stream".append_command(at_shard, h, c, payload, wait_millis, retention);
            when 'claim' then o := "workflow_stream".claim_command(at_shard, h, c, wait_millis);
            when 'end' then o := "workflow_stream".end_command(h, c, payload, retention);
            when 'abandon' then o := "workflow_stream".abandon_command(h, c, retention);
            when 'trim' then o := "workflow_stream".trim_command(h, c);
            when 'retain' then o := "workflow_stream".retain_command(h, c, retention);
            when 'delete' then o := "workflow_stream".delete_command(h);
        end case;
        if o.verdict is null and o.head is null then
            h := "workflow_stream".head_of(at_shard, c ->> 'stream');
        end if;
        o.verdict := coalesce(o.verdict, 'DONE');
        o.head := coalesce(o.head, case when h.id is not null then "workflow_stream".describe(h) end);
        return next o;
    end loop;
end $$;


--
-- Name: run_refusal(integer, text, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.run_refusal(at_shard integer, run_name text, wait_millis integer, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
begin
    -- No stream's name ends in a slash, so this lock is the run's alone.
    if not "workflow_stream".take_lock(run_name || '/', wait_millis) then
        o.verdict := 'BUSY';
        return;
    end if;
    o.head := "workflow_stream".open_stream_in(at_shard, run_name);
    if o.head is not null then
        o.verdict := 'RUN_BUSY';
    else
        update "workflow_stream".stream s set alone = false -- Any that is still open has expired.
        where s.shard = at_shard and coalesce(s.run, '') = run_name and s.state = 'OPEN';
    end if;
end $$;


--
-- Name: runs_with_news(integer, text[], bigint[], bigint[]); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.runs_with_news(at_shard integer, runs text[], marks bigint[], anchors bigint[]) RETURNS SETOF integer
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    for i in 1 .. cardinality(runs) loop
        if exists (select from "workflow_stream".streams_after(at_shard, runs[i], marks[i], 1))
            or "workflow_stream".has_unplaced(at_shard, runs[i]) or "workflow_stream".mark_was_lost(at_shard, marks[i], anchors[i]) then
            return next i;
        end if;
    end loop;
end $$;


--
-- Name: same_shard(integer, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.same_shard(one integer, other integer) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    select "workflow_stream".shards() = '{0}' or one = other
$$;


--
-- Name: schema_version(); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.schema_version() RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
    raise 'this schema has been upgraded and needs a newer workflow-stream; upgrade this node';
end $$;


--
-- Name: shards(); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.shards() RETURNS integer[]
    LANGUAGE sql IMMUTABLE
    AS $$ select '{0}'::int[] $$;


--
-- Name: stream_schema_version(); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.stream_schema_version() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$select 2$$;


--
-- Name: streams_after(integer, text, bigint, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.streams_after(at_shard integer, run_name text, mark bigint, max_streams integer) RETURNS TABLE(place bigint, id bigint, name text, is_open boolean)
    LANGUAGE plpgsql STABLE
    AS $$
begin
    return query
    (select s.id, s.id, s.name, s.state = 'OPEN' from "workflow_stream".stream s
     where s.shard = at_shard and s.run <= run_name and (s.run, s.id) > (run_name, mark) and s.place is null
       and "workflow_stream".unexpired(s.expires_at, s.retained_until)
     order by s.run, s.id limit max_streams)
    union all
    (select s.place, s.id, s.name, s.state = 'OPEN' from "workflow_stream".stream s
     where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place > mark
       and "workflow_stream".unexpired(s.expires_at, s.retained_until)
     order by s.place limit max_streams);
end $$;


--
-- Name: subscribe(integer, text[], interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.subscribe(at_shard integer, groups text[], term interval) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    due timestamptz := statement_timestamp() + term;
    expiry timestamptz := due + interval '1 hour';
    subscriber text;
begin
    for subscriber in select g from unnest(groups) g order by g loop
        continue when exists (select from "workflow_stream".stream_subscription u
                              where u.shard = at_shard and u.group_name = subscriber and u.expires_at > due);
        insert into "workflow_stream".stream_subscription (shard, group_name, expires_at) values (at_shard, subscriber, expiry)
        on conflict on constraint stream_subscription_pkey do update set expires_at = excluded.expires_at;
    end loop;
end $$;


--
-- Name: take_lock(text, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.take_lock(name text, wait_millis integer) RETURNS boolean
    LANGUAGE sql
    AS $$
    select pg_try_advisory_xact_lock("workflow_stream".lock_key(name))
        or (wait_millis > 0 and "workflow_stream".wait_for_lock("workflow_stream".lock_key(name), wait_millis))
$$;


--
-- Name: trim_command(workflow_stream.stream_head, jsonb); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.trim_command(h workflow_stream.stream_head, c jsonb, OUT o workflow_stream.stream_outcome) RETURNS workflow_stream.stream_outcome
    LANGUAGE plpgsql
    AS $$
declare
    before_index bigint := c ->> 'at';
    moment timestamptz := statement_timestamp();
begin
    o.verdict := case
        when h.id is null then 'MISSING'
        when before_index > h.next_index then 'INDEX'
        when before_index <= h.kept_from then 'REPEATED'
    end;
    if o.verdict is null then
        update "workflow_stream".stream s set kept_from = before_index, purge_at = least(s.purge_at, moment)
        where s.shard = h.shard and s.id = h.id;
    end if;
end $$;


--
-- Name: unexpired(timestamp with time zone, timestamp with time zone); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.unexpired(expires_at timestamp with time zone, retained_until timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    select coalesce(least(expires_at, retained_until) > statement_timestamp(), true)
$$;


--
-- Name: wait_for_lock(bigint, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.wait_for_lock(key bigint, wait_millis integer) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '0'
    AS $$
begin
    perform set_config('lock_timeout', wait_millis::text, true);
    perform pg_advisory_xact_lock(key);
    return true;
exception when lock_not_available then
    return false;
end $$;


--
-- Name: was_lost(integer, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.was_lost(at_shard integer, stream_id bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    return "workflow_stream".forgotten_at(stream_id) - statement_timestamp() between interval '0' and interval '2 hours'
        and not exists (select from "workflow_stream".stream s where s.shard = at_shard and s.id = stream_id
                        and (s.name is null or not "workflow_stream".unexpired(s.expires_at, s.retained_until)));
end $$;


--
-- Name: stream_event; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_event (
    stream_id bigint NOT NULL,
    name text NOT NULL,
    state text NOT NULL,
    reason text,
    attempts integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    group_name text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    shard integer DEFAULT 0 NOT NULL
);


--
-- Name: stream_packed; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_packed (
    stream_id bigint NOT NULL,
    first_index bigint NOT NULL,
    end_offset bigint NOT NULL,
    shard integer NOT NULL,
    chunk_count integer NOT NULL,
    byte_size integer NOT NULL,
    data bytea NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY workflow_stream.stream_packed ALTER COLUMN data SET STORAGE EXTERNAL;


--
-- Name: stream_schema_history; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);


--
-- Name: stream_sender; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_sender (
    stream_id bigint NOT NULL,
    sender text NOT NULL COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    number bigint NOT NULL,
    ended boolean NOT NULL,
    shard integer DEFAULT 0 NOT NULL
);


--
-- Name: stream_subscription; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_subscription (
    expires_at timestamp with time zone NOT NULL,
    group_name text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    shard integer DEFAULT 0 NOT NULL
);


--
-- Name: stream_two_phase; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_two_phase (
);


--
-- Data for Name: stream; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream VALUES (1799084385817478, 'chat:owned/messages', 'chat:owned', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:45.816752+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084385763330, 'chat:owned/answers/08bcf227-78dd-4b13-be2e-d06a0fc8813d', 'chat:owned', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:45.761405+00', '2027-01-04 17:39:45.962835+00', 7511362820406930945, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:45.962835+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386248292, 'chat:other/messages', 'chat:other', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:46.248127+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386185659, 'chat:owned/answers/047f1537-67a0-4e2b-8107-af9a6481aa37', 'chat:owned', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.185524+00', '2027-01-04 17:39:46.210555+00', 4371148936391382208, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.210555+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386297242, 'chat:ownerless/messages', 'chat:ownerless', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:46.297065+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386239733, 'chat:other/answers/c5746352-6bcc-40e5-a9a8-2b0f10def72d', 'chat:other', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.239571+00', '2027-01-04 17:39:46.261608+00', 6572414076791542569, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.261608+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386286723, 'chat:ownerless/answers/1e607171-46ff-452d-8741-411a630a04eb', 'chat:ownerless', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.286342+00', '2027-01-04 17:39:46.312756+00', 5075808072075721912, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.312756+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386358886, 'chat:대화 🙂 שיחה: ''é''_?#/messages', 'chat:대화 🙂 שיחה: ''é''_?#', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:46.358746+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386349722, 'chat:대화 🙂 שיחה: ''é''_?#/answers/dfead006-a2a5-468a-95e7-e0dd04c8cabc', 'chat:대화 🙂 שיחה: ''é''_?#', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.349561+00', '2027-01-04 17:39:46.378922+00', 4545768058001247288, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.378922+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386411692, NULL, NULL, 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'DELETED', NULL, '2027-01-04 17:39:46.410655+00', NULL, 6912657933480912489, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '2027-01-04 18:39:46+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386464544, 'chat:대화 🙂 שיחה: ''é''_?#/answers/e5865295-43e0-4a2e-80a9-b130d57b7bc4', 'chat:대화 🙂 שיחה: ''é''_?#', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.464368+00', '2027-01-04 17:39:46.493566+00', 8307163793689622040, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.493566+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386544287, 'chat:odd-owner/messages', 'chat:odd-owner', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:46.544009+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386530190, 'chat:odd-owner/answers/601d0a4c-7d90-484c-93bc-8b8a471ed191', 'chat:odd-owner', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.530024+00', '2027-01-04 17:39:46.56842+00', 5770567959790008407, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.56842+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386620780, 'chat:parts/messages', 'chat:parts', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:46.620644+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386612101, 'chat:parts/answers/7da4a191-97e9-49d2-a657-9efa9b71a353', 'chat:parts', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.611948+00', '2027-01-04 17:39:46.651199+00', 6056775455518425351, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.651199+00', 18, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386713613, 'chat:ag-ui/messages', 'chat:ag-ui', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:46.713477+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386705145, 'chat:ag-ui/answers/f26f153e-2b04-4908-8cc0-a10eb35151de', 'chat:ag-ui', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.704972+00', '2027-01-04 17:39:46.746788+00', 5902332991792822222, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.746788+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386804072, 'chat:edited/messages', 'chat:edited', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:46.803937+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386794748, 'chat:edited/answers/edfd536d-233f-4a28-80a2-52581da24639', 'chat:edited', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.794591+00', '2027-01-04 17:39:46.822418+00', 9133157654993722084, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.822418+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386849057, NULL, NULL, 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'DELETED', NULL, '2027-01-04 17:39:46.848916+00', NULL, 1943437673431872549, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '2027-01-04 18:39:46+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386885636, 'chat:edited/answers/3414bc72-99cf-4c36-af98-524161c4f931', 'chat:edited', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.885481+00', '2027-01-04 17:39:46.913903+00', 4114686538784018645, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.913903+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386934400, NULL, NULL, 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'DELETED', NULL, '2027-01-04 17:39:46.93423+00', NULL, 4547850684513494659, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '2027-01-04 18:39:46+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084386968371, 'chat:edited/answers/298988d8-2d12-4070-a4c6-11b954941560', 'chat:edited', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:46.968209+00', '2027-01-04 17:39:46.986075+00', 4348076185704492820, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:46.986075+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387033379, 'chat:edited/answers/9aaebbb0-4194-449a-a3ad-1c2036a50a9c', 'chat:edited', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:47.033211+00', '2027-01-04 17:39:47.050102+00', 8208004872486838698, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.050102+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387088116, 'chat:edited/answers/a41ae0c2-89b5-40ed-b055-9d6988437070', 'chat:edited', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:47.087984+00', '2027-01-04 17:39:47.159347+00', 5124483262986643622, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.159347+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387179731, 'chat:first-edited/answers/4cd8d0ed-41b8-4995-a1d9-5eadbfd770c6', 'chat:first-edited', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:47.179589+00', '2027-01-04 17:39:47.205629+00', 5619490724388023568, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.205629+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387191128, 'chat:first-edited/messages', 'chat:first-edited', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:47.190877+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387255934, 'chat:first-edited/answers/5cdba5a9-b252-4422-bf07-a0e08e42fddd', 'chat:first-edited', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:47.255779+00', '2027-01-04 17:39:47.286372+00', 4131053093807070550, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.286372+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387404921, 'chat:regenerated/messages', 'chat:regenerated', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:47.404711+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387394827, 'chat:regenerated/answers/a6b63e3c-3794-4992-bb1e-67eda747b9d4', 'chat:regenerated', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:47.392736+00', '2027-01-04 17:39:47.433101+00', 8882962824665767237, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.433101+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387470562, 'chat:regenerated/answers/a02e1dd3-97cc-464b-a244-4e297f152cca', 'chat:regenerated', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:47.470364+00', '2027-01-04 17:39:47.510969+00', 2314577946993725150, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.510969+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387577126, 'chat:regenerated/answers/151b6a01-1691-4a82-bd33-664d389ced75', 'chat:regenerated', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:47.576971+00', '2027-01-04 17:39:47.602062+00', 6326002200212119930, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.602062+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387691630, 'chat:regenerated/answers/4068cf5f-64aa-4a00-8c23-fd1a87b78f71', 'chat:regenerated', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:47.691489+00', '2027-01-04 17:39:47.709183+00', 2543226189435239968, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.709183+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387739886, 'chat:failed/messages', 'chat:failed', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:47.739752+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387737214, 'chat:failed/answers/52e8f2b9-04fb-4279-a4b7-1153a516675c', 'chat:failed', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'FAILED', 'IllegalStateException: The model failed', '2027-01-04 17:39:47.737058+00', '2027-01-04 17:39:47.855692+00', 7432905067449838126, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.855692+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387874855, NULL, NULL, 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'DELETED', NULL, '2027-01-04 17:39:47.874676+00', NULL, 3095997748284343151, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '2027-01-04 18:39:47+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387903066, 'chat:failed/answers/beb2aef8-1044-4b5c-bb48-690a03bd2dc0', 'chat:failed', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'FAILED', 'IllegalStateException: The model failed', '2027-01-04 17:39:47.902943+00', '2027-01-04 17:39:47.935413+00', 4880739063968963942, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:47.935413+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387979564, 'chat:stopped/messages', 'chat:stopped', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:47.979381+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084387966396, 'chat:stopped/answers/cfd7a8ba-fcc7-4444-9b9e-9f101434dd63', 'chat:stopped', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'CANCELLED', NULL, '2027-01-04 17:39:47.96623+00', '2027-01-04 17:39:48.032564+00', 973117426243439956, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.032564+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388099407, 'chat:continued/messages', 'chat:continued', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:48.099228+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388090100, 'chat:continued/answers/8230090a-ad46-4f67-a47e-44679c9aceea', 'chat:continued', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.089942+00', '2027-01-04 17:39:48.122088+00', 8348762302264168814, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.122088+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388172654, 'chat:continued/answers/8b71121b-5b2a-4f46-9fde-99a8d9b7db1a', 'chat:continued', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.172512+00', '2027-01-04 17:39:48.200955+00', 7985359341756829763, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.200955+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388255384, 'chat:continued/answers/dc190877-5747-4190-8b04-04b67118e393', 'chat:continued', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.255235+00', '2027-01-04 17:39:48.275278+00', 2599396381713766656, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.275278+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388325153, 'chat:continued/answers/5de0447b-eb78-4224-bf7a-3a87fcbfdc52', 'chat:continued', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.324969+00', '2027-01-04 17:39:48.334808+00', 292158382396346793, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.334808+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388353498, 'chat:continued/answers/ac0ca46c-682d-4615-91e0-3327cc003e14', 'chat:continued', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.353334+00', '2027-01-04 17:39:48.388318+00', 4393862583215026556, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.388318+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388412898, 'chat:waiting/messages', 'chat:waiting', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:48.412719+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388406962, 'chat:waiting/answers/9cd51172-ba4b-4348-bb1f-3fe618520479', 'chat:waiting', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.406725+00', '2027-01-04 17:39:48.419578+00', 8292884685904542607, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.419578+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388449620, 'chat:waiting/answers/f0a54d08-2ff1-4bf7-8f20-ff3bcd993e3a', 'chat:waiting', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.449489+00', '2027-01-04 17:39:48.475062+00', 4336323014015784654, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.475062+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388501624, 'chat:left-waiting/messages', 'chat:left-waiting', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:48.501357+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388493160, 'chat:left-waiting/answers/38dfd4d2-4b9c-47ad-a7bb-be87e8c651c6', 'chat:left-waiting', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.493022+00', '2027-01-04 17:39:48.511219+00', 8452337399322132286, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.511219+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388530054, NULL, NULL, 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'DELETED', NULL, '2027-01-04 17:39:48.529899+00', NULL, 768064484512132155, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '2027-01-04 18:39:48+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388555904, 'chat:left-waiting/answers/4c77a6d9-605b-4f06-8e7b-b252cde803de', 'chat:left-waiting', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.55576+00', '2027-01-04 17:39:48.574911+00', 549466481644337574, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.574911+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388606512, 'chat:expiring/messages', 'chat:expiring', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:48.606286+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, '24000:00:00', '2029-11-19 17:39:48.606286+00', '2029-11-19 17:39:48.606286+00', 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388646080, 'chat:appended/messages', 'chat:appended', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:48.645948+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388594491, 'chat:expiring/answers/c010457f-bf0e-4b1a-b674-a05888f97ef5', 'chat:expiring', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.593271+00', '2027-01-04 17:39:48.627541+00', 7483357577461249333, NULL, 1799084266014014, NULL, NULL, '24000:00:00', '2029-11-19 17:39:48.627541+00', '2029-11-19 17:39:48.593271+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388682371, 'chat:same-id/messages', 'chat:same-id', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:48.682253+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388655972, 'chat:appended/answers/54125c72-12c0-4e30-9df3-03450e14030c', 'chat:appended', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:48.65582+00', '2027-01-04 17:39:48.671138+00', 1728746760844792670, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:48.671138+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388716323, 'chat:long-key-appended/messages', 'chat:long-key-appended', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:48.716173+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388753973, NULL, NULL, 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'DELETED', NULL, '2027-01-04 17:39:48.753154+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '2027-01-04 18:39:48+00', 2, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388744637, NULL, NULL, 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'DELETED', NULL, '2027-01-04 17:39:48.744439+00', '2027-01-04 17:39:48.764623+00', 5430811670194890175, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '2027-01-04 18:39:48+00', 2, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', '3026-05-07 17:39:48.764623+00', 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084388793768, 'notes/messages', 'notes', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 17:39:48.793622+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393809640, 'chat:killed/messages', 'chat:killed', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:53.809511+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393803350, 'chat:killed/answers/9cf10d95-b182-49ff-9b42-1db5d410681e', 'chat:killed', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:53.803198+00', '2027-01-04 17:39:53.817956+00', 9147252981392202648, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:53.817956+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393839528, NULL, NULL, 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'DELETED', NULL, '2027-01-04 17:39:53.839372+00', NULL, 6241672384675984196, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '2027-01-04 18:39:53+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393873715, 'chat:killed/answers/1a5baf96-65cb-4fef-90c9-777804a9a601', 'chat:killed', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:53.873596+00', NULL, 166818225618179596, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393908313, 'chat:killed-handing-over/answers/79ce2381-c824-459d-9f79-a41e9a054720', 'chat:killed-handing-over', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:53.906915+00', NULL, 1707368045912748579, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, '00:00:24', '24:00:00', 0, false, 0, 0, NULL, '8760000:00:00', NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393911527, 'chat:killed-handing-over/messages', 'chat:killed-handing-over', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:53.911328+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393937299, 'chat:never-stored/answers/74bb224d-8fc1-473f-8946-6e97298ea353', 'chat:never-stored', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:53.937152+00', NULL, 8027396304879393199, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393952080, 'chat:long-key/messages', 'chat:long-key', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:53.951949+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084393947851, 'chat:long-key/answers/87acb9f8-2cef-4f75-82ba-de77a97fc6c3', 'chat:long-key', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:53.947705+00', '2027-01-04 17:39:53.971203+00', 1077880122559112924, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:53.971203+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', '3026-05-07 17:39:53.971203+00', 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084394025098, 'chat:uncopied/messages', 'chat:uncopied', 'application/vnd.workflow-stream.chat-log.v1+json', 2, 'OPEN', NULL, '2027-01-04 17:39:54.024971+00', NULL, NULL, NULL, 1799084266014014, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799084394020395, 'chat:uncopied/answers/7abf4b5b-59f4-4972-9e21-04ae7a89cb28', 'chat:uncopied', 'application/vnd.workflow-stream.chat-answer.v1+json', 2, 'COMPLETED', NULL, '2027-01-04 17:39:54.020243+00', '2027-01-04 17:39:54.070346+00', 7778356186234930256, NULL, 1799084266014014, NULL, NULL, NULL, NULL, '3026-05-07 17:39:54.070346+00', 0, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, '8760000:00:00', '3026-05-07 17:39:54.070346+00', 0, 0, 0);


--
-- Data for Name: stream_event; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_event VALUES (1799084393947851, 'chat:long-key/answers/87acb9f8-2cef-4f75-82ba-de77a97fc6c3', 'COMPLETED', NULL, 1, '2027-01-04 17:39:55.00354+00', 'workflow-stream-chat', 0);
INSERT INTO workflow_stream.stream_event VALUES (1799084394020395, 'chat:uncopied/answers/7abf4b5b-59f4-4972-9e21-04ae7a89cb28', 'COMPLETED', NULL, 0, '2027-01-04 17:40:24.072202+00', 'workflow-stream-chat', 0);


--
-- Data for Name: stream_packed; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--



--
-- Data for Name: stream_schema_history; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_schema_history VALUES (0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"workflow_stream"', NULL, 'postgres', '2027-01-04 17:39:42.468381', 0, true);
INSERT INTO workflow_stream.stream_schema_history VALUES (1, '1', 'streams', 'SQL', 'V1__streams.sql', -432933194, 'postgres', '2027-01-04 17:39:42.541009', 105, true);
INSERT INTO workflow_stream.stream_schema_history VALUES (2, '2', 'producers and retention', 'SQL', 'V2__producers_and_retention.sql', -1445615697, 'postgres', '2027-01-04 17:39:42.541009', 50, true);
INSERT INTO workflow_stream.stream_schema_history VALUES (3, NULL, 'functions', 'SQL', 'R__functions.sql', -2123607192, 'postgres', '2027-01-04 17:39:42.541009', 102, true);


--
-- Data for Name: stream_segment; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_segment VALUES (1799084385817478, 0, 395, '2027-01-04 17:39:45.816752+00', 2, 395, '\xa42694ad01000000020000018b00000144f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d70001f306f0004f61534323963336230322d613736652d346333372d383364372d303531353566336133636532910097415353495354414e5496004f4f50454e910001f01273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743aff00f22a642f616e73776572732f30386263663232372d373864642d346231332d626532652d643036613066633838313364222c226669727374506172d300f004726571756573744964223a6e756c6c2c2275735201020c0074656e64656441741b00032c00020f00607d7d00000070', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084385763330, 0, 34, '2027-01-04 17:39:45.953435+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084385763330, 1, 62, '2027-01-04 17:39:45.961328+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084385817478, 2, 743, '2027-01-04 17:39:46.067196+00', 1, 348, '\xd145d09300000000010000015c0000015c7b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2234323963336230322d613736652d346333372d383364372d303531353566336133636532222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6f776e65642f616e73776572732f30386263663232372d373864642d346231332d626532652d643036613066633838313364222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34352e3936335a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084385817478, 3, 1137, '2027-01-04 17:39:46.200362+00', 2, 394, '\x4362b3c201000000020000018a00000145f02a7b22706172656e74223a322c226f776e6572223a22616c696365222c226964223a227132222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700963a2274776f227d5d7d6f001f336f0004f61537356161383637632d643636622d343735312d613764622d376637396137393537396564910097415353495354414e5496004f4f50454e910001f01273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743aff00f043642f616e73776572732f30343766313533372d363761302d346532622d383130372d616639613634383161613337222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735201020c0074656e64656441741b00032c00020f00607d7d0000006f', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386185659, 0, 34, '2027-01-04 17:39:46.203439+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386185659, 1, 62, '2027-01-04 17:39:46.207834+00', 1, 28, '\x118d3db300000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a2274776f227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084385817478, 5, 1485, '2027-01-04 17:39:46.243746+00', 1, 348, '\x87232eb600000000010000015c0000015c7b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2237356161383637632d643636622d343735312d613764622d376637396137393537396564222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6f776e65642f616e73776572732f30343766313533372d363761302d346532622d383130372d616639613634383161613337222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34362e3231315a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386248292, 0, 391, '2027-01-04 17:39:46.248127+00', 2, 391, '\x60614da201000000020000018700000142f0297b22706172656e74223a2d312c226f776e6572223a22626f62222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4600f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d6e001f306d0002f61537643839663865372d366362362d343339322d383230652d6633373362353830623732358f0097415353495354414e5494004f4f50454e8f0001f24f73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6f746865722f616e73776572732f63353734363335322d366263632d343065352d613961382d326230663130646566373264222c226669727374506172d100f004726571756573744964223a6e756c6c2c2275734e01020c0074656e64656441741b00032c00020f00607d7d0000006e', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386239733, 0, 34, '2027-01-04 17:39:46.257036+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386239733, 1, 62, '2027-01-04 17:39:46.260102+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386297242, 0, 393, '2027-01-04 17:39:46.297065+00', 2, 393, '\x308237c50100000002000001890000013bf0287b22706172656e74223a2d312c226f776e6572223a6e756c6c2c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4500f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d6d001f306c0001f61538383862363934372d313636312d343739662d386637382d3133663836626266323137368e0097415353495354414e5493004f4f50454e8e0001f11273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743af900f22d6c6573732f616e73776572732f31653630373137312d343666662d343532642d383734312d343131613633306130346562222c226669727374506172d400947265717565737449644401267573500174656e64656441741b00032c00020f00607d7d0000006d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386286723, 0, 34, '2027-01-04 17:39:46.305967+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386248292, 2, 737, '2027-01-04 17:39:46.305967+00', 1, 346, '\xa1c7bb1500000000010000015a0000015a7b22706172656e74223a302c226f776e6572223a22626f62222c226964223a2237643839663865372d366362362d343339322d383230652d663337336235383062373235222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6f746865722f616e73776572732f63353734363335322d366263632d343065352d613961382d326230663130646566373264222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34362e3236325a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386286723, 1, 62, '2027-01-04 17:39:46.309534+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386297242, 2, 742, '2027-01-04 17:39:46.342445+00', 1, 349, '\xa93989ac01000000010000015d00000142f05d7b22706172656e74223a302c226f776e6572223a6e756c6c2c226964223a2238383862363934372d313636312d343739662d386637382d313366383662626632313736222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c6b00f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700f11c3a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743ab800f22d6c6573732f616e73776572732f31653630373137312d343666662d343532642d383734312d343131613633306130346562222c226669727374506172ff009472657175657374496403012675730f01f514656e6465644174223a22323032372d30312d30345431373a33393a34362e3331335a22420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386358886, 0, 516, '2027-01-04 17:39:46.358746+00', 2, 516, '\x8bebafe1010000000200000204000001aef0497b22706172656e74223a2d312c226f776e6572223a225a6fc3ab20e5b1b1e794b0222c226964223a22e8b3aae5958f20f09f9982222c22726f6c65223a2255534552222c227374617465223a22434f4d504c45544544222c5700a07473223a5b7b227479702c006274657874222c0700f0103a224e554c205c75303030302c2068616c766573205c754438334420616e640b00e14534322c20e697a5e69cace8aa9e7800d220d7a2d791d7a8d799d7aa205c3d00c620275c225c725c6e227d5d7dcb001f30ca000af61566653435363231372d643739352d343461662d386565302d653335656365333934323837e30097415353495354414e54e8004f4f50454ee30001f31873746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743aeb8c80ed9994cd00f239a9d799d797d7943a2027c3a9275f3f232f616e73776572732f64666561643030362d613261352d343638612d393565372d653064643034633863616263222c226669727374506172f100f004726571756573744964223a6e756c6c2c227573cb01020c0074656e64656441741b00032c00020f00607d7d000000cb', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386349722, 0, 34, '2027-01-04 17:39:46.369472+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386349722, 1, 138, '2027-01-04 17:39:46.37639+00', 1, 104, '\xb064bb88000000000100000068000000687b2274797065223a2274657874222c2274657874223a224e554c205c75303030302c2068616c766573205c754438334420616e64205c75444534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c5c753030303020275c225c725c6e227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386358886, 2, 970, '2027-01-04 17:39:46.406748+00', 1, 454, '\x04a139190000000001000001c6000001c67b22706172656e74223a302c226f776e6572223a225a6fc3ab20e5b1b1e794b0222c226964223a2266653435363231372d643739352d343461662d386565302d653335656365333934323837222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964204e554c205c75303030302c2068616c766573205c754438334420616e64205c75444534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c5c753030303020275c225c725c6e227d5d2c226f726967696e223a7b2273747265616d223a22636861743aeb8c80ed999420f09f998220d7a9d799d797d7943a2027c3a9275f3f232f616e73776572732f64666561643030362d613261352d343638612d393565372d653064643034633863616263222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34362e3337395a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386358886, 3, 1654, '2027-01-04 17:39:46.479107+00', 2, 684, '\x01ec77c80100000002000002ac00000169ff1d7b22706172656e74223a322c226f776e6572223a225a6fc3ab20e5b1b1e794b0222c226964223a22f09f99820400e9f006222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4b01f2057473223a5b7b2274797065223a2274657874222c0700963a2274776f227d5d7d73011f3373010af61539386437653732632d353631322d343738622d613335372d663963653461333732663335970097415353495354414e549c004f4f50454e970001f01973746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743aeb8c80ed999420f101f45620d7a9d799d797d7943a2027c3a9275f3f232f616e73776572732f65353836353239352d343365302d346132652d383061392d623133306435376237626334222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c22757365720c0074656e64656441740f00032c00020f00607d7d00000173', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386464544, 0, 34, '2027-01-04 17:39:46.486625+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386464544, 1, 62, '2027-01-04 17:39:46.489422+00', 1, 28, '\x118d3db300000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a2274776f227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386358886, 5, 2032, '2027-01-04 17:39:46.525322+00', 1, 378, '\x523da3e300000000010000017a0000017a7b22706172656e74223a332c226f776e6572223a225a6fc3ab20e5b1b1e794b0222c226964223a2239386437653732632d353631322d343738622d613335372d663963653461333732663335222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f227d5d2c226f726967696e223a7b2273747265616d223a22636861743aeb8c80ed999420f09f998220d7a9d799d797d7943a2027c3a9275f3f232f616e73776572732f65353836353239352d343365302d346132652d383061392d623133306435376237626334222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34362e3439345a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386544287, 0, 429, '2027-01-04 17:39:46.544009+00', 2, 429, '\x0cedfc9e0100000002000001ad00000154f0497b22706172656e74223a2d312c226f776e6572223a226e756c5c75303030302068616c665c7544383344222c226964223a227131222c22726f6c65223a2255534552222c227374617465223a22434f4d504c45544544222c5700a07473223a5b7b227479702c006274657874222c0700963a226f6e65227d5d7d7f001f307e0013f61562613636356238392d306262612d343663322d396431312d393230313862653633636630a00097415353495354414e54a5004f4f50454ea00001f11673746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6f64642d2101f01d2f616e73776572732f36303164306134632d376439302d343834632d393362632d38623861343731656431392d01826669727374506172e600f004726571756573744964223a6e756c6c2c2275737401020c0074656e64656441741b00032c00020f00607d7d0000007f', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386530190, 0, 34, '2027-01-04 17:39:46.561901+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386530190, 1, 62, '2027-01-04 17:39:46.565359+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386544287, 2, 796, '2027-01-04 17:39:46.595195+00', 1, 367, '\xf9d9a42a00000000010000016f0000016f7b22706172656e74223a302c226f776e6572223a226e756c5c75303030302068616c665c7544383344222c226964223a2262613636356238392d306262612d343663322d396431312d393230313862653633636630222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6f64642d6f776e65722f616e73776572732f36303164306134632d376439302d343834632d393362632d386238613437316564313931222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34362e3536385a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386620780, 0, 397, '2027-01-04 17:39:46.620644+00', 2, 397, '\xf524285201000000020000018d00000142f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700133a1f00367d5d7d72001f30710004f61563303036663730322d663531302d343964312d626138342d656164346236623338333034930097415353495354414e5498004f4f50454e930001f02d73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a70617274732f616e73776572732f37646134613139312d393765398900f20f322d613635372d396566613962373161333533222c226669727374506172d300f004726571756573744964223a6e756c6c2c2275735401020c0074656e64656441741b00032c00020f00607d7d00000072', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386713613, 0, 397, '2027-01-04 17:39:46.713477+00', 2, 397, '\xb076f74c01000000020000018d00000141f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700133a1f00367d5d7d72001f30710004f61534663962353262642d383338302d346162362d383165322d623935323661306566393838930097415353495354414e5498004f4f50454e930001f04373746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a61672d75692f616e73776572732f66323666313533652d326230342d343930382d386363302d61313065623335313531642601826669727374506172d3008072657175657374493b0110723b012075735401d46e756c6c2c22656e64656441740f00032c00020f00607d7d00000072', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386705145, 0, 39, '2027-01-04 17:39:46.726026+00', 1, 39, '\x2ee35d1a000000000100000027000000277b2274797065223a22726561736f6e696e67222c2274657874223a227468696e6b696e6720227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386705145, 1, 634, '2027-01-04 17:39:46.732493+00', 6, 595, '\x6adce8e401000000060000025300000157f02a7b2274797065223a22726561736f6e696e67222c2274657874223a224e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d00a520275c225c725c6e227d6d00016100056800f40461207061697220696e2074776f20746f6b656e6a000f340006027e00071f00a064617461222c226e616dce00f60d70726f6772657373222c226964223a2270222c2276616c7565223a3187004463616c6c22002663313e00f21877656174686572222c226f6e436c69656e74223a66616c73652c22696e707574223a7b22ed82a4df00ff1a223a5b312e352c312e30453330302c393232333337323033363835343737353830372c747275655d7d7800041f3267013d05c7006feb8f84eab5ac5f003f0f15010502d701f0067d0000006d000000340000001f0000003400000078', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386705145, 7, 1616, '2027-01-04 17:39:46.73495+00', 11, 982, '\xaf1fc5dc010000000b000003d6000001bbf0277b2274797065223a22726573756c74222c226964223a2263324e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d00ff1320275c225c725c6e222c226661696c6564223a747275652c226f7574707574223a2269003d1f7dd30005173184004766616c738500466e756c6c38004563616c6c0901003600f50a6e616d65223a2277656174686572222c226f6e436c69656e74490021696ecd00267b7d46000b51010048000402010b7e00527b22ed82a42f010f100141069300f01c736f75726365222c2275726c223a2268747470733a2f2f6578616d706c652e636f6d2f61222c227469746cf0000f9a01470f890010166289000a9e0130646174a5000394018470726f6772657373b001c670222c2276616c7565223a32f9000a34004f6e6f7465dc003d02380300aa00058000787b2261223a5b5d800137746570a002307465787103010700673a22646f6e651d000985021633f1007f6375742d6f666685020bf019000000d3000000380000004600000093000000890000003c00000034000000870000000f0000001d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 0, 396, '2027-01-04 17:39:46.803937+00', 2, 396, '\x6c65c76101000000020000018c00000147f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d70001f306f0004f61536303039356566662d663264392d343163622d393730362d633763663530613565333164910097415353495354414e5496004f4f50454e910001f06973746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f65646664353336642d323333662d346132382d383061322d353235383164613234363339222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735301020c0074656e64656441741b00032c00020f00607d7d00000070', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386794748, 0, 34, '2027-01-04 17:39:46.812351+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386794748, 1, 62, '2027-01-04 17:39:46.816845+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 3, 1140, '2027-01-04 17:39:46.897065+00', 2, 395, '\x4807767801000000020000018b00000146f02a7b22706172656e74223a322c226f776e6572223a22616c696365222c226964223a227132222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700963a2274776f227d5d7d6f001f336f0004f61538643863613063322d656238632d343938312d613833652d326136653335333065373630910097415353495354414e5496004f4f50454e910001f06973746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f33343134626337322d393963662d346333362d616639382d353234313631633466393331222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735301020c0074656e64656441741b00032c00020f00607d7d0000006f', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386885636, 0, 34, '2027-01-04 17:39:46.904662+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386885636, 1, 62, '2027-01-04 17:39:46.907687+00', 1, 28, '\x118d3db300000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a2274776f227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 6, 1886, '2027-01-04 17:39:46.972149+00', 2, 397, '\xaf6e070701000000020000018d00000148f02a7b22706172656e74223a352c226f776e6572223a22616c696365222c226964223a227133222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700b63a227468726565227d5d7d71001f36710004f61537343261356136382d396465312d343639652d396337632d396163613932373237663236930097415353495354414e5498004f4f50454e930001f06973746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f32393839383864382d326431322d343037302d613463362d313162393534393431353630222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735501020c0074656e64656441741b00032c00020f00607d7d00000071', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386968371, 0, 34, '2027-01-04 17:39:46.981047+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386968371, 1, 64, '2027-01-04 17:39:46.983672+00', 1, 30, '\x9b7ace0000000000010000001e0000001e7b2274797065223a2274657874222c2274657874223a227468726565227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 8, 2237, '2027-01-04 17:39:47.012629+00', 1, 351, '\x9a78e39400000000010000015f0000015f7b22706172656e74223a362c226f776e6572223a22616c696365222c226964223a2237343261356136382d396465312d343639652d396337632d396163613932373237663236222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964207468726565227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f32393839383864382d326431322d343037302d613463362d313162393534393431353630222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34362e3938365a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 9, 2640, '2027-01-04 17:39:47.035593+00', 2, 403, '\xd3ea45ea0100000002000001930000014cf02a7b22706172656e74223a322c226f776e6572223a22616c696365222c226964223a227132222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700f6023a2274776f2c20656469746564227d5d7d77001f39770004f61562323336373435302d653564622d346661362d623261372d386163373766383030366437990097415353495354414e549e004f4f50454e990001f21273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743aa700f4442f616e73776572732f39616165626262302d343139342d343439612d613361642d316332303336613530613963222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c22757365720c0074656e64656441740f00032c00020f00607d7d00000077', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387033379, 0, 34, '2027-01-04 17:39:47.039688+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387033379, 1, 70, '2027-01-04 17:39:47.042513+00', 1, 36, '\x0eb40a3e000000000100000024000000247b2274797065223a2274657874222c2274657874223a2274776f2c20656469746564227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 11, 2997, '2027-01-04 17:39:47.063016+00', 1, 357, '\x749c9281000000000100000165000001657b22706172656e74223a392c226f776e6572223a22616c696365222c226964223a2262323336373435302d653564622d346661362d623261372d386163373766383030366437222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f2c20656469746564227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f39616165626262302d343139342d343439612d613361642d316332303336613530613963222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3035305a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 12, 3395, '2027-01-04 17:39:47.110307+00', 2, 398, '\xada867e701000000020000018e00000148f02b7b22706172656e74223a31312c226f776e6572223a22616c696365222c226964223a227134222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700a73a22666f7572227d5d7d71001f32710004f61537313236356434332d613336322d343161392d616162362d336264376366376436613964930097415353495354414e5498004f4f50454e930001f06973746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f61343161653063322d383962352d343065642d623035352d396436393838343337303730222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735501020c0074656e64656441741b00032c00020f00607d7d00000071', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387088116, 0, 34, '2027-01-04 17:39:47.117433+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387088116, 1, 63, '2027-01-04 17:39:47.149338+00', 1, 29, '\x3738469900000000010000001d0000001d7b2274797065223a2274657874222c2274657874223a22666f7572227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 14, 3746, '2027-01-04 17:39:47.173532+00', 1, 351, '\x8f09b58200000000010000015f0000015f7b22706172656e74223a31322c226f776e6572223a22616c696365222c226964223a2237313236356434332d613336322d343161392d616162362d336264376366376436613964222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f75207361696420666f7572227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f61343161653063322d383962352d343065642d623035352d396436393838343337303730222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3135395a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387191128, 0, 402, '2027-01-04 17:39:47.190877+00', 2, 402, '\xbc7baace01000000020000019200000149f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d70001f306f0004f61536363663363638332d313966332d343235312d626535642d363139616430666337346537910097415353495354414e5496004f4f50454e910001f14e73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a66697273742d6564697465642f616e73776572732f34636438643065642d343162382d343939352d613164392d356561646266643737306336222c223c0032506172da00f004726571756573744964223a6e756c6c2c2275735901020c0074656e64656441741b00032c00020f00607d7d00000070', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387179731, 0, 34, '2027-01-04 17:39:47.19681+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387179731, 1, 62, '2027-01-04 17:39:47.202845+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387191128, 3, 1167, '2027-01-04 17:39:47.26701+00', 2, 410, '\xb7157ee501000000020000019a00000153f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700f6023a226f6e652c20656469746564227d5d7d78001f33770004f61561616534326536622d626139622d346166352d623563332d356332626463386561383435990097415353495354414e549e004f4f50454e990001f21873746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a66697273742dad00f1212f616e73776572732f35636462613561392d623235322d343432322d626630372d613065303865343266646464222c223c00f00d50617274223a302c22726571756573744964223a6e756c6c2c2275736101020c0074656e64656441741b00032c00020f00607d7d00000078', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387255934, 0, 34, '2027-01-04 17:39:47.279132+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387255934, 1, 70, '2027-01-04 17:39:47.283998+00', 1, 36, '\xfea3cde6000000000100000024000000247b2274797065223a2274657874222c2274657874223a226f6e652c20656469746564227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386620780, 2, 2323, '2027-01-04 17:39:46.679435+00', 1, 1926, '\xf34c75ac01000000010000078600000357f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2263303036663730322d663531302d343964312d626138342d656164346236623338333034222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c1000f02a726561736f6e696e67222c2274657874223a227468696e6b696e67204e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d008820275c225c725c6e7700016b00057200f10561207061697220696e2074776f20746f6b656e734e00083300a064617461222c226e616dc8008470726f67726573733701c770222c2276616c7565223a32df004463616c6c23002663313f00f10077656174686572222c226f6e436c699201f20466616c73652c22696e707574223a7b22ed82a4c100ff1a223a5b312e352c312e30453330302c393232333337323033363835343737353830372c747275655d7d7900051f324a013d05c8006feb8f84eab5ac5f003f0f16010502b90107960165726573756c7463010fea0040806661696c6564223a6301512c226f75749f011f22f4003d0fd40007003702048500032402048600476e756c6c39000c5d030f7e0228084c020b64010f90000809b5020f23013f07940041736f7572b504f00b75726c223a2268747470733a2f2f6578616d706c652e636f6d2fae035f7469746c658b00410f8a001a10626b04028a000bb2010a55044f6e6f746558023d02d70500770005a104697b2261223a5b2f040c3a020a200548646f6e65a10209580216330e047f6375742d6f6666d604090f58020800490004e8020b6d039054686520746f6f6c207a00f00d2077617320696e7465727275707465642e227d5d2c226f726967696e38056073747265616dcb06f1266861743a70617274732f616e73776572732f37646134613139312d393765392d343964322d613635372d39656661396237316133358700726972737450617228078572657175657374494801207573380702540160656e64656441b806f009323032372d30312d30345431373a33393a34362e3635315a2e0702420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 2, 745, '2027-01-04 17:39:46.846865+00', 1, 349, '\x9bc7bffc00000000010000015d0000015d7b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2236303039356566662d663264392d343163622d393730362d633763663530613565333164222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f65646664353336642d323333662d346132382d383061322d353235383164613234363339222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34362e3832325a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386804072, 5, 1489, '2027-01-04 17:39:46.937949+00', 1, 349, '\x641e8a3d00000000010000015d0000015d7b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2238643863613063322d656238632d343938312d613833652d326136653335333065373630222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6564697465642f616e73776572732f33343134626337322d393963662d346333362d616639382d353234313631633466393331222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34362e3931345a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387404921, 7, 2152, '2027-01-04 17:39:47.646953+00', 1, 354, '\x3f69bc85000000000100000162000001627b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2266303736393064632d646633332d346161662d626266612d386330646637653832653130222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f227d5d2c226f726967696e223a7b2273747265616d223a22636861743a726567656e6572617465642f616e73776572732f31353162366130312d313639312d346138322d626433332d363634643338396365643735222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3630325a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 4, 2057, '2027-01-04 17:39:48.220553+00', 1, 682, '\xda6b2a970100000001000002aa00000209f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2264356537363830322d333130392d346262322d393766652d313362663538333934623335222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9b00b07061676531222c226e616d4b00306c6f637100712c226f6e436c69d500f700747275652c22696e707574223a7b7d680050726573756c6a0001e500044a00f2036661696c6564223a66616c73652c226f75743a00f014226174223a224e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d009820275c225c725c6e2290000f0801101f320801091f3208011af4685d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f38623731313231622d356232612d346634362d396664652d393961386439623764623161222c22666972737450617274223a342c22726571756573744964223a6e756c6c2c22757365720c0060656e646564415301f009323032372d30312d30345431373a33393a34382e3230315a520202420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 11, 6279, '2027-01-04 17:39:48.393265+00', 1, 352, '\xf8b8e33f000000000100000160000001607b22706172656e74223a392c226f776e6572223a22616c696365222c226964223a2262363130313735652d373061342d346231652d383265382d323563663534366262616130222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f227d5d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f61633063613436632d363832642d343631352d393165302d333332376363303033653134222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34382e3338385a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388412898, 2, 820, '2027-01-04 17:39:48.440043+00', 1, 416, '\xcf78589a0100000001000001a00000017bf0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2231373031343836332d383266632d346136312d613934622d376438323863366466616135222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9b00b07061676531222c226e616d4b00306c6f637100712c226f6e436c69d500f25b747275652c22696e707574223a7b7d7d5d2c226f726967696e223a7b2273747265616d223a22636861743a77616974696e672f616e73776572732f39636435313137322d626134622d343334382d626231662d336665363138353230343739222c2266697273745061724201f004726571756573744964223a6e756c6c2c2275735201020c00f013656e6465644174223a22323032372d30312d30345431373a33393a34382e3432305a480102420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388412898, 4, 1875, '2027-01-04 17:39:48.492604+00', 1, 593, '\x356f7285010000000100000251000001b5f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2231373031343836332d383266632d346136312d613934622d376438323863366466616135222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9b00b07061676531222c226e616d4b00306c6f637100712c226f6e436c69d500f700747275652c22696e707574223a7b7d680050726573756c6a0001e500044a00f1036661696c6564223a66616c73652c226f75743a00173139000fb100101f32b100091f32b1001af4665d2c226f726967696e223a7b2273747265616d223a22636861743a77616974696e672f616e73776572732f66306135346430382d326666312d346266372d386632302d666633626364393933653361222c22666972737450617274223a342c22726571756573744964223a6e756c6c2c22757365720c00f013656e6465644174223a22323032372d30312d30345431373a33393a34382e3437355af90102420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388501624, 2, 830, '2027-01-04 17:39:48.526744+00', 1, 421, '\xbe9eb85c0100000001000001a500000180f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2239336430643931662d393332362d343962372d623030382d313965386630336433386236222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9b00b07061676531222c226e616d4b00306c6f637100712c226f6e436c69d500f260747275652c22696e707574223a7b7d7d5d2c226f726967696e223a7b2273747265616d223a22636861743a6c6566742d77616974696e672f616e73776572732f33386466643464322d346239632d343761642d613762622d626538376538633635316336222c2266697273745061724701f004726571756573744964223a6e756c6c2c2275735701020c00f013656e6465644174223a22323032372d30312d30345431373a33393a34382e3531315a4d0102420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388606512, 0, 398, '2027-01-04 17:39:48.614134+00', 2, 398, '\x11b4d6e901000000020000018e00000149f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d70001f306f0004f61536613563313731362d306533372d346438332d383465312d653966643439326137626433910097415353495354414e5496004f4f50454e910001f06b73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6578706972696e672f616e73776572732f63303130343537662d626630652d346231612d623637342d613035383838663937656635222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735501020c0074656e64656441741b00032c00020f00607d7d00000070', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388594491, 0, 34, '2027-01-04 17:39:48.61891+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388594491, 1, 62, '2027-01-04 17:39:48.623199+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386713613, 2, 2323, '2027-01-04 17:39:46.763403+00', 1, 1926, '\x94eebfbf0100000001000007860000035df0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2234663962353262642d383338302d346162362d383165322d623935323661306566393838222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c1000f02a726561736f6e696e67222c2274657874223a227468696e6b696e67204e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d008820275c225c725c6e7700016b00057200f10561207061697220696e2074776f20746f6b656e734e00083300a064617461222c226e616dc8008470726f67726573733701c770222c2276616c7565223a32df004463616c6c23002663313f00f10077656174686572222c226f6e436c699201f20466616c73652c22696e707574223a7b22ed82a4c100ff1a223a5b312e352c312e30453330302c393232333337323033363835343737353830372c747275655d7d7900051f324a013d05c8006feb8f84eab5ac5f003f0f16010502b90107960165726573756c7463010fea0040806661696c6564223a6301512c226f75749f011f22f4003d0fd40007003702048500032402048600476e756c6c39000c5d030f7e0228084c020b64010f90000809b5020f23013f07940041736f7572b504f00b75726c223a2268747470733a2f2f6578616d706c652e636f6d2fae035f7469746c658b00410f8a001a10626b04028a000bb2010a55044f6e6f746558023d02d70500770005a104697b2261223a5b2f040c3a020a200548646f6e65a10209580216330e047f6375742d6f6666d604090f58020800490004e8020b6d039054686520746f6f6c207a00f00d2077617320696e7465727275707465642e227d5d2c226f726967696e3805f03073747265616d223a22636861743a61672d75692f616e73776572732f66323666313533652d326230342d343930382d386363302d61313065623335313531640a0782666972737450617228078072657175657374491f071072fe02207573380702540160656e64656441b806f009323032372d30312d30345431373a33393a34362e3734375a2e0702420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084386612101, 0, 1616, '2027-01-04 17:39:46.650141+00', 18, 1616, '\x4e2aa8ad0100000012000006500000024dff187b2274797065223a22726561736f6e696e67222c2274657874223a227468696e6b696e6720227d270009f00e4e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d008720275c225c725c6e6d00016100056800f40461207061697220696e2074776f20746f6b656e6a000f340006027e00071f00a064617461222c226e616d0e00d070726f6772657373222c2269641000b6222c2276616c7565223a3134004463616c6c22002663313e00f21877656174686572222c226f6e436c69656e74223a66616c73652c22696e707574223a7b22ed82a4df00ff1a223a5b312e352c312e30453330302c393232333337323033363835343737353830372c747275655d7d7800041f3267013d05c7006feb8f84eab5ac5f003f0f150105029c010853024f73756c74e90049806661696c6564223a61017f2c226f75747075b9024b0bd30017318400030c010485004f6e756c6c6a02321f7d7e002109a0020f10013f069300f014736f75726365222c2275726c223a2268747470733a2f2f6578616d706c652e636f6d2f97035f7469746c659a014a0f890010166289000a9e010f3c04161f323400054f6e6f7465df023f226964aa00058000687b2261223a5b4b044f737465702505065f646f6e65228502041633bd007f6375742d6f666685020bf301000000270000006d000000340000001f0800f30e78000000e7000000d3000000380000004600000093000000890000003c240090870000000f0000001d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387191128, 2, 757, '2027-01-04 17:39:47.227965+00', 1, 355, '\xcf91b703000000000100000163000001637b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2236363663363638332d313966332d343235312d626535642d363139616430666337346537222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a66697273742d6564697465642f616e73776572732f34636438643065642d343162382d343939352d613164392d356561646266643737306336222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3230365a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387191128, 5, 1530, '2027-01-04 17:39:47.315652+00', 1, 363, '\x91f7f7df00000000010000016b0000016b7b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2261616534326536622d626139622d346166352d623563332d356332626463386561383435222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e652c20656469746564227d5d2c226f726967696e223a7b2273747265616d223a22636861743a66697273742d6564697465642f616e73776572732f35636462613561392d623235322d343432322d626630372d613065303865343266646464222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3238365a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387404921, 2, 755, '2027-01-04 17:39:47.452213+00', 1, 354, '\x2df07551000000000100000162000001627b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2261323132333438642d356261392d343532652d613063322d653038643263396461663438222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a726567656e6572617465642f616e73776572732f61366236336533632d333739342d343939322d626231652d363765646137343762396434222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3433335a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387404921, 9, 2795, '2027-01-04 17:39:47.719174+00', 1, 354, '\x7128dac4000000000100000162000001627b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2266376630393363312d626630652d346136642d393739332d653163353763336139623230222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f227d5d2c226f726967696e223a7b2273747265616d223a22636861743a726567656e6572617465642f616e73776572732f34303638636635662d363461612d346130302d386332332d666431613837623738663731222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3730395a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387739886, 2, 879, '2027-01-04 17:39:47.879312+00', 1, 482, '\x82d2ed5d0100000001000001e200000199f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2238363863356538342d386435662d346665662d386332632d393766363061366261633737222c22726f6c65223a22415353495354414e54222c22737461741400804641494c4544222c6b00f5067473223a5b7b2274797065223a2273746570227d2c10004463616c6c7800806331222c226e616d2800c16c6f6f6b222c226f6e436c69ad00f70166616c73652c22696e707574223a7b7d440069726573756c744600656661696c65643600316f7574370058227365656e7f000c8f00307465784900010700f2153a22616761696e227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6800f2292f616e73776572732f35326538663262392d303466622d343237392d613462372d313135336135313636373563222c2266697273745061728401f004726571756573744964223a6e756c6c2c2275739401020c00f013656e6465644174223a22323032372d30312d30345431373a33393a34372e3835365a8a0102420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387979564, 2, 885, '2027-01-04 17:39:48.067364+00', 1, 487, '\xd5bdf9550100000001000001e7000001a0f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2234636431636362372d343339332d343463642d396133662d333261653432333362633335222c22726f6c65223a22415353495354414e54222c22737461741400b043414e43454c4c4544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c10004463616c6c7b00806331222c226e616d2800c16c6f6f6b222c226f6e436c69b000f70166616c73652c22696e707574223a7b7d440069726573756c744600656661696c65643600316f7574370058227365656e7f000c8f00307465784900010700f2553a22736f20666172227d5d2c226f726967696e223a7b2273747265616d223a22636861743a73746f707065642f616e73776572732f63666437613862612d666363372d343434342d396239652d396631303134333464643633222c2266697273745061728901f004726571756573744964223a6e756c6c2c2275739901020c00f013656e6465644174223a22323032372d30312d30345431373a33393a34382e3033335a8f0102420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 2, 824, '2027-01-04 17:39:48.153535+00', 1, 418, '\x1574f4450100000001000001a20000017df0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2264356537363830322d333130392d346262322d393766652d313362663538333934623335222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9b00b07061676531222c226e616d4b00306c6f637100712c226f6e436c69d500f25d747275652c22696e707574223a7b7d7d5d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f38323330303930612d616434362d346636372d613437652d343436373963396163656561222c2266697273745061724401f004726571756573744964223a6e756c6c2c2275735401020c00f013656e6465644174223a22323032372d30312d30345431373a33393a34382e3132325a4a0102420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 6, 3644, '2027-01-04 17:39:48.290009+00', 1, 859, '\xda86f37401000000010000035b00000223f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2264356537363830322d333130392d346262322d393766652d313362663538333934623335222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9b00b07061676531222c226e616d4b00306c6f637100712c226f6e436c69d500f700747275652c22696e707574223a7b7d680050726573756c6a0001e500044a00f2036661696c6564223a66616c73652c226f75743a00f014226174223a224e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d009820275c225c725c6e2290000f0801101f320801091f32080136004a000f080104173241010fb100101f33b100091f33b1001af0415d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f64633139303837372d353734372d343139302d386230342d30346236373131386533397e00f012666972737450617274223a382c22726571756573744964223a6e756c6c2c2275730d03020c0060656e646564410402f009323032372d30312d30345431373a33393a34382e3237355a030302420080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388501624, 5, 1586, '2027-01-04 17:39:48.589884+00', 1, 355, '\x6bd2a9f2000000000100000163000001637b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2265393434353331642d333662382d343564632d623364632d643435393765633633333661222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6c6566742d77616974696e672f616e73776572732f34633737613664392d363035622d346630362d386537622d623235326364653830336465222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34382e3537355a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388646080, 6, 1275, '2027-01-04 17:39:48.69071+00', 1, 351, '\x16f684bd00000000010000015f0000015f7b22706172656e74223a342c226f776e6572223a22616c696365222c226964223a2231656565373865312d393663652d346662332d623365612d363934383835653463333364222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a617070656e6465642f616e73776572732f35343132356337322d313263302d346533302d396466332d303334353065313430333063222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34382e3637315a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393911527, 0, 437, '2027-01-04 17:39:53.911328+00', 2, 437, '\xb33982850100000002000001b500000159f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700a63a2268616e67227d5d7d71001f30700004f61566333437363436632d343461352d346163372d613331352d616662663463376461343664920097415353495354414e5497004f4f50454e920001f25d73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6b696c6c65642d68616e64696e672d6f7665722f616e73776572732f37396365323338312d633832342d343539642d396637392d613431653961303534373230222c226669727374506172e100f904726571756573744964223a6e756c6c2c227573610174656e64656441741e00032f00009900017b010f90000080227d7d7d00000071', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393908313, 0, 67, '2027-01-04 17:39:53.917179+00', 1, 67, '\x67cbfa48000000000100000043000000437b2274797065223a2263616c6c222c226964223a226331222c226e616d65223a226c6f6f6b222c226f6e436c69656e74223a66616c73652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393908313, 1, 181, '2027-01-04 17:39:53.920348+00', 3, 114, '\x8cd73db90000000003000000720000007a7b2274797065223a22726573756c74222c226964223a226331222c226661696c6564223a66616c73652c226f7574707574223a227365656e227d7b2274797065223a2274657874222c2274657874223a22736f20227d7b2274797065223a2274657874222c2274657874223a22666172227d0000003a0000001c', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387404921, 0, 401, '2027-01-04 17:39:47.404711+00', 2, 401, '\xc164fb3b0100000002000001910000014af02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d70001f306f0004f61561323132333438642d356261392d343532652d613063322d653038643263396461663438910097415353495354414e5496004f4f50454e910001f25573746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a726567656e6572617465642f616e73776572732f61366236336533632d333739342d343939322d626231652d363765646137343762396434222c226669727374506172d900f004726571756573744964223a6e756c6c2c2275735801020c0074656e64656441741b00032c00020f00607d7d00000070', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387394827, 0, 34, '2027-01-04 17:39:47.417358+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387394827, 1, 62, '2027-01-04 17:39:47.425356+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387404921, 3, 1155, '2027-01-04 17:39:47.48536+00', 2, 400, '\x61aad6650100000002000001900000014af02a7b22706172656e74223a322c226f776e6572223a22616c696365222c226964223a227132222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700963a2274776f227d5d7d6f001f336f0004f61562363565643566622d663064392d343735632d396631342d623333396661393462666562910097415353495354414e5496004f4f50454e910001f47073746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a726567656e6572617465642f616e73776572732f61303265316464332d393763632d343634622d613234342d346532393766313532636361222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c22757365720c0074656e64656441740f00032c00020f00607d7d0000006f', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387470562, 0, 34, '2027-01-04 17:39:47.49787+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387470562, 1, 62, '2027-01-04 17:39:47.505066+00', 1, 28, '\x118d3db300000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a2274776f227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387404921, 5, 1509, '2027-01-04 17:39:47.542092+00', 1, 354, '\xcf990832000000000100000162000001627b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2262363565643566622d663064392d343735632d396631342d623333396661393462666562222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f7520736169642074776f227d5d2c226f726967696e223a7b2273747265616d223a22636861743a726567656e6572617465642f616e73776572732f61303265316464332d393763632d343634622d613234342d346532393766313532636361222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3531315a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387404921, 6, 1798, '2027-01-04 17:39:47.584629+00', 1, 289, '\xae1efae4000000000100000121000001217b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2266303736393064632d646633332d346161662d626266612d386330646637653832653130222c22726f6c65223a22415353495354414e54222c227374617465223a224f50454e222c227061727473223a5b7b2274797065223a2273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a726567656e6572617465642f616e73776572732f31353162366130312d313639312d346138322d626433332d363634643338396365643735222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a6e756c6c2c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387577126, 0, 34, '2027-01-04 17:39:47.595471+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387577126, 1, 62, '2027-01-04 17:39:47.597179+00', 1, 28, '\x118d3db300000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a2274776f227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387404921, 8, 2441, '2027-01-04 17:39:47.696773+00', 1, 289, '\xce0071b8000000000100000121000001217b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2266376630393363312d626630652d346136642d393739332d653163353763336139623230222c22726f6c65223a22415353495354414e54222c227374617465223a224f50454e222c227061727473223a5b7b2274797065223a2273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a726567656e6572617465642f616e73776572732f34303638636635662d363461612d346130302d386332332d666431613837623738663731222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a6e756c6c2c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387691630, 0, 34, '2027-01-04 17:39:47.706199+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387691630, 1, 62, '2027-01-04 17:39:47.707353+00', 1, 28, '\x118d3db300000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a2274776f227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387739886, 0, 397, '2027-01-04 17:39:47.739752+00', 2, 397, '\xcbb41d4001000000020000018d00000146f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700a63a226661696c227d5d7d71001f30700004f61538363863356538342d386435662d346665662d386332632d393766363061366261633737920097415353495354414e5497004f4f50454e920001f01273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743aa500f22b65642f616e73776572732f35326538663262392d303466622d343237392d613462372d313135336135313636373563222c226669727374506172d400f004726571756573744964223a6e756c6c2c2275735401020c0074656e64656441741b00032c00020f00607d7d00000071', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387737214, 0, 67, '2027-01-04 17:39:47.755505+00', 1, 67, '\x67cbfa48000000000100000043000000437b2274797065223a2263616c6c222c226964223a226331222c226e616d65223a226c6f6f6b222c226f6e436c69656e74223a66616c73652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387737214, 1, 181, '2027-01-04 17:39:47.759571+00', 3, 114, '\x8cd73db90000000003000000720000007a7b2274797065223a22726573756c74222c226964223a226331222c226661696c6564223a66616c73652c226f7574707574223a227365656e227d7b2274797065223a2274657874222c2274657874223a22736f20227d7b2274797065223a2274657874222c2274657874223a22666172227d0000003a0000001c', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387737214, 4, 197, '2027-01-04 17:39:47.834471+00', 1, 16, '\x84858b67000000000100000010000000107b2274797065223a227265747279227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387737214, 5, 227, '2027-01-04 17:39:47.841957+00', 1, 30, '\xb485448900000000010000001e0000001e7b2274797065223a2274657874222c2274657874223a22616761696e227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387739886, 3, 1283, '2027-01-04 17:39:47.908624+00', 2, 404, '\xe1801c8301000000020000019400000150f02a7b22706172656e74223a322c226f776e6572223a22616c696365222c226964223a227132222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700f6033a226661696c206174206f6e6365227d5d7d78001f33780004f61531646631313963342d343133622d346539352d623732352d3134653865366430633762309a0097415353495354414e549f004f4f50454e9a0001f01273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743aad00f01f65642f616e73776572732f62656232616566382d313034342d346235632d626234382d36393061303362643264638a00f012666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735c01020c0074656e64656441741b00032c00020f00607d7d00000078', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387903066, 0, 16, '2027-01-04 17:39:47.927256+00', 1, 16, '\x84858b67000000000100000010000000107b2274797065223a227265747279227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387739886, 5, 1591, '2027-01-04 17:39:47.963181+00', 1, 308, '\xb98bca84000000000100000134000001347b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a2231646631313963342d343133622d346539352d623732352d313465386536643063376230222c22726f6c65223a22415353495354414e54222c227374617465223a224641494c4544222c227061727473223a5b7b2274797065223a2273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6661696c65642f616e73776572732f62656232616566382d313034342d346235632d626234382d363930613033626432646330222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34372e3933355a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387979564, 0, 398, '2027-01-04 17:39:47.979381+00', 2, 398, '\x0a241bee01000000020000018e00000147f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700a63a2268616e67227d5d7d71001f30700004f61534636431636362372d343339332d343463642d396133662d333261653432333362633335920097415353495354414e5497004f4f50454e920001f25173746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a73746f707065642f616e73776572732f63666437613862612d666363372d343434342d396239652d396631303134333464643633222c226669727374506172d500f004726571756573744964223a6e756c6c2c2275735501020c0074656e64656441741b00032c00020f00607d7d00000071', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387966396, 0, 67, '2027-01-04 17:39:47.984134+00', 1, 67, '\x67cbfa48000000000100000043000000437b2274797065223a2263616c6c222c226964223a226331222c226e616d65223a226c6f6f6b222c226f6e436c69656e74223a66616c73652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084387966396, 1, 181, '2027-01-04 17:39:47.985898+00', 3, 114, '\x8cd73db90000000003000000720000007a7b2274797065223a22726573756c74222c226964223a226331222c226661696c6564223a66616c73652c226f7574707574223a227365656e227d7b2274797065223a2274657874222c2274657874223a22736f20227d7b2274797065223a2274657874222c2274657874223a22666172227d0000003a0000001c', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 0, 406, '2027-01-04 17:39:48.099228+00', 2, 406, '\x1322dc2301000000020000019600000150f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700f6013a227061676520746f6f6c73227d5d7d77001f30760004f61564356537363830322d333130392d346262322d393766652d313362663538333934623335980097415353495354414e549d004f4f50454e980001f25373746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f38323330303930612d616434362d346636372d613437652d343436373963396163656561222c226669727374506172d700f004726571756573744964223a6e756c6c2c2275735d01020c0074656e64656441741b00032c00020f00607d7d00000077', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388090100, 0, 31, '2027-01-04 17:39:48.112533+00', 1, 31, '\xbe26a56700000000010000001f0000001f7b2274797065223a2274657874222c2274657874223a22737465702031227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388090100, 1, 102, '2027-01-04 17:39:48.117363+00', 1, 71, '\xf5a46926000000000100000047000000477b2274797065223a2263616c6c222c226964223a227061676531222c226e616d65223a226c6f63617465222c226f6e436c69656e74223a747275652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 3, 1375, '2027-01-04 17:39:48.184143+00', 1, 551, '\x5f090c67010000000100000227000001def0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2264356537363830322d333130392d346262322d393766652d313362663538333934623335222c22726f6c65223a22415353495354414e54222c22737461741400604f50454e222c6900f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9600b07061676531222c226e616d4b00306c6f636c00712c226f6e436c69d000f700747275652c22696e707574223a7b7d680050726573756c6a0001e000044a00f2036661696c6564223a66616c73652c226f75743a00f014226174223a224e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d009820275c225c725c6e229000020801f4685d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f38623731313231622d356232612d346634362d396664652d393961386439623764623161222c22666972737450617274223a342c22726571756573744964223a6e756c6c2c22757365720c0074656e64656441740f00032c0080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388172654, 0, 31, '2027-01-04 17:39:48.190693+00', 1, 31, '\x5408651400000000010000001f0000001f7b2274797065223a2274657874222c2274657874223a22737465702032227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388172654, 1, 102, '2027-01-04 17:39:48.196976+00', 1, 71, '\x3594cb14000000000100000047000000477b2274797065223a2263616c6c222c226964223a227061676532222c226e616d65223a226c6f63617465222c226f6e436c69656e74223a747275652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 5, 2785, '2027-01-04 17:39:48.259583+00', 1, 728, '\xb4a70b2c0100000001000002d8000001f7f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2264356537363830322d333130392d346262322d393766652d313362663538333934623335222c22726f6c65223a22415353495354414e54222c22737461741400604f50454e222c6900f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9600b07061676531222c226e616d4b00306c6f636c00712c226f6e436c69d000f700747275652c22696e707574223a7b7d680050726573756c6a0001e000044a00f2036661696c6564223a66616c73652c226f75743a00f014226174223a224e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d009820275c225c725c6e2290000f0801101f320801091f32080136004a000f0801041732410102b100f4685d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f64633139303837372d353734372d343139302d386230342d303462363731313865333933222c22666972737450617274223a382c22726571756573744964223a6e756c6c2c22757365720c0074656e64656441740f00032c0080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388255384, 0, 31, '2027-01-04 17:39:48.268971+00', 1, 31, '\xf149f76a00000000010000001f0000001f7b2274797065223a2274657874222c2274657874223a22737465702033227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388255384, 1, 102, '2027-01-04 17:39:48.272101+00', 1, 71, '\x7584aafa000000000100000047000000477b2274797065223a2263616c6c222c226964223a227061676533222c226e616d65223a226c6f63617465222c226f6e436c69656e74223a747275652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 7, 4556, '2027-01-04 17:39:48.330098+00', 1, 912, '\x6fa200cc01000000010000039000000216f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2264356537363830322d333130392d346262322d393766652d313362663538333934623335222c22726f6c65223a22415353495354414e54222c22737461741400604f50454e222c6900f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9600b07061676531222c226e616d4b00306c6f636c00712c226f6e436c69d000f700747275652c22696e707574223a7b7d680050726573756c6a0001e000044a00f2036661696c6564223a66616c73652c226f75743a00f014226174223a224e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d009820275c225c725c6e2290000f0801101f320801091f32080136004a000f080104173241010fb100101f33b100091f33b10036004a000fb1000468227468726565870002b700f1415d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f35646530343437622d656237382d343232342d626637612d33613837666362666463353401f0126972737450617274223a31322c22726571756573744964223a6e756c6c2c2275735803020c0074656e64656441741b00032c0080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388325153, 0, 33, '2027-01-04 17:39:48.331621+00', 1, 33, '\x05ca757f000000000100000021000000217b2274797065223a2274657874222c2274657874223a22616c6c20646f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388099407, 8, 5927, '2027-01-04 17:39:48.360615+00', 3, 1371, '\x2d3d80fa01000000030000055b000002dcf0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2264356537363830322d333130392d346262322d393766652d313362663538333934623335222c22726f6c65223a22415353495354414e54222c22737461741400b0434f4d504c45544544222c6e00f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9b00b07061676531222c226e616d4b00306c6f637100712c226f6e436c69d500f700747275652c22696e707574223a7b7d680050726573756c6a0001e500044a00f2036661696c6564223a66616c73652c226f75743a00f014226174223a224e554c205c75303030302c2068616c766573205c754438334420616e640b00f2114534322c20e697a5e69cace8aa9e20f09f998220d7a2d791d7a8d799d7aa205c3d009820275c225c725c6e2290000f0801101f320801091f32080136004a000f080104173241010fb100101f33b100091f33b10036004a000fb100046822746872656587000fb7000bf14b616c6c20646f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a636f6e74696e7565642f616e73776572732f35646530343437622d656237382d343232342d626637612d33613837666362666463355601f0126972737450617274223a31322c22726571756573744964223a6e756c6c2c2275737f03020c0060656e646564417602f009323032372d30312d30345431373a33393a34382e3333355a7503024200024000267d7dcd031f38cd03041071870003ab034f55534552a603150a96036774776f227d5d6f001f396f0004f01562363130313735652d373061342d346231652d383265382d323563663534366262616130c7000291000f3c04014f4f50454e3704070fa5011afa1561633063613436632d363832642d343631352d393165302d333332376363303033653134a5011f30a4011502b3010b8e0180000003cd0000006f', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388353498, 0, 34, '2027-01-04 17:39:48.376072+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388353498, 1, 62, '2027-01-04 17:39:48.379863+00', 1, 28, '\x118d3db300000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a2274776f227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388412898, 0, 404, '2027-01-04 17:39:48.412719+00', 2, 404, '\x6ad531ef0100000002000001940000014ef02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700f6013a227061676520746f6f6c73227d5d7d77001f30760004f61531373031343836332d383266632d346136312d613934622d376438323863366466616135980097415353495354414e549d004f4f50454e980001f25173746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a77616974696e672f616e73776572732f39636435313137322d626134622d343334382d626231662d336665363138353230343739222c226669727374506172d500f004726571756573744964223a6e756c6c2c2275735b01020c0074656e64656441741b00032c00020f00607d7d00000077', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388406962, 0, 31, '2027-01-04 17:39:48.416858+00', 1, 31, '\xbe26a56700000000010000001f0000001f7b2274797065223a2274657874222c2274657874223a22737465702031227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388406962, 1, 102, '2027-01-04 17:39:48.418401+00', 1, 71, '\xf5a46926000000000100000047000000477b2274797065223a2263616c6c222c226964223a227061676531222c226e616d65223a226c6f63617465222c226f6e436c69656e74223a747275652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388412898, 3, 1282, '2027-01-04 17:39:48.46438+00', 1, 462, '\xdbc1ed820100000001000001ce00000189f0517b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2231373031343836332d383266632d346136312d613934622d376438323863366466616135222c22726f6c65223a22415353495354414e54222c22737461741400604f50454e222c6900f5067473223a5b7b2274797065223a2273746570227d2c10006274657874222c0700021e0028203120004463616c6c9600b07061676531222c226e616d4b00306c6f636c00712c226f6e436c69d000f700747275652c22696e707574223a7b7d680050726573756c6a0001e000044a00f1036661696c6564223a66616c73652c226f75743a001731390002b100f4665d2c226f726967696e223a7b2273747265616d223a22636861743a77616974696e672f616e73776572732f66306135346430382d326666312d346266372d386632302d666633626364393933653361222c22666972737450617274223a342c22726571756573744964223a6e756c6c2c22757365720c0074656e64656441740f00032c0080223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388449620, 0, 31, '2027-01-04 17:39:48.470715+00', 1, 31, '\x5408651400000000010000001f0000001f7b2274797065223a2274657874222c2274657874223a22737465702032227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388449620, 1, 102, '2027-01-04 17:39:48.473086+00', 1, 71, '\x3594cb14000000000100000047000000477b2274797065223a2263616c6c222c226964223a227061676532222c226e616d65223a226c6f63617465222c226f6e436c69656e74223a747275652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388501624, 0, 409, '2027-01-04 17:39:48.501357+00', 2, 409, '\x75bca38e01000000020000019900000155f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700f6013a227061676520746f6f6c73227d5d7d77001f30760004f61539336430643931662d393332362d343962372d623030382d313965386630336433386236980097415353495354414e549d004f4f50454e980001f06f73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6c6566742d77616974696e672f616e73776572732f33386466643464322d346239632d343761642d613762622d626538376538633635316336222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736001020c0074656e64656441741b00032c00020f00607d7d00000077', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388493160, 0, 31, '2027-01-04 17:39:48.506005+00', 1, 31, '\xbe26a56700000000010000001f0000001f7b2274797065223a2274657874222c2274657874223a22737465702031227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388493160, 1, 102, '2027-01-04 17:39:48.507276+00', 1, 71, '\xf5a46926000000000100000047000000477b2274797065223a2263616c6c222c226964223a227061676531222c226e616d65223a226c6f63617465222c226f6e436c69656e74223a747275652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388501624, 3, 1231, '2027-01-04 17:39:48.566372+00', 2, 401, '\x55736daf0100000002000001910000014cf02a7b22706172656e74223a322c226f776e6572223a22616c696365222c226964223a227132222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700963a2274776f227d5d7d6f001f336f0004f61565393434353331642d333662382d343564632d623364632d643435393765633633333661910097415353495354414e5496004f4f50454e910001f06f73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6c6566742d77616974696e672f616e73776572732f34633737613664392d363035622d346630362d386537622d623235326364653830336465222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735901020c0074656e64656441741b00032c00020f00607d7d0000006f', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388555904, 0, 34, '2027-01-04 17:39:48.570427+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388555904, 1, 62, '2027-01-04 17:39:48.57265+00', 1, 28, '\x118d3db300000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a2274776f227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388646080, 0, 527, '2027-01-04 17:39:48.645948+00', 4, 527, '\xefae145801000000040000020f000000eaf0457b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a226772656574696e67222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c5300a07473223a5b7b2274797031007573746570227d2c10006274657874222c0700b63a2248656c6c6f227d5d7d8d001f308c00044074776f2d3d0016738d004f55534552880015003b000678001f619300070f1a00071a62a9000f3501055f656d707479a5001a08ff001f32ff0004206375bf000f8601096f414e43454c4c8601211063d900c00000008d000000a900000056', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388606512, 2, 749, '2027-01-04 17:39:48.648919+00', 1, 351, '\xe1cba81d00000000010000015f0000015f7b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2236613563313731362d306533372d346438332d383465312d653966643439326137626433222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6578706972696e672f616e73776572732f63303130343537662d626630652d346231612d623637342d613035383838663937656635222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a34382e3632385a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388646080, 4, 924, '2027-01-04 17:39:48.661857+00', 2, 397, '\xd54c46ed01000000020000018d00000146f02a7b22706172656e74223a332c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d6f001f346f0004f61531656565373865312d393663652d346662332d623365612d363934383835653463333364910097415353495354414e5496004f4f50454e910001f06b73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a617070656e6465642f616e73776572732f35343132356337322d313263302d346533302d396466332d303334353065313430333063222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735501020c000160002441741b00032c00020f00607d7d0000006f', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388655972, 0, 34, '2027-01-04 17:39:48.668153+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388655972, 1, 62, '2027-01-04 17:39:48.669614+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388682371, 0, 246, '2027-01-04 17:39:48.682253+00', 2, 246, '\x002ab6cb0000000002000000f6000000fa7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a2271222c22726f6c65223a2255534552222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2274657874222c2274657874223a226669727374227d5d7d7b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2261222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a226669727374227d5d7d00000071', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388682371, 2, 493, '2027-01-04 17:39:48.691557+00', 2, 247, '\x5e7a4a450000000002000000f7000000fb7b22706172656e74223a312c226f776e6572223a22616c696365222c226964223a2271222c22726f6c65223a2255534552222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2274657874222c2274657874223a227365636f6e64227d5d7d7b22706172656e74223a322c226f776e6572223a22616c696365222c226964223a2261222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a227365636f6e64227d5d7d00000071', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388716323, 0, 51393, '2027-01-04 17:39:48.716173+00', 2, 51393, '\x77e14f6401000000020000c8c1000001cef02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700e63a226c6f6e67206b6579227d5d7d75001f30740004176174009f415353495354414e547900157573746570227d2c89004463616c6ccd0010635900306e616da100c16c6f6f6b222c226f6e436c690301f70166616c73652c22696e707574223a7b7d440050726573756ccf00011301014600656661696c65643600326f757437004f22ed959c0300ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe938223a3173c70cc7c70a50c8c0646f6e65227d5d7d00000075', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084388793768, 0, 10, '2027-01-04 17:39:48.793622+00', 1, 10, '\xc05b1eaa00000000010000000a0000000a6e6f7420612063686174', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393809640, 0, 396, '2027-01-04 17:39:53.809511+00', 2, 396, '\x3f45f4fe01000000020000018c00000147f02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227130222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700963a226f6e65227d5d7d70001f306f0004f61562353365636139632d313561372d343165662d383731612d353965313138323633663664910097415353495354414e5496004f4f50454e910001f06973746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6b696c6c65642f616e73776572732f39636631306439352d623138322d343966662d396234322d316462356434313036383165222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735301020c0074656e64656441741b00032c00020f00607d7d00000070', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393803350, 0, 34, '2027-01-04 17:39:53.812606+00', 1, 34, '\x0ee3b150000000000100000022000000227b2274797065223a2274657874222c2274657874223a22596f75207361696420227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393803350, 1, 62, '2027-01-04 17:39:53.813824+00', 1, 28, '\xa6a0f3ae00000000010000001c0000001c7b2274797065223a2274657874222c2274657874223a226f6e65227d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393809640, 2, 745, '2027-01-04 17:39:53.837822+00', 1, 349, '\xf305d62f00000000010000015d0000015d7b22706172656e74223a302c226f776e6572223a22616c696365222c226964223a2262353365636139632d313561372d343165662d383731612d353965313138323633663664222c22726f6c65223a22415353495354414e54222c227374617465223a22434f4d504c45544544222c227061727473223a5b7b2274797065223a2273746570227d2c7b2274797065223a2274657874222c2274657874223a22596f752073616964206f6e65227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6b696c6c65642f616e73776572732f39636631306439352d623138322d343966662d396234322d316462356434313036383165222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275736572223a6e756c6c2c22656e6465644174223a22323032372d30312d30345431373a33393a35332e3831385a222c2272657175657374223a6e756c6c7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393809640, 3, 1141, '2027-01-04 17:39:53.877498+00', 2, 396, '\x9b653d6f01000000020000018c00000147f02a7b22706172656e74223a322c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4700f2057473223a5b7b2274797065223a2274657874222c0700a63a2268616e67227d5d7d70001f33700004f61566333562636335362d393666352d343534342d393966302d326130366439353063353536920097415353495354414e5497004f4f50454e920001f06973746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a6b696c6c65642f616e73776572732f31613562616639362d363563622d346665662d393063392d373737383034613961363031222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735401020c0074656e64656441741b00032c00020f00607d7d00000070', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393873715, 0, 67, '2027-01-04 17:39:53.880782+00', 1, 67, '\x67cbfa48000000000100000043000000437b2274797065223a2263616c6c222c226964223a226331222c226e616d65223a226c6f6f6b222c226f6e436c69656e74223a66616c73652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393873715, 1, 181, '2027-01-04 17:39:53.883379+00', 3, 114, '\x8cd73db90000000003000000720000007a7b2274797065223a22726573756c74222c226964223a226331222c226661696c6564223a66616c73652c226f7574707574223a227365656e227d7b2274797065223a2274657874222c2274657874223a22736f20227d7b2274797065223a2274657874222c2274657874223a22666172227d0000003a0000001c', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393952080, 0, 403, '2027-01-04 17:39:53.951949+00', 2, 403, '\x32befc660100000002000001930000014cf02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700e63a226c6f6e67206b6579227d5d7d75001f30740004f61562303631346562632d653435332d343636642d613137352d343934373862316630336536960097415353495354414e549b004f4f50454e960001f01273746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743aa900f22d2d6b65792f616e73776572732f38376163623966382d326365662d346637352d383262612d646537376139376663366333222c226669727374506172d600f004726571756573744964223a6e756c6c2c2275735a01020c0074656e64656441741b00032c00020f00607d7d00000075', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393947851, 0, 67, '2027-01-04 17:39:53.963516+00', 1, 67, '\x67cbfa48000000000100000043000000437b2274797065223a2263616c6c222c226964223a226331222c226e616d65223a226c6f6f6b222c226f6e436c69656e74223a66616c73652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084393947851, 1, 51154, '2027-01-04 17:39:53.969053+00', 2, 51087, '\xf0d45f2201000000020000c78f00000122ff297b2274797065223a22726573756c74222c226964223a226331222c226661696c6564223a66616c73652c226f7574707574223a7b22ed959c0300ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe955223a317d7d72c73074657870c7010700c03a22646f6e65227d0000c772', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084394025098, 0, 400, '2027-01-04 17:39:54.024971+00', 2, 400, '\xad3a04fe0100000002000001900000014bf02b7b22706172656e74223a2d312c226f776e6572223a22616c696365222c226964223a227131222c22726f6c65223a2255534552222c22737461740f00b0434f4d504c45544544222c4800f2057473223a5b7b2274797065223a2274657874222c0700b63a227061757365227d5d7d72001f30710004f61532663731313835642d646537622d346361312d613533382d383235316466386461306535930097415353495354414e5498004f4f50454e930001f06b73746570227d5d2c226f726967696e223a7b2273747265616d223a22636861743a756e636f706965642f616e73776572732f37616266346235622d353966342d343937322d396532312d303461653761383963623238222c22666972737450617274223a302c22726571756573744964223a6e756c6c2c2275735701020c0074656e64656441741b00032c00020f00607d7d00000072', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084394020395, 0, 67, '2027-01-04 17:39:54.02817+00', 1, 67, '\x67cbfa48000000000100000043000000437b2274797065223a2263616c6c222c226964223a226331222c226e616d65223a226c6f6f6b222c226f6e436c69656e74223a66616c73652c22696e707574223a7b7d7d', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084394020395, 1, 181, '2027-01-04 17:39:54.032358+00', 3, 114, '\x8cd73db90000000003000000720000007a7b2274797065223a22726573756c74222c226964223a226331222c226661696c6564223a66616c73652c226f7574707574223a227365656e227d7b2274797065223a2274657874222c2274657874223a22736f20227d7b2274797065223a2274657874222c2274657874223a22666172227d0000003a0000001c', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799084394020395, 4, 220, '2027-01-04 17:39:54.068853+00', 1, 39, '\x622d0a48000000000100000027000000277b2274797065223a2274657874222c2274657874223a222c20616e64207468652072657374227d', 0);


--
-- Data for Name: stream_sender; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--



--
-- Data for Name: stream_subscription; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_subscription VALUES ('2027-01-11 18:39:43.320999+00', 'workflow-stream-chat', 0);


--
-- Data for Name: stream_two_phase; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--



--
-- Name: stream_event stream_event_pkey; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream_event
    ADD CONSTRAINT stream_event_pkey PRIMARY KEY (stream_id, group_name);


--
-- Name: stream stream_name_key; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream
    ADD CONSTRAINT stream_name_key UNIQUE (name);


--
-- Name: stream_packed stream_packed_pkey; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream_packed
    ADD CONSTRAINT stream_packed_pkey PRIMARY KEY (stream_id, first_index);


--
-- Name: stream stream_pkey; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream
    ADD CONSTRAINT stream_pkey PRIMARY KEY (id);


--
-- Name: stream_schema_history stream_schema_history_pk; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream_schema_history
    ADD CONSTRAINT stream_schema_history_pk PRIMARY KEY (installed_rank);


--
-- Name: stream_segment stream_segment_pkey; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream_segment
    ADD CONSTRAINT stream_segment_pkey PRIMARY KEY (stream_id, first_index);


--
-- Name: stream_sender stream_sender_pkey; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream_sender
    ADD CONSTRAINT stream_sender_pkey PRIMARY KEY (stream_id, sender);


--
-- Name: stream_subscription stream_subscription_pkey; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream_subscription
    ADD CONSTRAINT stream_subscription_pkey PRIMARY KEY (group_name);


--
-- Name: stream_alone_in_run; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE UNIQUE INDEX stream_alone_in_run ON workflow_stream.stream USING btree (run) WHERE (alone AND (state = 'OPEN'::text));


--
-- Name: stream_by_run; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_by_run ON workflow_stream.stream USING btree (run, id) WHERE (run IS NOT NULL);


--
-- Name: stream_event_due; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_event_due ON workflow_stream.stream_event USING btree (group_name, due_at);


--
-- Name: stream_open_by_run; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_open_by_run ON workflow_stream.stream USING btree (COALESCE(run, ''::text)) WHERE (state = 'OPEN'::text);


--
-- Name: stream_placed; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_placed ON workflow_stream.stream USING btree (COALESCE(run, ''::text), place, id) WHERE (place IS NOT NULL);


--
-- Name: stream_produced; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_produced ON workflow_stream.stream USING btree (id) WHERE ((state = 'OPEN'::text) AND (producer IS NOT NULL));


--
-- Name: stream_schema_history_s_idx; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_schema_history_s_idx ON workflow_stream.stream_schema_history USING btree (success);


--
-- Name: stream_to_compact; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_to_compact ON workflow_stream.stream USING btree (compact_at) WHERE (compact_at IS NOT NULL);


--
-- Name: stream_to_purge; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_to_purge ON workflow_stream.stream USING btree (purge_at) WHERE (purge_at IS NOT NULL);


--
-- PostgreSQL database dump complete
--


