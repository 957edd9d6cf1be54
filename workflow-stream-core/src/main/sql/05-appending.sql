-- The plain append, for a group of streams in one statement: one segment each, where the stream's row needs no change.
-- It decides nothing: an entry that it does not return is untouched, and goes to run_commands().
-- Each that it returns is [entry, stream id, first index, size before, era].
create or replace function ${schema}.append_segments(
    at_shard int, names text[], kinds int[], types text[], tokens bigint[], at_indexes bigint[], counts int[], sizes int[],
    starts int[], payload bytea, out stored bigint[])
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    this_era bigint := ${schema}.era();
begin
    if current_setting('transaction_isolation') <> 'read committed' or not ${schema}.hold_shard(at_shard) then
        return;
    end if;
    -- The locks come first, so that the next statement's snapshot has every earlier append.
    for i in 1 .. cardinality(names) loop
        if not pg_try_advisory_xact_lock(${schema}.lock_key(names[i])) then
            names[i] := null;
        end if;
    end loop;
    stored := array(
        select array[e.i, h.id, h.next_index, h.size, h.era_tag]
        from (select generate_subscripts(names, 1) as i) e
        cross join lateral (
            select s.id, s.state, s.kind, s.producer, s.expires_at, s.idle_ttl, s.compact_at, s.compacted_to, s.era,
                   s.media_type, ${schema}.era_tag(s.first_era, s.era), s.next_index, s.size
            from @heads@ s
            where ${schema}.same_shard(s.shard, at_shard) and s.name = names[e.i] limit 1) h
        where h.state = 'OPEN' and h.kind & kinds[e.i] <> 0
          and coalesce(h.producer = tokens[e.i], tokens[e.i] = 0 and h.era = this_era)
          and (at_indexes[e.i] < 0 or at_indexes[e.i] = h.next_index)
          and (types[e.i] is null or types[e.i] = h.media_type or types[e.i] = ${schema}.essence(h.media_type))
          and (h.expires_at is null or h.expires_at > statement_timestamp() + coalesce(h.idle_ttl, '0'))
          and not ${schema}.needs_compaction(h.compact_at, h.next_index - h.compacted_to));
    insert into ${schema}.stream_segment
    select stored[a.n][2], stored[a.n][3], stored[a.n][4] + sizes[a.i], statement_timestamp(), counts[a.i], sizes[a.i],
           substring(payload from starts[a.i] for starts[a.i + 1] - starts[a.i]), at_shard
    from (select n, stored[n][1]::int as i from (select generate_subscripts(stored, 1) as n) s) a;
end $$;
