package dev.workflowstream.internal.connections;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * The reserve of an app without HikariCP. It keeps no connection, and has at most so many open at once. A caller waits
 * in line as it would in a pool, and can be interrupted. Any thread may call.
 */
final class Capped extends DelegatingDataSource {

    private static final int PATIENCE_SECONDS = 30;

    private final Semaphore places;

    Capped(DataSource unpooled, int size) {
        super(unpooled);
        places = new Semaphore(size, true);
    }

    @Override
    public Connection getConnection() throws SQLException {
        takePlace();
        try {
            return freeingItsPlace(super.getConnection());
        } catch (SQLException | RuntimeException | Error e) {
            places.release();
            throw e;
        }
    }

    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        return getConnection();
    }

    private void takePlace() throws SQLException {
        try {
            if (places.tryAcquire(PATIENCE_SECONDS, SECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new SQLTransientConnectionException("No connection of the reserve came free", "08001");
    }

    @SuppressWarnings("ReferenceEquality")
    private Connection freeingItsPlace(Connection connection) {
        AtomicBoolean freed = new AtomicBoolean();
        return (Connection) Proxy.newProxyInstance(
                Capped.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    try {
                        return method.getName().equals("equals")
                                ? proxy == arguments[0]
                                : method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    } finally {
                        if (method.getName().equals("close") && !freed.getAndSet(true)) {
                            places.release();
                        }
                    }
                });
    }
}
