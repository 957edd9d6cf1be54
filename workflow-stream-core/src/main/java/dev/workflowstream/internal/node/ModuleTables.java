package dev.workflowstream.internal.node;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.internal.hints.HintNotifier;
import dev.workflowstream.internal.producing.Producers;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.ModuleInstaller;
import dev.workflowstream.internal.storage.ModuleStore;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.spi.Hints;
import dev.workflowstream.spi.Tables;
import dev.workflowstream.spi.Tables.Rider;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** The {@link Tables} of a node. */
final class ModuleTables implements Tables {

    private final Context context;
    private final ModuleStore store;
    private final Producers producers;
    private final HintNotifier hints;
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();

    ModuleTables(Context context, WriteStore writes, Producers producers, HintNotifier hints) {
        this.context = context;
        this.store = new ModuleStore(context, writes);
        this.producers = producers;
        this.hints = hints;
    }

    @Override
    public void install(Scripts scripts) {
        new ModuleInstaller(context, scripts).prepare();
    }

    @Override
    public <T> List<T> read(String run, String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        return store.read(run, sql, mapper, parameters);
    }

    @Override
    public <T> List<T> write(String run, String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        return store.write(run, sql, mapper, parameters);
    }

    @Override
    public <T> List<T> everywhere(String subject, String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        return store.everywhere(subject, sql, mapper, parameters);
    }

    @Override
    public boolean joinsTransaction() {
        return context.transaction().isOpen();
    }

    @Override
    public int shardOf(String run) {
        return store.shardOf(run);
    }

    @Override
    public StreamProducer produce(String stream, StreamOptions options, Rider rider) {
        return producers.produce(stream, options, rider);
    }

    @Override
    public void announce(String run) {
        int key = Hints.runKey(run);
        context.transaction().afterwards(() -> {
            hint(key);
            hints.send(key);
        });
    }

    @Override
    public void listen(Listener listener) {
        listeners.add(listener);
    }

    void hint(int key) {
        listeners.forEach(listener -> listener.hint(key));
    }

    void poll() {
        listeners.forEach(Listener::poll);
    }
}
