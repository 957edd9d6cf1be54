(
        -- The heads in at_shard, as rows of stream_head. The planner merges this into the query around it, which must
        -- filter by the shard too. It is text that the build inserts, because Citus cannot inline a function.
        select r.*, coalesce(t.first_index + t.chunk_count, r.packed_chunks) as next_index,
               coalesce(t.end_offset, r.packed_size) as size, t.first_index as tail_index, t.appended_at
        from ${schema}.stream r left join lateral (
            select g.first_index, g.chunk_count, g.end_offset, g.appended_at from ${schema}.stream_segment g
            where ${schema}.same_shard(g.shard, at_shard) and g.stream_id = r.id
            order by g.first_index desc limit 1) t on true)
