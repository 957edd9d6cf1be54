package dev.workflowstream.internal.storage;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What a node finds in its schema at start-up.
 *
 * @param denied whether there are tables that the role may not use. Then the versions are unknown
 * @param version 0 if there are no tables
 * @param oldest the oldest version whose nodes may run on it
 * @param needsScripts whether it has an earlier version, or has this one and is yet to get this build's functions. A
 *     role that cannot replace the functions goes by the version alone
 * @param wouldBecomeCurrent whether creating the schema would make it the role's current one
 */
record InstalledSchema(
        String role, boolean denied, int version, int oldest, boolean needsScripts, boolean wouldBecomeCurrent) {

    /** It reads only the catalogs, so it needs no privilege. Of the functions that state a version, the newest counts. */
    private static final String CATALOGS = """
            select quote_ident(current_user), p.proname,
                   coalesce(has_schema_privilege(n.oid, 'usage') and has_function_privilege(p.oid, 'execute')
                       and has_table_privilege(v.oid, 'select')
                       and has_table_privilege(t.oid, 'select') and has_table_privilege(t.oid, 'insert')
                       and has_table_privilege(t.oid, 'update') and has_table_privilege(t.oid, 'delete'), false),
                   pg_has_role(p.proowner, 'usage') and has_schema_privilege(n.oid, 'create')
                       and (h.oid is null or has_table_privilege(h.oid, 'select')),
                   h.oid is not null,
                   n.oid is null and current_user = wanted and current_setting('search_path') like '%$user%'
            from (select ?::name as wanted) w
            left join pg_namespace n on n.nspname = wanted
            left join pg_class t on t.relnamespace = n.oid and t.relname = 'stream_segment'
            left join pg_class v on v.relnamespace = n.oid and v.relname = 'stream_head'
            left join pg_class h on h.relnamespace = n.oid and h.relname = ?::name
            left join pg_proc p on p.pronamespace = n.oid and p.pronargs = 0 and t.oid is not null
                and p.proname = any (?::name[])
            order by p.proname desc limit 1""";

    private record Catalogs(
            String role,
            @Nullable String versionFunction,
            boolean mayUse,
            boolean mayReplace,
            boolean hasHistory,
            boolean wouldBecomeCurrent) {}

    private record Versions(int version, int oldest) {}

    static InstalledSchema read(Connection connection, Sql sql, Migrations migrations) throws SQLException {
        Catalogs found = Sql.query(
                        connection,
                        CATALOGS,
                        (row, n) -> new Catalogs(
                                row.getString(1),
                                row.getString(2),
                                row.getBoolean(3),
                                row.getBoolean(4),
                                row.getBoolean(5),
                                row.getBoolean(6)),
                        sql.schema(),
                        migrations.history(),
                        migrations.versionFunctions())
                .get(0);
        if (found.versionFunction() == null || !found.mayUse()) {
            return new InstalledSchema(
                    found.role(), found.versionFunction() != null, 0, 0, true, found.wouldBecomeCurrent());
        }
        // The earlier functions return one number, which stands for both.
        Versions stated = Sql.query(
                        connection,
                        sql.of("select * from {schema}." + found.versionFunction() + "()"),
                        (row, n) -> new Versions(
                                row.getInt(1), row.getInt(row.getMetaData().getColumnCount())))
                .get(0);
        boolean needsScripts = stated.version() < migrations.version()
                || (stated.version() == migrations.version()
                        && found.mayReplace()
                        && !(found.hasHistory() && migrations.hasRun(connection, sql)));
        return new InstalledSchema(found.role(), false, stated.version(), stated.oldest(), needsScripts, false);
    }
}
