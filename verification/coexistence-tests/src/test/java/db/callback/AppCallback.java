package db.callback;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.springframework.util.function.ThrowingSupplier;

/** An app's callback, in the package where every Flyway looks. */
public class AppCallback implements Callback {

    /** The history table of each Flyway that has called it, by database. */
    public static final Map<String, Set<String>> CALLERS = new ConcurrentHashMap<>();

    @Override
    public boolean supports(Event event, Context context) {
        return event == Event.AFTER_MIGRATE;
    }

    @Override
    public boolean canHandleInTransaction(Event event, Context context) {
        return true;
    }

    @Override
    public void handle(Event event, Context context) {
        String database =
                ThrowingSupplier.of(context.getConnection()::getCatalog).get();
        CALLERS.computeIfAbsent(database, name -> ConcurrentHashMap.newKeySet())
                .add(context.getConfiguration().getTable());
    }

    @Override
    public String getCallbackName() {
        return "app";
    }
}
