package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamSetupException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/** Sees through the data sources whose connection depends on the thread that asks, so that a node has one database. */
public final class Routing {

    /** A router's choice, for which it has no public method. */
    public static final String CHOICE = "determineTargetDataSource";

    private Routing() {}

    /** The pool that a thread with no tenant and no transaction is led to. */
    public static DataSource pin(DataSource dataSource) {
        DataSource direct = transactional(dataSource);
        AbstractRoutingDataSource router = behind(direct, AbstractRoutingDataSource.class);
        return router == null ? direct : pin(choiceOf(router));
    }

    /** What transactions are bound to. */
    static DataSource transactional(DataSource dataSource) {
        return dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : dataSource;
    }

    /** Whether this thread's transaction may be on another database than the {@linkplain #pin pinned} one. */
    static boolean mayDivert(DataSource dataSource) {
        return behind(dataSource, AbstractRoutingDataSource.class) != null
                || (TransactionSynchronizationManager.isCurrentTransactionReadOnly()
                        && behind(dataSource, LazyConnectionDataSourceProxy.class) != null);
    }

    /** Whether two JDBC URLs lead to one database, whatever their role and current schema. */
    static boolean isSameDatabase(String url, String other) {
        return url.equals(other) || address(url).equals(address(other));
    }

    private static List<String> address(String url) {
        Properties parts = Driver.parseURL(url, null);
        return parts == null
                ? List.of(url)
                : Stream.of("PGHOST", "PGPORT", "PGDBNAME", "targetServerType")
                        .map(name -> parts.getProperty(name, ""))
                        .toList();
    }

    private static DataSource choiceOf(AbstractRoutingDataSource router) {
        Method choice = requireNonNull(ReflectionUtils.findMethod(AbstractRoutingDataSource.class, CHOICE));
        ReflectionUtils.makeAccessible(choice);
        try {
            return CompletableFuture.supplyAsync(
                            () -> (DataSource) requireNonNull(ReflectionUtils.invokeMethod(choice, router)),
                            task -> new Thread(
                                            null, task, "workflow-stream-routing", 0, /* inheritThreadLocals= */ false)
                                    .start())
                    .join();
        } catch (CompletionException e) {
            throw new StreamSetupException(
                    "Streams are stored in one database, but "
                            + router.getClass().getName() + " chooses none for a thread of the library's own: "
                            + e.getCause(),
                    "Give it one with setDefaultTargetDataSource, or mark the DataSource for streams with @WorkflowStreamDataSource.",
                    null);
        }
    }

    private static <T> @Nullable T behind(DataSource dataSource, Class<T> kind) {
        try {
            return dataSource.isWrapperFor(kind) ? dataSource.unwrap(kind) : null;
        } catch (SQLException opaque) {
            return null;
        }
    }
}
