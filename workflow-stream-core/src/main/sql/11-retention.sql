-- Retention and purging. Only apply_retention() waits for a caller's transaction.

-- Stamps a retention on the ended streams among the next ones, unless they have their own.
-- The last id is null when there are none left.
--
-- Commits wait for the rows that it holds, so it waits only for its first row. It stops before any other that is locked,
-- which is then the first of the next call.
create or replace function ${schema}.apply_retention(
    at_shard int, span interval, after_id bigint, max_streams int, out last_id bigint, out stamped bigint)
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    due bigint[];
    held bigint[];
    moment timestamptz;
begin
    select max(x.id), array_agg(x.id order by x.id) filter (where x.is_due) into last_id, due
    from (select s.id, s.state not in ('OPEN', 'DELETED') and s.retention is null as is_due
          from ${schema}.stream s where s.shard = at_shard and s.id > after_id order by s.id limit max_streams) x;
    perform from ${schema}.stream s where s.shard = at_shard and s.id = due[1] for no key update;
    held := array(select s.id from ${schema}.stream s where s.shard = at_shard and s.id = any (due)
                  for no key update skip locked);
    last_id := coalesce((select min(x.id) - 1 from (select unnest(due[2:]) except select unnest(held)) x (id)), last_id);
    moment := clock_timestamp(); -- A stream that expired during the wait must not come back.
    update ${schema}.stream s
    set retained_until = ${schema}.later(s.ended_at, span), purge_at = least(s.purge_at, ${schema}.later(s.ended_at, span))
    where s.shard = at_shard and s.id = any (held) and s.id <= last_id and s.state <> 'DELETED'
      and s.retention is null and coalesce(least(s.expires_at, s.retained_until) > moment, true);
    get diagnostics stamped = row_count;
end $$;

-- Removes the first segments between two indexes, while max_bytes lasts. The cost is under max_bytes only if none is left.
-- Each row counts as a kilobyte more than its size, which bounds the rows as well.
create or replace function ${schema}.free_segments(
    at_shard int, id bigint, from_index bigint, to_index bigint, max_bytes bigint, out end_index bigint, out cost bigint)
language plpgsql as $$
begin
    select coalesce(max(p.next_index) filter (where p.total - p.own < max_bytes), from_index), coalesce(max(p.total), 0)
    into end_index, cost
    from (select g.first_index + g.chunk_count as next_index, g.byte_size + 1024 as own,
                 sum(g.byte_size + 1024) over (order by g.first_index rows unbounded preceding) as total
          from ${schema}.stream_segment g
          where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index and g.first_index < to_index
          order by g.first_index limit max_bytes / 1024 + 1) p;
    delete from ${schema}.stream_segment g
    where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index and g.first_index < end_index;
end $$;

-- Removes some of what is trimmed from a stream whose row is locked, says when it is next due, and returns the cost.
-- The last segment knows the next index and the size, so it loses only its data.
create or replace function ${schema}.free_trimmed(s ${schema}.stream, max_bytes bigint) returns bigint
language plpgsql as $$
declare
    edge bigint := (select g.first_index from ${schema}.stream_segment g
                    where g.shard = s.shard and g.stream_id = s.id and g.first_index <= s.kept_from
                    order by g.first_index desc limit 1);
    batch record := ${schema}.free_segments(s.shard, s.id, s.freed_to, edge, max_bytes);
    due timestamptz := case when batch.cost < max_bytes then least(s.expires_at, s.retained_until)
                            else statement_timestamp() end;
begin
    update ${schema}.stream_segment g set data = ''
    where g.shard = s.shard and g.stream_id = s.id and g.first_index = edge and edge + g.chunk_count <= s.kept_from;
    delete from ${schema}.stream_packed g
    where g.shard = s.shard and g.stream_id = s.id and g.first_index + g.chunk_count <= s.kept_from;
    update ${schema}.stream x
    set freed_to = batch.end_index, compacted_to = greatest(x.compacted_to, batch.end_index), purge_at = due
    where x.shard = s.shard and x.id = s.id;
    return batch.cost;
end $$;

-- Discards some expired streams and removes some of what is discarded or trimmed. Returns whether it did anything.
create or replace function ${schema}.purge(at_shard int, max_streams int, max_bytes bigint) returns boolean
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    due record;
    s ${schema}.stream;
    batch record;
    worked boolean := false;
    moment timestamptz := statement_timestamp();
    forgotten timestamptz;
begin
    for due in
        select x.id from ${schema}.stream x where x.shard = at_shard and x.purge_at <= statement_timestamp()
        order by x.purge_at limit max_streams
    loop
        exit when max_bytes <= 0 or not ${schema}.hold_shard(at_shard);
        select * into s from ${schema}.stream x where x.shard = at_shard and x.id = due.id for update skip locked;
        continue when not found;
        if s.name is not null then
            if ${schema}.unexpired(s.expires_at, s.retained_until) then
                worked := true;
                max_bytes := max_bytes - ${schema}.free_trimmed(s, max_bytes);
                continue;
            end if;
            continue when not pg_try_advisory_xact_lock(${schema}.lock_key(s.name));
            s.compacted_to := 0;
        end if;
        worked := true;
        if s.packed_chunks > 0 then -- It has no other segments.
            delete from ${schema}.stream_packed g where g.shard = at_shard and g.stream_id = s.id;
            max_bytes := max_bytes - case when found then s.packed_size else 0 end;
        else
            batch := ${schema}.free_segments(s.shard, s.id, s.compacted_to, 9223372036854775807, max_bytes);
            max_bytes := max_bytes - batch.cost;
            s.compacted_to := batch.end_index;
        end if;
        forgotten := ${schema}.forgotten_at(s.id);
        if max_bytes > 0 then
            delete from ${schema}.stream_sender x where x.shard = at_shard and x.stream_id = s.id;
            if forgotten <= statement_timestamp() then
                delete from ${schema}.stream x where x.shard = at_shard and x.id = s.id;
                continue;
            end if;
        end if;
        update ${schema}.stream x -- As discard() does, in one update with the rest.
        set name = null, run = null, state = 'DELETED', reason = null, order_key = null, compact_at = null,
            compacted_to = s.compacted_to, purge_at = case when max_bytes > 0 then forgotten else moment end
        where x.shard = at_shard and x.id = s.id;
    end loop;
    return worked;
end $$;

-- Drops some events of the groups that nobody serves any more. Returns whether there were any. A group's own row stays
-- a day longer, for a transaction that ended a stream in time and has yet to commit.
create or replace function ${schema}.purge_events(at_shard int, max_events int) returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
    lapsed text;
    rows tid[];
    yesterday timestamptz := statement_timestamp() - interval '1 day';
begin
    for lapsed in
        select u.group_name from ${schema}.stream_subscription u
        where u.shard = at_shard and u.group_name >= '' and u.expires_at <= statement_timestamp() for update skip locked
    loop
        rows := array(select x.ctid from ${schema}.stream_event x where x.shard = at_shard and x.group_name = lapsed
                      order by x.due_at limit max_events for update skip locked);
        delete from ${schema}.stream_event e where e.shard = at_shard and e.ctid = any (rows);
        if found then
            return true;
        end if;
        delete from ${schema}.stream_subscription u
        where u.shard = at_shard and u.group_name = lapsed and u.expires_at <= yesterday;
    end loop;
    return false;
end $$;
