package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.Pools;
import dev.workflowstream.spi.Threads;
import javax.sql.DataSource;
import tools.jackson.databind.ObjectMapper;

/** What all parts of a node share. */
public record Context(
        StreamSettings settings,
        ObjectMapper mapper,
        Threads threads,
        Database database,
        Sql sql,
        CallerTransaction transaction,
        Measurements measurements) {

    /** Prepares the schema as the settings say. {@code dataSource} is what the app's transactions are bound to. */
    public static Context open(
            StreamSettings settings,
            DataSource dataSource,
            Pools pools,
            ObjectMapper mapper,
            Measurements measurements,
            Threads threads) {
        Sql sql = new Sql(settings);
        new SchemaInstaller(sql)
                .prepare(settings.getSchema(), pools.main(), requireNonNullElse(pools.reserve(), pools.main()));
        boolean distributed = settings.getSchema().getDistribution() == StreamSettings.Distribution.CITUS;
        Database database = new Database(pools, threads, distributed);
        if (distributed) {
            new WorkerWatch(sql, database, threads).start();
        }
        CallerTransaction transaction = new CallerTransaction(
                dataSource, database, settings.getDeadlines().getPage());
        return new Context(settings, mapper, threads, database, sql, transaction, measurements);
    }
}
