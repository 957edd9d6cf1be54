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

INSERT INTO workflow_stream.stream VALUES (1799073931594680, 'run/compacted', 'run', 'text/plain', 1, 'COMPLETED', NULL, '2027-01-04 14:45:31.592716+00', '2027-01-04 14:45:32.544839+00', NULL, NULL, 1799073919730518, NULL, NULL, NULL, NULL, NULL, 40, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073932909817, 'run/packed', 'run', 'text/plain', 1, 'COMPLETED', NULL, '2027-01-04 14:45:32.909406+00', '2027-01-04 14:45:33.092291+00', 7392495923287573952, NULL, 1799073919730518, NULL, NULL, NULL, NULL, NULL, 20, NULL, NULL, '00:00:24', NULL, 0, false, 0, 0, NULL, NULL, NULL, 20, 310, 0);
INSERT INTO workflow_stream.stream VALUES (1799073933177609, 'run/quiet', 'run', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 14:45:33.177435+00', NULL, NULL, NULL, 1799073919730518, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073933111282, 'run/restarted', 'run', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 14:45:33.111117+00', NULL, NULL, NULL, 1799073933602600, '{"1799073919730518": 2}', NULL, NULL, NULL, NULL, 0, NULL, 1799073919730518, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934793957, 'run/loose', 'run', 'text/plain', 1, 'COMPLETED', NULL, '2027-01-04 14:45:34.793238+00', '2027-01-04 14:45:34.901744+00', NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, '2027-01-04 14:45:34.901744+00', NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934908864, 'run/text', 'run', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 14:45:34.908733+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934935308, 'run/json', 'run', 'application/json', 2, 'OPEN', NULL, '2027-01-04 14:45:34.935159+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934949614, 'run/binary', 'run', 'application/octet-stream', 4, 'OPEN', NULL, '2027-01-04 14:45:34.949458+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934956193, '実行/gif', '実行', 'Image/GIF; note="a b"', 4, 'OPEN', NULL, '2027-01-04 14:45:34.956013+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934964262, 'run/empty', 'run', 'application/json', 2, 'OPEN', NULL, '2027-01-04 14:45:34.964064+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934969377, 'run/timed', 'run', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 14:45:34.9692+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, NULL, '2027-01-04 15:45:34.965+00', '2027-01-04 15:45:34.965+00', 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934974732, 'run/idle', 'run', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 14:45:34.974563+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, '01:00:00', '2027-01-04 15:48:34.974563+00', '2027-01-04 15:48:34.974563+00', 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934982203, 'run/sent', 'run', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 14:45:34.981106+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934989711, 'run/ordered', 'run', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 14:45:34.989563+00', NULL, NULL, NULL, 1799073933602600, NULL, '\x6d', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073934994701, 'run/leased', 'run', 'text/plain', 1, 'OPEN', NULL, '2027-01-04 14:45:34.994267+00', NULL, 8879638275394266266, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, '00:48:00', NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073935142130, 'ended/completed', 'ended', 'application/json', 2, 'COMPLETED', NULL, '2027-01-04 14:45:35.141822+00', '2027-01-04 14:45:35.141822+00', NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073935157966, 'ended/failed', 'ended', 'application/octet-stream', 4, 'FAILED', 'the model said «no»', '2027-01-04 14:45:35.157831+00', '2027-01-04 14:45:35.163469+00', NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073935169630, 'ended/cancelled', 'ended', 'text/plain', 1, 'CANCELLED', NULL, '2027-01-04 14:45:35.169486+00', '2027-01-04 14:45:35.175781+00', NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO workflow_stream.stream VALUES (1799073935182175, NULL, NULL, 'text/plain', 1, 'DELETED', NULL, '2027-01-04 14:45:35.182044+00', NULL, NULL, NULL, 1799073933602600, NULL, NULL, NULL, NULL, '2027-01-04 14:45:36.637815+00', 0, NULL, NULL, NULL, NULL, 0, false, 0, 0, NULL, NULL, NULL, 0, 0, 0);


--
-- Data for Name: stream_event; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_event VALUES (1799073935142130, 'ended/completed', 'COMPLETED', NULL, 0, '2027-01-04 14:45:35.141822+00', '', 0);
INSERT INTO workflow_stream.stream_event VALUES (1799073935157966, 'ended/failed', 'FAILED', 'the model said «no»', 0, '2027-01-04 14:45:35.163469+00', '', 0);
INSERT INTO workflow_stream.stream_event VALUES (1799073935169630, 'ended/cancelled', 'CANCELLED', NULL, 0, '2027-01-04 14:45:35.175781+00', '', 0);


--
-- Data for Name: stream_packed; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_packed VALUES (1799073932909817, 0, 310, 0, 20, 310, '\x5d5428ef01000000140000013600000070f900746f6b656e206e756d6265722030200f001a310f001a320f001a330f001a340f001a350f001a360f001a370f001a380f001a390f001c3197000b98001b3199001b319a001b319b001b319c001b319d001b319e001b319f007f3139200000000f0400141f10040008501000000010');


--
-- Data for Name: stream_schema_history; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_schema_history VALUES (0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"workflow_stream"', NULL, 'postgres', '2027-01-04 14:45:30.025853', 0, true);
INSERT INTO workflow_stream.stream_schema_history VALUES (1, '1', 'streams', 'SQL', 'V1__streams.sql', -432933194, 'postgres', '2027-01-04 14:45:30.120938', 198, true);
INSERT INTO workflow_stream.stream_schema_history VALUES (2, '2', 'producers and retention', 'SQL', 'V2__producers_and_retention.sql', -1445615697, 'postgres', '2027-01-04 14:45:30.120938', 83, true);
INSERT INTO workflow_stream.stream_schema_history VALUES (3, NULL, 'functions', 'SQL', 'R__functions.sql', -2123607192, 'postgres', '2027-01-04 14:45:30.120938', 103, true);


--
-- Data for Name: stream_segment; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_segment VALUES (1799073931594680, 0, 630, '2027-01-04 14:45:32.541934+00', 40, 630, '\x489381d5010000002800000276000000bdf900746f6b656e206e756d6265722030200f001a310f001a320f001a330f001a340f001a350f001a360f001a370f001a380f001b3987000c97000b98001b3199001b319a001b319b001b319c001b319d001b319e001b319f001b31a0001b32a0001c3238010ba0001b32a0001b32a0001b32a0001b32a0001b32a0001b32a0001b32a0001b33a0001b33a0001c33d9010ba0001b33a0001b33a0001b33a0001b33a0001b33a0007f3339200000000f0400141f10040058501000000010', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073933111282, 0, 17, '2027-01-04 14:45:33.111117+00', 2, 17, '\xb48eb372000000000200000011000000156265666f7265746865207265737461727400000006', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073933177609, 0, 17, '2027-01-04 14:45:33.177435+00', 2, 17, '\xb48eb372000000000200000011000000156265666f7265746865207265737461727400000006', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073933111282, 2, 26, '2027-01-04 14:45:34.755142+00', 1, 9, '\x285908c200000000010000000900000009616e64206166746572', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 0, 2, '2027-01-04 14:45:34.793238+00', 1, 2, '\x3be5b411000000000100000002000000023020', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 1, 4, '2027-01-04 14:45:34.805837+00', 1, 2, '\x28472c66000000000100000002000000023120', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 2, 6, '2027-01-04 14:45:34.811317+00', 1, 2, '\x1ca084ff000000000100000002000000023220', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 3, 8, '2027-01-04 14:45:34.824013+00', 1, 2, '\x0f021c88000000000100000002000000023320', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 4, 10, '2027-01-04 14:45:34.829841+00', 1, 2, '\x756fd5cd000000000100000002000000023420', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 5, 12, '2027-01-04 14:45:34.836971+00', 1, 2, '\x66cd4dba000000000100000002000000023520', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 6, 14, '2027-01-04 14:45:34.838244+00', 1, 2, '\x522ae523000000000100000002000000023620', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 7, 16, '2027-01-04 14:45:34.843626+00', 1, 2, '\x41887d54000000000100000002000000023720', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 8, 18, '2027-01-04 14:45:34.846742+00', 1, 2, '\xa6f177a9000000000100000002000000023820', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 9, 20, '2027-01-04 14:45:34.852037+00', 1, 2, '\xb553efde000000000100000002000000023920', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 10, 23, '2027-01-04 14:45:34.857132+00', 1, 3, '\x9e33c83700000000010000000300000003313020', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 11, 26, '2027-01-04 14:45:34.860608+00', 1, 3, '\x8d91504000000000010000000300000003313120', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 12, 29, '2027-01-04 14:45:34.870667+00', 1, 3, '\xb976f8d900000000010000000300000003313220', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 13, 32, '2027-01-04 14:45:34.873488+00', 1, 3, '\xaad460ae00000000010000000300000003313320', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 14, 35, '2027-01-04 14:45:34.876903+00', 1, 3, '\xd0b9a9eb00000000010000000300000003313420', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 15, 38, '2027-01-04 14:45:34.880625+00', 1, 3, '\xc31b319c00000000010000000300000003313520', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 16, 41, '2027-01-04 14:45:34.888873+00', 1, 3, '\xf7fc990500000000010000000300000003313620', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 17, 44, '2027-01-04 14:45:34.891857+00', 1, 3, '\xe45e017200000000010000000300000003313720', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 18, 47, '2027-01-04 14:45:34.894071+00', 1, 3, '\x03270b8f00000000010000000300000003313820', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934793957, 19, 50, '2027-01-04 14:45:34.895648+00', 1, 3, '\x108593f800000000010000000300000003313920', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934908864, 0, 345, '2027-01-04 14:45:34.908733+00', 4, 345, '\x2488e5c701000000040000015900000034ff126c696e650d0a627265616be697a5e69cace8aa9e20f09f998273717565657a65200800ff26c0000000000000000b0000000e', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934935308, 0, 22, '2027-01-04 14:45:34.935159+00', 3, 22, '\xdec0bbf30000000003000000160000001e7b2273746570223a317d5b312c325d227468726565220000000a00000005', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934949614, 0, 4, '2027-01-04 14:45:34.949458+00', 1, 4, '\xa28bb3730000000001000000040000000400ff5c27', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934956193, 0, 1, '2027-01-04 14:45:34.956013+00', 1, 1, '\xd41ec66d0000000001000000010000000147', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934969377, 0, 1, '2027-01-04 14:45:34.9692+00', 1, 1, '\xd202af5b0000000001000000010000000161', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934974732, 0, 1, '2027-01-04 14:45:34.974563+00', 1, 1, '\xd202af5b0000000001000000010000000161', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934982203, 0, 1, '2027-01-04 14:45:34.981106+00', 1, 1, '\xd202af5b0000000001000000010000000161', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934982203, 1, 2, '2027-01-04 14:45:34.986479+00', 1, 1, '\xc1525caf0000000001000000010000000162', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934989711, 0, 1, '2027-01-04 14:45:34.989563+00', 1, 1, '\xd202af5b0000000001000000010000000161', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073934994701, 0, 1, '2027-01-04 14:45:34.99935+00', 1, 1, '\xd202af5b0000000001000000010000000161', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073935142130, 0, 2, '2027-01-04 14:45:35.141822+00', 2, 2, '\x986c551800000000020000000200000006313200000001', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073935157966, 0, 1, '2027-01-04 14:45:35.157831+00', 1, 1, '\xb3c43c390000000001000000010000000101', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073935169630, 0, 1, '2027-01-04 14:45:35.169486+00', 1, 1, '\xd202af5b0000000001000000010000000161', 0);
INSERT INTO workflow_stream.stream_segment VALUES (1799073935182175, 0, 1, '2027-01-04 14:45:35.182044+00', 1, 1, '\xd202af5b0000000001000000010000000161', 0);


--
-- Data for Name: stream_sender; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_sender VALUES (1799073934982203, 'phone', 3, 1, false, 0);
INSERT INTO workflow_stream.stream_sender VALUES (1799073935142130, 'phone', 0, 0, true, 0);


--
-- Data for Name: stream_subscription; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_subscription VALUES ('2027-01-11 15:45:35.009175+00', '', 0);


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


