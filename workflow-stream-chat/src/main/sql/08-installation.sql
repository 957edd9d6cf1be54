-- Installation: distribution over Citus, plans and grants.

-- Puts the tables beside those of the streams, if those are distributed and these are not yet.
create or replace function ${schema}.chat_distribute(allowed boolean default true) returns void language plpgsql as $$
declare
    relation regclass;
    helper text;
begin
    if ${schema}.is_distributed('${schema}.stored_chat') or not ${schema}.is_distributed('${schema}.stream') then
        return;
    elsif not allowed then
        raise 'they are not distributed yet; run SELECT ${schema}.chat_distribute()';
    end if;
    lock table ${schema}.stored_chat in share row exclusive mode;
    if ${schema}.is_distributed('${schema}.stored_chat') then
        return;
    end if;
    set local citus.multi_shard_modify_mode = sequential;
    foreach relation in array array['${schema}.stored_chat', '${schema}.stored_message', '${schema}.stored_part',
                                    '${schema}.stored_result', '${schema}.stored_file', '${schema}.deleted_chat']
    loop
        perform create_distributed_table(relation, 'shard', colocate_with := '${schema}.stream');
        perform truncate_local_data_after_distributing_table(relation);
    end loop;
    for helper in select pg_get_functiondef(p.oid) from pg_proc p
                  where p.pronamespace = '${schema}'::regnamespace and p.proname ~ '^chat|^ride$' order by p.oid
    loop
        execute helper;
    end loop;
    perform ${schema}.prepare_functions('{chat_read,chat_write}', '${schema}.stored_chat');
end $$;

do $$ begin perform ${schema}.prepare_functions('{chat_read,chat_write}', '${schema}.stored_chat'); end $$;

do $$ begin perform ${schema}.grant_new_functions(); end $$;

-- A role that may write streams may use what this transaction has created. One that may only read them is not shown
-- people's chats without a grant of its own.
do $$
declare
    granted record;
begin
    for granted in
        select c.oid::regclass as relation, case when a.grantee = 0 then 'public' else a.grantee::regrole::text end as role
        from pg_class old, aclexplode(old.relacl) a, pg_class c
        where old.oid = '${schema}.stream_segment'::regclass and a.privilege_type = 'INSERT' and a.grantee <> c.relowner
          and c.relnamespace = old.relnamespace and c.relkind in ('r', 'v') and c.relname !~ '^stream|schema_history$'
          and c.xmin = pg_current_xact_id()::xid
    loop
        execute format('grant select, insert, update, delete on %s to %s', granted.relation, granted.role);
    end loop;
end $$;
