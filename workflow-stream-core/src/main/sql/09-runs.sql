-- Following a run. A mark is the place of the last stream that a follower has taken, and its anchor is that stream's id.

create or replace function ${schema}.has_unplaced(at_shard int, run_name text) returns boolean
language plpgsql stable as $$
begin
    return exists (select from ${schema}.stream s where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place = 0
                   and ${schema}.unexpired(s.expires_at, s.retained_until));
end $$;

-- Puts streams that were committed out of order behind all that have a place.
create or replace function ${schema}.place_streams(at_shard int, run_name text, max_streams int) returns void
language plpgsql as $$
declare
    ids bigint[];
    stride int := cardinality(${schema}.shards());
    first_place bigint;
    last_place bigint;
begin
    if not ${schema}.has_unplaced(at_shard, run_name) or current_setting('transaction_read_only')::boolean then
        return;
    end if;
    if ${schema}.hold_shard(at_shard, 1000) and ${schema}.wait_for_lock(${schema}.place_lock(run_name), 1000) then
        ids := array(select s.id from ${schema}.stream s where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place = 0
                     and ${schema}.unexpired(s.expires_at, s.retained_until)
                     limit max_streams for no key update skip locked);
    end if;
    if cardinality(ids) > 0 then
        first_place := ${schema}.new_id(at_shard);
        last_place := first_place + stride * (cardinality(ids) - 1);
        update ${schema}.stream s set place = first_place + stride * (array_position(ids, s.id) - 1)
        where s.shard = at_shard and s.id = any (ids);
        -- A row like a deleted stream's keeps later ids above these places, even if the clock steps back.
        insert into ${schema}.stream (shard, id, media_type, kind, state, purge_at)
        values (at_shard, last_place, '', 0, 'DELETED', ${schema}.forgotten_at(last_place)) on conflict do nothing;
    end if;
end $$;

-- The first streams after a mark are among these. It is one statement, so it sees none without those before it.
create or replace function ${schema}.streams_after(at_shard int, run_name text, mark bigint, max_streams int)
returns table (place bigint, id bigint, name text, is_open boolean) language plpgsql stable as $$
begin
    return query
    (select s.id, s.id, s.name, s.state = 'OPEN' from ${schema}.stream s
     where s.shard = at_shard and s.run <= run_name and (s.run, s.id) > (run_name, mark) and s.place is null
       and ${schema}.unexpired(s.expires_at, s.retained_until)
     order by s.run, s.id limit max_streams)
    union all
    (select s.place, s.id, s.name, s.state = 'OPEN' from ${schema}.stream s
     where s.shard = at_shard and coalesce(s.run, '') = run_name and s.place > mark
       and ${schema}.unexpired(s.expires_at, s.retained_until)
     order by s.place limit max_streams);
end $$;

-- A failover loses the newest commits, so if the anchor still has its place, every stream before it has too.
create or replace function ${schema}.mark_was_lost(at_shard int, mark bigint, anchor bigint) returns boolean
language plpgsql stable as $$
begin
    return mark <> 0 and coalesce(
        (select coalesce(s.place, s.id) <> mark from ${schema}.stream s where s.shard = at_shard and s.id = anchor),
        ${schema}.forgotten_at(anchor) > statement_timestamp());
end $$;

-- First a row with the newest id in the shard, and a refusal if there is one in place of a name. Then the heads of the streams
-- in "resumed" that are still there, and then the streams after the mark, in no order.
create or replace function ${schema}.follow_run(
    at_shard int, run_name text, mark bigint, anchor bigint, resumed bigint[], max_streams int, max_open int)
returns table (place bigint, id bigint, name text, is_open boolean, head text) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    id := (select s.id from ${schema}.stream s where s.shard = at_shard order by s.id desc limit 1);
    if ${schema}.mark_was_lost(at_shard, mark, anchor) then
        name := 'LOST';
    elsif exists (select from ${schema}.stream s where s.shard = at_shard and coalesce(s.run, '') = run_name
                  and s.state = 'OPEN' and ${schema}.unexpired(s.expires_at, null) offset max_open) then
        name := 'CROWDED';
    end if;
    return next;
    if name is not null then
        return;
    end if;
    perform ${schema}.place_streams(at_shard, run_name, max_streams);
    if resumed <> '{}' then
        return query
        select null::bigint, h.id, null::text, null::boolean, ${schema}.describe(h) from ${schema}.heads_of(at_shard, resumed) h
        where h.run = run_name and ${schema}.unexpired(h.expires_at, h.retained_until);
    end if;
    return query select a.*, null::text from ${schema}.streams_after(at_shard, run_name, mark, max_streams) a;
end $$;

-- The entries, from 1, for which follow_run() has something to say.
create or replace function ${schema}.runs_with_news(at_shard int, runs text[], marks bigint[], anchors bigint[])
returns setof int language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    for i in 1 .. cardinality(runs) loop
        if exists (select from ${schema}.streams_after(at_shard, runs[i], marks[i], 1))
            or ${schema}.has_unplaced(at_shard, runs[i]) or ${schema}.mark_was_lost(at_shard, marks[i], anchors[i]) then
            return next i;
        end if;
    end loop;
end $$;
