-- Compaction. Nothing here waits for a caller's transaction.

-- Takes one stream that is due for compaction, by putting it off for a minute. The new time is the booking.
create or replace function ${schema}.claim_compaction(at_shard int, delay interval)
returns table (id bigint, name text, from_index bigint, claim timestamptz) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    select s.id, s.name, s.compacted_to, statement_timestamp() + interval '1 minute' into id, name, from_index, claim
    from ${schema}.stream s where s.shard = at_shard and s.compact_at <= statement_timestamp() - delay
    order by s.compact_at limit 1 for no key update skip locked;
    if found then
        update ${schema}.stream s set compact_at = claim where s.shard = at_shard and s.id = claim_compaction.id;
        return next;
    end if;
end $$;

-- The next segments, with the data of only the small ones.
create or replace function ${schema}.read_loose(
    at_shard int, id bigint, from_index bigint, small int, max_segments int, max_bytes int)
returns table (first_index bigint, chunk_count int, data bytea, is_tail boolean) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return query
    select p.first_index, p.chunk_count, case when p.is_small then nullif(p.data, '') end,
           p.first_index = (select t.first_index from ${schema}.stream_segment t
                            where t.shard = at_shard and t.stream_id = id order by t.first_index desc limit 1)
    from (select g.first_index, g.chunk_count, g.data, g.byte_size + 4 * g.chunk_count < small as is_small,
                 sum(g.byte_size + 4 * g.chunk_count) filter (where g.byte_size + 4 * g.chunk_count < small)
                     over (order by g.first_index rows unbounded preceding) as bytes
          from ${schema}.stream_segment g where g.shard = at_shard and g.stream_id = id and g.first_index >= from_index
          order by g.first_index limit max_segments) p
    where coalesce(p.bytes, 0) <= max_bytes;
end $$;

-- Replaces stretches of segments by their merged forms, unless the stream was deleted or compacted by someone else since.
-- A booking that is passed is given up, unless the stream's end has asked for another round.
create or replace function ${schema}.compact(
    at_shard int, id bigint, from_index bigint, to_index bigint, claim timestamptz,
    first_indexes bigint[], counts int[], starts int[], payload bytea)
returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    old record;
begin
    if not ${schema}.hold_shard(at_shard) then
        return false;
    end if;
    perform from ${schema}.stream s
    where s.shard = at_shard and s.id = compact.id and s.name is not null and s.compacted_to = from_index
    for no key update skip locked;
    if not found then
        return false;
    end if;
    for i in 1 .. cardinality(counts) loop
        select sum(g.chunk_count) as chunks, sum(g.byte_size) as bytes, max(g.end_offset) as end_offset,
               max(g.appended_at) as appended_at
        into old from ${schema}.stream_segment g
        where g.shard = at_shard and g.stream_id = id
          and g.first_index >= first_indexes[i] and g.first_index < first_indexes[i] + counts[i];
        if old.chunks is distinct from counts[i] then
            raise 'the segments of stream % changed at index %', id, first_indexes[i];
        end if;
        delete from ${schema}.stream_segment g
        where g.shard = at_shard and g.stream_id = id
          and g.first_index >= first_indexes[i] and g.first_index < first_indexes[i] + counts[i];
        insert into ${schema}.stream_segment
        values (id, first_indexes[i], old.end_offset, old.appended_at, counts[i], old.bytes,
                substring(payload from starts[i] for starts[i + 1] - starts[i]), at_shard);
    end loop;
    update ${schema}.stream s
    set compacted_to = to_index, compact_at = case when s.compact_at = claim then null else s.compact_at end
    where s.shard = at_shard and s.id = compact.id;
    return true;
end $$;
