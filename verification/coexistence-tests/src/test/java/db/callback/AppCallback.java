package db.callback;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;

/** An app's callback, in the package where every Flyway looks. */
public class AppCallback implements Callback {

    /** The history table of each Flyway that has called it. */
    public static final List<String> CALLERS = new CopyOnWriteArrayList<>();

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
        CALLERS.add(context.getConfiguration().getTable());
    }

    @Override
    public String getCallbackName() {
        return "app";
    }
}
