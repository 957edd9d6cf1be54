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
-- Name: stream_write; Type: TYPE; Schema: workflow_stream; Owner: -
--

CREATE TYPE workflow_stream.stream_write AS (
	name text,
	kinds integer,
	create_type text,
	create_kind integer,
	create_only boolean,
	alone_in_run boolean,
	expires_at timestamp with time zone,
	idle_ttl interval,
	required_type text,
	at_index bigint,
	producer bigint,
	lease interval,
	take_over boolean,
	if_abandoned boolean,
	order_key bytea,
	sender text,
	sender_epoch bigint,
	sender_number bigint,
	end_state text,
	reason text,
	remove boolean,
	counts integer[],
	sizes integer[],
	starts integer[]
);


--
-- Name: abandoned(integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.abandoned(max_streams integer) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
begin
    return query
    select s.name from "workflow_stream".stream s
    where s.state = 'OPEN' and s.producer is not null and s.lease_until <= statement_timestamp()
    order by s.id limit max_streams;
end $$;


--
-- Name: append(text[], integer[], text[], bigint[], integer[], integer[], integer[], bytea); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.append(names text[], kinds integer[], types text[], producers bigint[], counts integer[], sizes integer[], starts integer[], payload bytea) RETURNS TABLE(entry integer, stream_id bigint, first_index bigint, era bigint)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    if current_setting('transaction_isolation') <> 'read committed' then
        return;
    end if;
    -- The locks come first, so that the next statement's snapshot has every earlier append.
    for i in 1 .. cardinality(names) loop
        if not pg_try_advisory_xact_lock("workflow_stream".lock_key(names[i])) then
            names[i] := null;
        end if;
    end loop;
    return query
    with admitted as (
        select e.i, h.id, h.next_index, h.size, h.era
        from (select generate_series(1, cardinality(names)) as i, unnest(names) as name) e
        cross join lateral (
            select x.id, x.next_index, x.size, x.state, x.kind, x.producer, x.lease_until, x.expires_at, x.idle_ttl,
                   x.compact_at, x.compacted_to, x.era, x.essence
            from "workflow_stream".stream_head x where x.name = e.name limit 1) h
        where h.state = 'OPEN' and h.era = "workflow_stream".era() and h.kind & kinds[e.i] <> 0
          and (types[e.i] is null or h.essence = types[e.i])
          and (producers[e.i] = 0 or (h.producer = producers[e.i] and h.lease_until > statement_timestamp()))
          and (h.expires_at is null or h.expires_at > statement_timestamp() + coalesce(h.idle_ttl, '0'))
          and not "workflow_stream".needs_compaction(h.compact_at, h.next_index - h.compacted_to)),
    stored as (
        insert into "workflow_stream".stream_segment
        select a.id, a.next_index, a.size + sizes[a.i], statement_timestamp(), counts[a.i], sizes[a.i],
               substring(payload from starts[a.i] for starts[a.i + 1] - starts[a.i])
        from admitted a)
    select a.i, a.id, a.next_index, a.era from admitted a;
end $$;


--
-- Name: beside(bigint, bigint, boolean, integer, bigint, bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.beside(id bigint, anchor bigint, backwards boolean, max_segments integer, index_limit bigint, offset_limit bigint) RETURNS TABLE(first_index bigint, data bytea)
    LANGUAGE sql STABLE
    AS $$
    select p.first_index, p.data from (
        select g.first_index, g.data, g.end_offset from "workflow_stream".stream_segment g
        where not backwards and g.stream_id = id and g.first_index > anchor and g.first_index < index_limit
        order by g.first_index limit max_segments) p
    where p.end_offset <= offset_limit
    union all
    select p.first_index, p.data from (
        select g.first_index, g.chunk_count, g.data, g.end_offset - g.byte_size as offset_before
        from "workflow_stream".stream_segment g
        where backwards and g.stream_id = id and g.first_index < anchor
        order by g.first_index desc limit max_segments) p
    where p.first_index + p.chunk_count > index_limit and p.offset_before >= offset_limit
$$;


--
-- Name: check_leases(bigint[], bigint[], interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.check_leases(ids bigint[], producers bigint[], lease interval) RETURNS SETOF bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    held bigint[];
begin
    if lease is not null then
        held := array(
            select x.id from unnest(ids, producers) e (id, producer) cross join lateral (
                select s.id from "workflow_stream".stream s
                where s.id = e.id and s.producer = e.producer and s.lease_until > statement_timestamp()
                for no key update skip locked) x);
        update "workflow_stream".stream s set lease_until = statement_timestamp() + lease where s.id = any (held);
    end if;
    return query
    select e.producer from unnest(ids, producers) e (id, producer)
    left join lateral (select * from "workflow_stream".stream s where s.id = e.id limit 1) x on true
    where not coalesce(x.state = 'OPEN' and x.producer = e.producer and x.lease_until > statement_timestamp()
                       and "workflow_stream".unexpired(x.expires_at, null, null), false);
end $$;


--
-- Name: claim_compaction(interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.claim_compaction(delay interval) RETURNS TABLE(id bigint, name text, from_index bigint, claim timestamp with time zone)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
begin
    return query
    update "workflow_stream".stream s set compact_at = statement_timestamp() + interval '1 minute'
    where s.id = (select x.id from "workflow_stream".stream x where x.compact_at <= statement_timestamp() - delay
                  order by x.compact_at limit 1 for no key update skip locked)
    returning s.id, s.name, s.compacted_to, s.compact_at;
end $$;


--
-- Name: compact(bigint, bigint, bigint, timestamp with time zone, bigint[], integer[], integer[], bytea); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.compact(id bigint, from_index bigint, to_index bigint, claim timestamp with time zone, first_indexes bigint[], counts integer[], starts integer[], payload bytea) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
    old record;
begin
    perform from "workflow_stream".stream s where s.id = compact.id and s.name is not null and s.compacted_to = from_index
    for no key update skip locked;
    if not found then
        return false;
    end if;
    for i in 1 .. cardinality(counts) loop
        with removed as (
            delete from "workflow_stream".stream_segment g
            where g.stream_id = id and g.first_index >= first_indexes[i] and g.first_index < first_indexes[i] + counts[i]
            returning g.chunk_count, g.byte_size, g.end_offset, g.appended_at)
        select sum(r.chunk_count) as chunks, sum(r.byte_size) as bytes, max(r.end_offset) as end_offset,
               max(r.appended_at) as appended_at
        into old from removed r;
        if old.chunks is distinct from counts[i] then
            raise 'the segments of stream % changed at index %', id, first_indexes[i];
        end if;
        insert into "workflow_stream".stream_segment
        values (id, first_indexes[i], old.end_offset, old.appended_at, counts[i], old.bytes,
                substring(payload from starts[i] for starts[i + 1] - starts[i]));
    end loop;
    update "workflow_stream".stream s
    set compacted_to = to_index, compact_at = case when s.compact_at = claim then null else s.compact_at end
    where s.id = compact.id;
    return true;
end $$;


--
-- Name: era(); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.era() RETURNS bigint
    LANGUAGE sql STABLE
    AS $$
    select (date_part('epoch', pg_postmaster_start_time()) * 1000000)::bigint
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
    essence text GENERATED ALWAYS AS (lower(btrim(split_part(media_type, ';'::text, 1)))) STORED,
    kind integer NOT NULL,
    state text DEFAULT 'OPEN'::text NOT NULL,
    reason text,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    ended_at timestamp with time zone,
    producer bigint,
    lease_until timestamp with time zone,
    era bigint DEFAULT workflow_stream.era() NOT NULL,
    past_eras jsonb,
    order_key bytea,
    idle_ttl interval,
    expires_at timestamp with time zone,
    purge_at timestamp with time zone,
    compacted_to bigint DEFAULT 0 NOT NULL,
    compact_at timestamp with time zone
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
    data bytea NOT NULL
)
WITH (toast_tuple_target='8160', autovacuum_vacuum_scale_factor='0.05');
ALTER TABLE ONLY workflow_stream.stream_segment ALTER COLUMN data SET STORAGE EXTERNAL;


--
-- Name: stream_head; Type: VIEW; Schema: workflow_stream; Owner: -
--

CREATE VIEW workflow_stream.stream_head AS
 SELECT s.id,
    s.name,
    s.run,
    s.media_type,
    s.essence,
    s.kind,
    s.state,
    s.reason,
    s.created_at,
    s.ended_at,
    s.producer,
    s.lease_until,
    s.era,
    s.past_eras,
    s.order_key,
    s.idle_ttl,
    s.expires_at,
    s.purge_at,
    s.compacted_to,
    s.compact_at,
    COALESCE((t.first_index + t.chunk_count), (0)::bigint) AS next_index,
    COALESCE(t.end_offset, (0)::bigint) AS size,
    t.first_index AS tail_index,
    t.appended_at
   FROM (workflow_stream.stream s
     LEFT JOIN LATERAL ( SELECT g.first_index,
            g.chunk_count,
            g.end_offset,
            g.appended_at
           FROM workflow_stream.stream_segment g
          WHERE (g.stream_id = s.id)
          ORDER BY g.first_index DESC
         LIMIT 1) t ON (true));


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
        coalesce(h.lease_until > statement_timestamp(), false), "workflow_stream".needs_renewal(h.expires_at, h.idle_ttl),
        h.era, h.past_eras)::text
$$;


--
-- Name: discard(bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.discard(stream_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    update "workflow_stream".stream s
    set name = null, run = null, state = 'DELETED', reason = null, ended_at = null, compact_at = null,
        compacted_to = 0, purge_at = statement_timestamp()
    where s.id = stream_id;
end $$;


--
-- Name: list_run(text, bigint, integer, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.list_run(run_name text, before_id bigint, max_streams integer, keep interval) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    -- Ordered by both columns of the run's index, which the primary key cannot offer.
    return query
    select "workflow_stream".describe(x) from "workflow_stream".stream_head x
    where x.run >= run_name and (x.run, x.id) < (run_name, before_id)
      and "workflow_stream".unexpired(x.expires_at, x.ended_at, keep)
    order by x.run desc, x.id desc limit max_streams;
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
-- Name: purge(integer, bigint, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.purge(max_streams integer, max_bytes bigint, keep interval) RETURNS boolean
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
begin
    for due in
        (select x.id, x.name from "workflow_stream".stream x where x.purge_at <= statement_timestamp()
         order by x.purge_at limit max_streams)
        union all
        (select x.id, x.name from "workflow_stream".stream x where x.ended_at <= statement_timestamp() - keep
         order by x.ended_at limit max_streams)
    loop
        exit when max_bytes <= 0;
        continue when due.name is not null and not pg_try_advisory_xact_lock("workflow_stream".lock_key(due.name));
        select * into s from "workflow_stream".stream x where x.id = due.id for update skip locked;
        continue when not found;
        worked := true;
        if s.name is not null then
            if "workflow_stream".unexpired(s.expires_at, s.ended_at, keep) then
                update "workflow_stream".stream x set purge_at = x.expires_at where x.id = s.id;
                continue;
            end if;
            s.compacted_to := 0;
        end if;
        -- Each row counts as a kilobyte more than its size, which bounds the rows as well.
        select max(p.end_index) filter (where p.cost - p.own < max_bytes) as end_index, max(p.cost) as cost into batch
        from (select g.first_index + g.chunk_count as end_index, g.byte_size + 1024 as own,
                     sum(g.byte_size + 1024) over (order by g.first_index rows unbounded preceding) as cost
              from "workflow_stream".stream_segment g where g.stream_id = s.id and g.first_index >= s.compacted_to
              order by g.first_index limit max_bytes / 1024 + 1) p;
        delete from "workflow_stream".stream_segment g
        where g.stream_id = s.id and g.first_index >= s.compacted_to and g.first_index < batch.end_index;
        max_bytes := max_bytes - coalesce(batch.cost, 0);
        if max_bytes > 0 then
            delete from "workflow_stream".stream_sender x where x.stream_id = s.id;
            delete from "workflow_stream".stream x where x.id = s.id;
        else
            perform "workflow_stream".discard(s.id);
            update "workflow_stream".stream x set compacted_to = batch.end_index where x.id = s.id;
        end if;
    end loop;
    return worked;
end $$;


--
-- Name: read_loose(bigint, bigint, integer, integer, integer); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.read_loose(id bigint, from_index bigint, small integer, max_segments integer, max_bytes integer) RETURNS TABLE(first_index bigint, chunk_count integer, data bytea, is_tail boolean)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
begin
    return query
    select p.first_index, p.chunk_count, case when p.is_small then p.data end,
           p.first_index = (select t.first_index from "workflow_stream".stream_segment t where t.stream_id = id
                            order by t.first_index desc limit 1)
    from (select g.first_index, g.chunk_count, g.data, g.byte_size + 4 * g.chunk_count < small as is_small,
                 sum(g.byte_size + 4 * g.chunk_count) filter (where g.byte_size + 4 * g.chunk_count < small)
                     over (order by g.first_index rows unbounded preceding) as bytes
          from "workflow_stream".stream_segment g where g.stream_id = id and g.first_index >= from_index
          order by g.first_index limit max_segments) p
    where coalesce(p.bytes, 0) <= max_bytes;
end $$;


--
-- Name: read_page(text, bigint, boolean, integer, integer, bigint, boolean, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.read_page(stream_name text, start bigint, backwards boolean, max_segments integer, max_chunks integer, max_bytes bigint, guess boolean, keep interval) RETURNS TABLE(first_index bigint, data bytea, head text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
declare
    h "workflow_stream".stream_head;
    anchor_size int;
    index_limit bigint;
    offset_limit bigint;
begin
    select * into h from "workflow_stream".stream_head x where x.name = stream_name;
    if not found or not "workflow_stream".unexpired(h.expires_at, h.ended_at, keep) then
        return;
    end if;
    start := case when start < 0 then greatest(0, h.next_index + start) else start end;
    start := case when backwards then least(start, h.next_index - 1) else start end;
    first_index := start;
    head := "workflow_stream".describe(h);
    return next;
    if max_segments = 0 or start < 0 or start >= h.next_index then
        return;
    end if;
    select g.first_index, g.data, null, g.byte_size,
           case when backwards then g.end_offset - max_bytes else g.end_offset - g.byte_size + max_bytes end
    into first_index, data, head, anchor_size, offset_limit from "workflow_stream".stream_segment g
    where g.stream_id = h.id and g.first_index <= start order by g.first_index desc limit 1;
    if guess and anchor_size > max_bytes then
        return;
    end if;
    return next;
    if max_segments = 1 then
        return;
    end if;
    index_limit := case when backwards then start + 1 - max_chunks else start + max_chunks end;
    if anchor_size < 2048 then
        return query
        select case when backwards then min(p.first_index) else max(p.first_index) end, string_agg(p.data, ''), null
        from "workflow_stream".beside(h.id, read_page.first_index, backwards, max_segments - 1, index_limit, offset_limit) p;
    else
        return query
        select p.first_index, p.data, null
        from "workflow_stream".beside(h.id, read_page.first_index, backwards, max_segments - 1, index_limit, offset_limit) p;
    end if;
end $$;


--
-- Name: read_tails(text[], bigint[], bigint[], bigint[], bigint, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.read_tails(names text[], ids bigint[], eras bigint[], next_indexes bigint[], max_bytes bigint, keep interval) RETURNS TABLE(entry integer, first_index bigint, data bytea, head text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    return query
    with changed as materialized (
        select e.entry, e.id, e.next_index, h.head, case when h.id = e.id then h.next_index end as end_index
        from (select generate_series(1, cardinality(ids)) as entry, unnest(names) as name, unnest(ids) as id,
                     unnest(eras) as era, unnest(next_indexes) as next_index) e
        left join lateral (
            select x.id, x.next_index,
                   case when x.id <> e.id or x.era <> e.era or x.next_index <> e.next_index or x.state <> 'OPEN'
                        then "workflow_stream".describe(x) end as head
            from "workflow_stream".stream_head x
            where x.name = e.name and "workflow_stream".unexpired(x.expires_at, x.ended_at, keep) limit 1) h on true
        where h.head is not null or (h.id is null and e.id <> 0))
    select c.entry, null::bigint, null::bytea, c.head from changed c
    union all
    select n.entry, n.first_index, n.data, null from (
        select c.entry, g.first_index, g.data,
               sum(g.byte_size + 128) over (rows between unbounded preceding and 1 preceding) as bytes_before
        from changed c cross join lateral (
            select g.first_index, g.data, g.byte_size from "workflow_stream".stream_segment g
            where g.stream_id = c.id and g.first_index >= c.next_index and g.first_index < c.end_index
            order by g.first_index limit 256) g) n
    where coalesce(n.bytes_before, 0) < max_bytes;
end $$;


--
-- Name: stream_sender; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_sender (
    stream_id bigint NOT NULL,
    sender text NOT NULL COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    number bigint NOT NULL,
    ended boolean NOT NULL
);


--
-- Name: refusal(workflow_stream.stream_write, workflow_stream.stream_head, workflow_stream.stream_sender); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.refusal(w workflow_stream.stream_write, h workflow_stream.stream_head, p workflow_stream.stream_sender) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    select case
        when h.id is null and w.create_type is null then 'MISSING'
        when h.id is not null and w.create_only then 'EXISTS'
        when w.if_abandoned and not coalesce(h.lease_until <= statement_timestamp(), false) then 'EXISTS'
        when w.lease is null and w.producer is not null and (h.producer is distinct from w.producer
            or h.lease_until <= statement_timestamp()) then 'FENCED'
        when w.at_index < h.next_index then 'BEHIND'
        when w.sender_epoch = p.epoch and (w.sender_number = p.number and p.ended
            or w.sender_number <= p.number and h.state = 'OPEN') then 'REPEATED'
        when h.state <> 'OPEN' then 'ENDED'
        when w.lease is not null and h.producer is not null and not w.take_over then 'OWNED'
        when w.required_type <> h.essence then 'MEDIA_TYPE'
        when h.kind & w.kinds = 0 then 'KIND'
        when w.at_index > coalesce(h.next_index, 0) then 'AHEAD'
        when w.sender_epoch < p.epoch then 'SENDER_EPOCH'
        when w.sender_number <> case when w.sender_epoch = p.epoch then p.number + 1 else 0 end then 'SENDER_NUMBER'
        when w.order_key <= h.order_key then 'ORDER'
    end
$$;


--
-- Name: renew_ttl(bigint); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.renew_ttl(stream_id bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
begin
    update "workflow_stream".stream s set expires_at = "workflow_stream".renewed(s.idle_ttl)
    where s.id = (select x.id from "workflow_stream".stream x where x.id = stream_id and x.expires_at > statement_timestamp()
                  for no key update skip locked);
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
-- Name: schema_version(); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.schema_version() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$select 1$$;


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
-- Name: unexpired(timestamp with time zone, timestamp with time zone, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.unexpired(expires_at timestamp with time zone, ended_at timestamp with time zone, keep interval) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    select coalesce(least(expires_at, ended_at + keep) > statement_timestamp(), true)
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
-- Name: write(json, bytea, integer, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.write(writes json, payload bytea, wait_millis integer, keep interval) RETURNS TABLE(outcome text, head text, displaced boolean, sender_epoch bigint, sender_number bigint)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
    return query
    select r.* from json_populate_recordset(null::"workflow_stream".stream_write, writes) w
    cross join lateral "workflow_stream".write_one(w, payload, wait_millis, keep) r;
end $$;


--
-- Name: write_one(workflow_stream.stream_write, bytea, integer, interval); Type: FUNCTION; Schema: workflow_stream; Owner: -
--

CREATE FUNCTION workflow_stream.write_one(w workflow_stream.stream_write, payload bytea, wait_millis integer, keep interval, OUT outcome text, OUT head text, OUT displaced boolean, OUT sender_epoch bigint, OUT sender_number bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
    h "workflow_stream".stream_head;
    p "workflow_stream".stream_sender;
    run_name text := split_part(w.name, '/', 1);
begin
    if not "workflow_stream".take_lock(w.name, wait_millis) then
        outcome := 'BUSY';
        return;
    end if;
    if current_setting('transaction_isolation') <> 'read committed' then
        -- The snapshot may be older than the lock. This raises a serialization failure if the row changed since, and
        -- so does each "on conflict" below if it meets a row that the snapshot lacks.
        perform from "workflow_stream".stream s where s.name = w.name for share;
    end if;
    select * into h from "workflow_stream".stream_head x where x.name = w.name;
    if found and (w.remove or not "workflow_stream".unexpired(h.expires_at, h.ended_at, keep)) then
        perform "workflow_stream".discard(h.id);
        displaced := h.lease_until is not null;
        if w.remove and "workflow_stream".unexpired(h.expires_at, h.ended_at, keep) then
            outcome := 'DONE';
            head := "workflow_stream".describe(h);
            return;
        end if;
        h := null;
    end if;
    if w.sender is not null then
        select * into p from "workflow_stream".stream_sender x where x.stream_id = h.id and x.sender = w.sender;
        sender_epoch := p.epoch;
        sender_number := p.number;
    end if;
    outcome := "workflow_stream".refusal(w, h, p);
    if outcome is not null then
        head := case when h.id is not null then "workflow_stream".describe(h) end;
        return;
    end if;

    if h.id is null then
        if w.alone_in_run then
            -- No stream's name ends in a slash, so this lock is the run's alone.
            if not "workflow_stream".take_lock(run_name || '/', wait_millis) then
                outcome := 'BUSY';
                return;
            end if;
            select "workflow_stream".describe(x) into head from "workflow_stream".stream_head x
            where x.run = run_name and x.state = 'OPEN' and "workflow_stream".unexpired(x.expires_at, null, null) limit 1;
            if found then
                outcome := 'RUN_BUSY';
                return;
            end if;
        end if;
        w.expires_at := coalesce(w.expires_at, "workflow_stream".renewed(w.idle_ttl));
        insert into "workflow_stream".stream as s (name, run, media_type, kind, idle_ttl, expires_at, purge_at)
        values (w.name, run_name, w.create_type, w.create_kind, w.idle_ttl, w.expires_at, w.expires_at)
        on conflict do nothing returning s.*, 0::bigint, 0::bigint, null::bigint, null::timestamptz into strict h;
    elsif h.era <> "workflow_stream".era() then
        -- A failover may have lost chunks that readers have seen. This write reuses their indexes, so it leaves a mark.
        update "workflow_stream".stream s
        set era = "workflow_stream".era(), past_eras = coalesce(s.past_eras, '{}') || jsonb_build_object(s.era, h.next_index)
        where s.id = h.id returning s.era, s.past_eras into h.era, h.past_eras;
    end if;

    if cardinality(w.counts) = 0 and current_setting('transaction_isolation') <> 'read committed' then
        -- With nothing to insert, only a probe can tell that the tail has moved since the snapshot.
        insert into "workflow_stream".stream_segment values (h.id, h.next_index, 0, statement_timestamp(), 0, 0, '')
        on conflict do nothing;
        delete from "workflow_stream".stream_segment g where g.stream_id = h.id and g.first_index = h.next_index;
    end if;
    for i in 1 .. cardinality(w.counts) loop
        h.tail_index := h.next_index;
        h.next_index := h.next_index + w.counts[i];
        h.size := h.size + w.sizes[i];
        h.appended_at := statement_timestamp();
        insert into "workflow_stream".stream_segment
        values (h.id, h.tail_index, h.size, h.appended_at, w.counts[i], w.sizes[i],
                substring(payload from w.starts[i] for w.starts[i + 1] - w.starts[i]))
        on conflict do nothing;
        if not found then
            raise 'stream % has a segment at % already', h.id, h.tail_index using errcode = 'unique_violation';
        end if;
    end loop;

    if w.sender is not null then
        insert into "workflow_stream".stream_sender
        values (h.id, w.sender, w.sender_epoch, w.sender_number, w.end_state is not null)
        on conflict (stream_id, sender)
        do update set epoch = excluded.epoch, number = excluded.number, ended = excluded.ended;
        sender_number := w.sender_number;
    end if;

    if w.end_state is not null or w.lease is not null or w.order_key is not null
        or "workflow_stream".needs_renewal(h.expires_at, h.idle_ttl)
        or "workflow_stream".needs_compaction(h.compact_at, h.next_index - h.compacted_to) then
        if w.end_state is not null or w.lease is not null then
            displaced := displaced or (h.producer is not null and h.producer is distinct from w.producer);
        end if;
        update "workflow_stream".stream s set
            state = coalesce(w.end_state, s.state),
            reason = w.reason,
            ended_at = case when w.end_state is not null then statement_timestamp() end,
            producer = coalesce(w.producer, s.producer),
            lease_until = case when w.end_state is null then coalesce(statement_timestamp() + w.lease, s.lease_until) end,
            order_key = coalesce(w.order_key, s.order_key),
            expires_at = coalesce("workflow_stream".renewed(s.idle_ttl), s.expires_at),
            compact_at = case when "workflow_stream".needs_compaction(s.compact_at, h.next_index - s.compacted_to)
                                or (w.end_state is not null and h.tail_index - s.compacted_to >= 8)
                              then statement_timestamp() else s.compact_at end
        where s.id = h.id
        returning s.*, h.next_index, h.size, h.tail_index, h.appended_at into h;
    end if;

    if w.end_state is not null then
        insert into "workflow_stream".stream_event (stream_id, name, state, reason)
        select h.id, h.name, h.state, h.reason from "workflow_stream".stream_subscription u
        where u.singleton and u.expires_at > statement_timestamp();
    end if;
    outcome := 'DONE';
    head := "workflow_stream".describe(h);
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
    due_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL
);


--
-- Name: stream_id_seq; Type: SEQUENCE; Schema: workflow_stream; Owner: -
--

ALTER TABLE workflow_stream.stream ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME workflow_stream.stream_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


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
-- Name: stream_subscription; Type: TABLE; Schema: workflow_stream; Owner: -
--

CREATE TABLE workflow_stream.stream_subscription (
    singleton boolean DEFAULT true NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT stream_subscription_singleton_check CHECK (singleton)
);


--
-- Data for Name: stream; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (1, 'run/compacted', 'run', 'text/plain', DEFAULT, 1, 'COMPLETED', NULL, '2027-01-03 14:55:44.848061+00', '2027-01-03 14:55:45.000501+00', NULL, NULL, 1798987909476332, NULL, NULL, NULL, NULL, NULL, 40, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (3, 'run/quiet', 'run', 'text/plain', DEFAULT, 1, 'OPEN', NULL, '2027-01-03 14:55:45.835974+00', NULL, NULL, NULL, 1798987909476332, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (2, 'run/restarted', 'run', 'text/plain', DEFAULT, 1, 'OPEN', NULL, '2027-01-03 14:55:45.825423+00', NULL, NULL, NULL, 1798988146014064, '{"1798987909476332": 2}', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (4, 'run/loose', 'run', 'text/plain', DEFAULT, 1, 'COMPLETED', NULL, '2027-01-03 14:55:46.322363+00', '2027-01-03 14:55:46.337482+00', NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, '2027-01-03 14:55:46.337482+00');
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (5, 'run/text', 'run', 'text/plain', DEFAULT, 1, 'OPEN', NULL, '2027-01-03 14:55:46.339698+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (6, 'run/json', 'run', 'application/json', DEFAULT, 2, 'OPEN', NULL, '2027-01-03 14:55:46.344035+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (7, 'run/binary', 'run', 'application/octet-stream', DEFAULT, 4, 'OPEN', NULL, '2027-01-03 14:55:46.345149+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (8, '実行/gif', '実行', 'Image/GIF; note="a b"', DEFAULT, 4, 'OPEN', NULL, '2027-01-03 14:55:46.348193+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (9, 'run/empty', 'run', 'application/json', DEFAULT, 2, 'OPEN', NULL, '2027-01-03 14:55:46.349341+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (10, 'run/timed', 'run', 'text/plain', DEFAULT, 1, 'OPEN', NULL, '2027-01-03 14:55:46.350854+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, NULL, '2027-01-03 15:55:46.35+00', '2027-01-03 15:55:46.35+00', 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (11, 'run/idle', 'run', 'text/plain', DEFAULT, 1, 'OPEN', NULL, '2027-01-03 14:55:46.352205+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, '01:00:00', '2027-01-03 15:58:46.352205+00', '2027-01-03 15:58:46.352205+00', 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (12, 'run/sent', 'run', 'text/plain', DEFAULT, 1, 'OPEN', NULL, '2027-01-03 14:55:46.353459+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (13, 'run/ordered', 'run', 'text/plain', DEFAULT, 1, 'OPEN', NULL, '2027-01-03 14:55:46.356551+00', NULL, NULL, NULL, 1798988146014064, NULL, '\x6d', NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (14, 'run/leased', 'run', 'text/plain', DEFAULT, 1, 'OPEN', NULL, '2027-01-03 14:55:46.357373+00', NULL, 8402477927352089833, '2027-01-03 15:43:46.357373+00', 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (15, 'ended/completed', 'ended', 'application/json', DEFAULT, 2, 'COMPLETED', NULL, '2027-01-03 14:55:46.464998+00', '2027-01-03 14:55:46.464998+00', NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (16, 'ended/failed', 'ended', 'application/octet-stream', DEFAULT, 4, 'FAILED', 'the model said «no»', '2027-01-03 14:55:46.467441+00', '2027-01-03 14:55:46.468317+00', NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (17, 'ended/cancelled', 'ended', 'text/plain', DEFAULT, 1, 'CANCELLED', NULL, '2027-01-03 14:55:46.469564+00', '2027-01-03 14:55:46.470196+00', NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO workflow_stream.stream OVERRIDING SYSTEM VALUE VALUES (18, NULL, NULL, 'text/plain', DEFAULT, 1, 'DELETED', NULL, '2027-01-03 14:55:46.471289+00', NULL, NULL, NULL, 1798988146014064, NULL, NULL, NULL, NULL, '2027-01-03 14:55:46.645559+00', 0, NULL);


--
-- Data for Name: stream_event; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_event VALUES (15, 'ended/completed', 'COMPLETED', NULL, 0, '2027-01-03 14:55:46.464998+00');
INSERT INTO workflow_stream.stream_event VALUES (16, 'ended/failed', 'FAILED', 'the model said «no»', 0, '2027-01-03 14:55:46.468317+00');
INSERT INTO workflow_stream.stream_event VALUES (17, 'ended/cancelled', 'CANCELLED', NULL, 0, '2027-01-03 14:55:46.470196+00');


--
-- Data for Name: stream_schema_history; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_schema_history VALUES (0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"workflow_stream"', NULL, 'postgres', '2027-01-03 14:55:44.655947', 0, true);
INSERT INTO workflow_stream.stream_schema_history VALUES (1, '1', 'streams', 'SQL', 'V1__streams.sql', -432933194, 'postgres', '2027-01-03 14:55:44.671892', 28, true);


--
-- Data for Name: stream_segment; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_segment VALUES (1, 0, 630, '2027-01-03 14:55:44.999576+00', 40, 630, '\x489381d5010000002800000276000000bdf900746f6b656e206e756d6265722030200f001a310f001a320f001a330f001a340f001a350f001a360f001a370f001a380f001b3987000c97000b98001b3199001b319a001b319b001b319c001b319d001b319e001b319f001b31a0001b32a0001c3238010ba0001b32a0001b32a0001b32a0001b32a0001b32a0001b32a0001b32a0001b33a0001b33a0001c33d9010ba0001b33a0001b33a0001b33a0001b33a0001b33a0007f3339200000000f0400141f10040058501000000010');
INSERT INTO workflow_stream.stream_segment VALUES (2, 0, 17, '2027-01-03 14:55:45.825423+00', 2, 17, '\xb48eb372000000000200000011000000156265666f7265746865207265737461727400000006');
INSERT INTO workflow_stream.stream_segment VALUES (3, 0, 17, '2027-01-03 14:55:45.835974+00', 2, 17, '\xb48eb372000000000200000011000000156265666f7265746865207265737461727400000006');
INSERT INTO workflow_stream.stream_segment VALUES (2, 2, 26, '2027-01-03 14:55:46.317946+00', 1, 9, '\x285908c200000000010000000900000009616e64206166746572');
INSERT INTO workflow_stream.stream_segment VALUES (4, 0, 2, '2027-01-03 14:55:46.322363+00', 1, 2, '\x3be5b411000000000100000002000000023020');
INSERT INTO workflow_stream.stream_segment VALUES (4, 1, 4, '2027-01-03 14:55:46.324173+00', 1, 2, '\x28472c66000000000100000002000000023120');
INSERT INTO workflow_stream.stream_segment VALUES (4, 2, 6, '2027-01-03 14:55:46.324662+00', 1, 2, '\x1ca084ff000000000100000002000000023220');
INSERT INTO workflow_stream.stream_segment VALUES (4, 3, 8, '2027-01-03 14:55:46.325424+00', 1, 2, '\x0f021c88000000000100000002000000023320');
INSERT INTO workflow_stream.stream_segment VALUES (4, 4, 10, '2027-01-03 14:55:46.325941+00', 1, 2, '\x756fd5cd000000000100000002000000023420');
INSERT INTO workflow_stream.stream_segment VALUES (4, 5, 12, '2027-01-03 14:55:46.326721+00', 1, 2, '\x66cd4dba000000000100000002000000023520');
INSERT INTO workflow_stream.stream_segment VALUES (4, 6, 14, '2027-01-03 14:55:46.327279+00', 1, 2, '\x522ae523000000000100000002000000023620');
INSERT INTO workflow_stream.stream_segment VALUES (4, 7, 16, '2027-01-03 14:55:46.328733+00', 1, 2, '\x41887d54000000000100000002000000023720');
INSERT INTO workflow_stream.stream_segment VALUES (4, 8, 18, '2027-01-03 14:55:46.329413+00', 1, 2, '\xa6f177a9000000000100000002000000023820');
INSERT INTO workflow_stream.stream_segment VALUES (4, 9, 20, '2027-01-03 14:55:46.329839+00', 1, 2, '\xb553efde000000000100000002000000023920');
INSERT INTO workflow_stream.stream_segment VALUES (4, 10, 23, '2027-01-03 14:55:46.330539+00', 1, 3, '\x9e33c83700000000010000000300000003313020');
INSERT INTO workflow_stream.stream_segment VALUES (4, 11, 26, '2027-01-03 14:55:46.331517+00', 1, 3, '\x8d91504000000000010000000300000003313120');
INSERT INTO workflow_stream.stream_segment VALUES (4, 12, 29, '2027-01-03 14:55:46.332111+00', 1, 3, '\xb976f8d900000000010000000300000003313220');
INSERT INTO workflow_stream.stream_segment VALUES (4, 13, 32, '2027-01-03 14:55:46.332805+00', 1, 3, '\xaad460ae00000000010000000300000003313320');
INSERT INTO workflow_stream.stream_segment VALUES (4, 14, 35, '2027-01-03 14:55:46.333305+00', 1, 3, '\xd0b9a9eb00000000010000000300000003313420');
INSERT INTO workflow_stream.stream_segment VALUES (4, 15, 38, '2027-01-03 14:55:46.334562+00', 1, 3, '\xc31b319c00000000010000000300000003313520');
INSERT INTO workflow_stream.stream_segment VALUES (4, 16, 41, '2027-01-03 14:55:46.335303+00', 1, 3, '\xf7fc990500000000010000000300000003313620');
INSERT INTO workflow_stream.stream_segment VALUES (4, 17, 44, '2027-01-03 14:55:46.335776+00', 1, 3, '\xe45e017200000000010000000300000003313720');
INSERT INTO workflow_stream.stream_segment VALUES (4, 18, 47, '2027-01-03 14:55:46.336163+00', 1, 3, '\x03270b8f00000000010000000300000003313820');
INSERT INTO workflow_stream.stream_segment VALUES (4, 19, 50, '2027-01-03 14:55:46.33656+00', 1, 3, '\x108593f800000000010000000300000003313920');
INSERT INTO workflow_stream.stream_segment VALUES (5, 0, 345, '2027-01-03 14:55:46.339698+00', 4, 345, '\x2488e5c701000000040000015900000034ff126c696e650d0a627265616be697a5e69cace8aa9e20f09f998273717565657a65200800ff26c0000000000000000b0000000e');
INSERT INTO workflow_stream.stream_segment VALUES (6, 0, 22, '2027-01-03 14:55:46.344035+00', 3, 22, '\xdec0bbf30000000003000000160000001e7b2273746570223a317d5b312c325d227468726565220000000a00000005');
INSERT INTO workflow_stream.stream_segment VALUES (7, 0, 4, '2027-01-03 14:55:46.345149+00', 1, 4, '\xa28bb3730000000001000000040000000400ff5c27');
INSERT INTO workflow_stream.stream_segment VALUES (8, 0, 1, '2027-01-03 14:55:46.348193+00', 1, 1, '\xd41ec66d0000000001000000010000000147');
INSERT INTO workflow_stream.stream_segment VALUES (10, 0, 1, '2027-01-03 14:55:46.350854+00', 1, 1, '\xd202af5b0000000001000000010000000161');
INSERT INTO workflow_stream.stream_segment VALUES (11, 0, 1, '2027-01-03 14:55:46.352205+00', 1, 1, '\xd202af5b0000000001000000010000000161');
INSERT INTO workflow_stream.stream_segment VALUES (12, 0, 1, '2027-01-03 14:55:46.353459+00', 1, 1, '\xd202af5b0000000001000000010000000161');
INSERT INTO workflow_stream.stream_segment VALUES (12, 1, 2, '2027-01-03 14:55:46.354958+00', 1, 1, '\xc1525caf0000000001000000010000000162');
INSERT INTO workflow_stream.stream_segment VALUES (13, 0, 1, '2027-01-03 14:55:46.356551+00', 1, 1, '\xd202af5b0000000001000000010000000161');
INSERT INTO workflow_stream.stream_segment VALUES (14, 0, 1, '2027-01-03 14:55:46.358605+00', 1, 1, '\xd202af5b0000000001000000010000000161');
INSERT INTO workflow_stream.stream_segment VALUES (15, 0, 2, '2027-01-03 14:55:46.464998+00', 2, 2, '\x986c551800000000020000000200000006313200000001');
INSERT INTO workflow_stream.stream_segment VALUES (16, 0, 1, '2027-01-03 14:55:46.467441+00', 1, 1, '\xb3c43c390000000001000000010000000101');
INSERT INTO workflow_stream.stream_segment VALUES (17, 0, 1, '2027-01-03 14:55:46.469564+00', 1, 1, '\xd202af5b0000000001000000010000000161');
INSERT INTO workflow_stream.stream_segment VALUES (18, 0, 1, '2027-01-03 14:55:46.471289+00', 1, 1, '\xd202af5b0000000001000000010000000161');


--
-- Data for Name: stream_sender; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_sender VALUES (12, 'phone', 3, 1, false);
INSERT INTO workflow_stream.stream_sender VALUES (15, 'phone', 0, 0, true);


--
-- Data for Name: stream_subscription; Type: TABLE DATA; Schema: workflow_stream; Owner: -
--

INSERT INTO workflow_stream.stream_subscription VALUES (true, '2027-01-10 14:55:46.360138+00');


--
-- Name: stream_id_seq; Type: SEQUENCE SET; Schema: workflow_stream; Owner: -
--

SELECT pg_catalog.setval('workflow_stream.stream_id_seq', 18, true);


--
-- Name: stream_event stream_event_pkey; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream_event
    ADD CONSTRAINT stream_event_pkey PRIMARY KEY (stream_id);


--
-- Name: stream stream_name_key; Type: CONSTRAINT; Schema: workflow_stream; Owner: -
--

ALTER TABLE ONLY workflow_stream.stream
    ADD CONSTRAINT stream_name_key UNIQUE (name);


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
    ADD CONSTRAINT stream_subscription_pkey PRIMARY KEY (singleton);


--
-- Name: stream_by_end; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_by_end ON workflow_stream.stream USING btree (ended_at) WHERE (ended_at IS NOT NULL);


--
-- Name: stream_by_run; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_by_run ON workflow_stream.stream USING btree (run, id) WHERE (run IS NOT NULL);


--
-- Name: stream_event_due; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_event_due ON workflow_stream.stream_event USING btree (due_at);


--
-- Name: stream_open_by_run; Type: INDEX; Schema: workflow_stream; Owner: -
--

CREATE INDEX stream_open_by_run ON workflow_stream.stream USING btree (run) WHERE (state = 'OPEN'::text);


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


