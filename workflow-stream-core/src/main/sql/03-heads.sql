-- A head is a stream's row together with where its last segment ends.

-- A head travels as one value, so that the segment rows beside it carry one null and not fifteen.
create or replace function ${schema}.describe(h ${schema}.stream_head) returns text language sql stable as $$
    select json_build_array(
        h.id, h.name, h.media_type, h.kind, h.state, h.reason, h.next_index, h.size, ${schema}.millis(h.created_at),
        ${schema}.millis(greatest(h.created_at, h.appended_at, h.ended_at)), ${schema}.millis(h.ended_at),
        ${schema}.millis(h.expires_at), (date_part('epoch', h.idle_ttl) * 1000)::bigint,
        h.state = 'OPEN' and h.producer is not null, ${schema}.needs_renewal(h.expires_at, h.idle_ttl),
        h.era, h.past_eras, h.first_era, h.kept_from)::text
$$;

-- All nulls if there is no such stream.
create or replace function ${schema}.head_of(at_shard int, stream_name text, out h ${schema}.stream_head)
language plpgsql stable as $$
begin
    select s.* into h from @heads@ s
    where ${schema}.same_shard(s.shard, at_shard) and s.name = stream_name;
end $$;

create or replace function ${schema}.heads_of(at_shard int, ids bigint[]) returns setof ${schema}.stream_head
language plpgsql stable as $$
begin
    return query select s.* from @heads@ s
    where s.shard = at_shard and s.id = any (ids);
end $$;
