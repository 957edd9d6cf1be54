-- Reading. Stable functions, so that each sees one snapshot.

-- The head, with the resolved start in first_index, then the segments from the one that holds the start.
-- Small segments travel end to end in one row, with the first index of the farthest: a row costs more than a token does.
create or replace function ${schema}.read_page(
    at_shard int, stream_name text, start bigint, backwards boolean, max_segments int, max_chunks int, max_bytes bigint,
    guess boolean)
returns table (first_index bigint, data bytea, head text) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off set max_parallel_workers_per_gather = 0 as $$
declare
    h ${schema}.stream_head := ${schema}.head_of(at_shard, stream_name);
    anchor_size int;
    index_limit bigint;
    offset_limit bigint;
begin
    if h.id is null or not ${schema}.unexpired(h.expires_at, h.retained_until) then
        return;
    end if;
    start := case when start < 0 then greatest(h.kept_from, h.next_index + start) else start end;
    start := case when backwards then least(start, h.next_index - 1) else start end;
    first_index := start;
    head := ${schema}.describe(h);
    return next;
    if max_segments = 0 or start < h.kept_from or start >= h.next_index then
        return;
    end if;
    if h.packed_chunks > 0 then
        select g.first_index, g.data, null, g.byte_size, g.end_offset
        into first_index, data, head, anchor_size, offset_limit from ${schema}.stream_packed g
        where g.shard = at_shard and g.stream_id = h.id and g.first_index <= start order by g.first_index desc limit 1;
    else
        select g.first_index, g.data, null, g.byte_size, g.end_offset
        into first_index, data, head, anchor_size, offset_limit from ${schema}.stream_segment g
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
        select g.first_index, g.data, null from ${schema}.stream_packed g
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
                select g.first_index, g.data, g.end_offset from ${schema}.stream_segment g
                where not backwards and ${schema}.same_shard(g.shard, at_shard) and g.stream_id = h.id
                  and g.first_index > read_page.first_index and g.first_index < index_limit
                order by g.first_index limit max_segments - 1) p
            where p.end_offset <= offset_limit
            union all
            select p.first_index, p.data from (
                select g.first_index, g.chunk_count, g.data, g.end_offset - g.byte_size as offset_before
                from ${schema}.stream_segment g
                where backwards and ${schema}.same_shard(g.shard, at_shard) and g.stream_id = h.id
                  and g.first_index < read_page.first_index
                order by g.first_index desc limit max_segments - 1) p
            where p.first_index + p.chunk_count > index_limit and p.offset_before >= offset_limit) b;
    else
        return query
        select p.first_index, p.data, null::text from (
            select g.first_index, g.data, g.end_offset from ${schema}.stream_segment g
            where not backwards and ${schema}.same_shard(g.shard, at_shard) and g.stream_id = h.id
              and g.first_index > read_page.first_index and g.first_index < index_limit
            order by g.first_index limit max_segments - 1) p
        where p.end_offset <= offset_limit
        union all
        select p.first_index, p.data, null::text from (
            select g.first_index, g.chunk_count, g.data, g.end_offset - g.byte_size as offset_before
            from ${schema}.stream_segment g
            where backwards and ${schema}.same_shard(g.shard, at_shard) and g.stream_id = h.id
              and g.first_index < read_page.first_index
            order by g.first_index desc limit max_segments - 1) p
        where p.first_index + p.chunk_count > index_limit and p.offset_before >= offset_limit;
    end if;
end $$;

-- What is new in many followed streams; an id of 0 asks whether the name exists yet. An unchanged stream has no row.
-- A changed one has a row with its head, null if it is gone, and rows for its new segments while max_bytes lasts.
create or replace function ${schema}.read_tails(
    at_shard int, names text[], ids bigint[], eras bigint[], next_indexes bigint[], max_bytes bigint)
returns table (entry int, first_index bigint, data bytea, head text) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return query
    with changed as materialized (
        select e.entry, e.id, e.next_index, h.head,
               case when h.id = e.id and h.kept_from <= e.next_index then h.next_index end as end_index
        from (select generate_series(1, cardinality(ids)) as entry, unnest(names) as name, unnest(ids) as id,
                     unnest(eras) as era, unnest(next_indexes) as next_index) e
        left join lateral (
            select x.id, x.next_index, x.kept_from,
                   case when x.id <> e.id or ${schema}.era_tag(x.first_era, x.era) <> e.era
                            or x.next_index <> e.next_index or x.state <> 'OPEN'
                        then ${schema}.describe(x) end as head
            from @heads@ x
            where x.shard = at_shard and x.name = e.name and ${schema}.unexpired(x.expires_at, x.retained_until) limit 1) h on true
        where h.head is not null or (h.id is null and e.id <> 0))
    select c.entry, null::bigint, null::bytea, c.head from changed c
    union all
    select n.entry, n.first_index, n.data, null from (
        select c.entry, g.first_index, g.data,
               sum(g.byte_size + 128) over (rows between unbounded preceding and 1 preceding) as bytes_before
        from changed c cross join lateral (
            select g.first_index, g.data, g.byte_size from ${schema}.stream_segment g
            where g.shard = at_shard and g.stream_id = c.id and g.first_index >= c.next_index and g.first_index < c.end_index
            order by g.first_index limit 256) g) n
    where coalesce(n.bytes_before, 0) < max_bytes;
end $$;

-- In no order, the newest streams before an id: those of a run, or of every run if it is null.
create or replace function ${schema}.list_streams(at_shard int, run_name text, before_id bigint, max_streams int)
returns setof text language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
    ids bigint[];
begin
    if run_name is null then
        ids := array(select s.id from ${schema}.stream s
                     where s.shard = at_shard and s.id < before_id and s.state <> 'DELETED'
                       and ${schema}.unexpired(s.expires_at, s.retained_until)
                     order by s.id desc limit max_streams);
    else -- Ordered by both columns of the run's index, which the primary key cannot offer.
        ids := array(select s.id from ${schema}.stream s
                     where s.shard = at_shard and s.run >= run_name and (s.run, s.id) < (run_name, before_id)
                       and ${schema}.unexpired(s.expires_at, s.retained_until)
                     order by s.run desc, s.id desc limit max_streams);
    end if;
    return query select ${schema}.describe(h) from ${schema}.heads_of(at_shard, ids) h;
end $$;

create or replace function ${schema}.renew_ttl(at_shard int, stream_id bigint) returns void language plpgsql
set enable_seqscan = off as $$
declare
    expiry timestamptz;
begin
    select ${schema}.renewed(s.idle_ttl) into expiry from ${schema}.stream s
    where s.shard = at_shard and s.id = stream_id and s.expires_at > statement_timestamp() for no key update skip locked;
    if found then
        update ${schema}.stream s set expires_at = expiry where s.shard = at_shard and s.id = stream_id;
    end if;
end $$;

-- Whether a failover or a restore has lost the creation of a stream. A deleted one keeps its row until forgotten_at().
create or replace function ${schema}.forgotten_at(id bigint) returns timestamptz language sql stable as $$
    select to_timestamp(least(id / 1000000, 9000000000) + 3600)
$$;

-- Also true of a live stream: its producer may have created it again since the caller found it missing.
create or replace function ${schema}.was_lost(at_shard int, stream_id bigint) returns boolean language plpgsql stable
set enable_seqscan = off as $$
begin
    return ${schema}.forgotten_at(stream_id) - statement_timestamp() between interval '0' and interval '2 hours'
        and not exists (select from ${schema}.stream s where s.shard = at_shard and s.id = stream_id
                        and (s.name is null or not ${schema}.unexpired(s.expires_at, s.retained_until)));
end $$;
