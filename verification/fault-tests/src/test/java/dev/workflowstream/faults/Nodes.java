package dev.workflowstream.faults;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.TestPostgres;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.boot.WebApplicationType;
import tools.jackson.databind.json.JsonMapper;

/** The nodes of one test, on a schema of their own, and whatever else it starts. They are closed in reverse order. */
@SuppressWarnings("LockOnNonEnclosingClassLiteral")
final class Nodes implements AutoCloseable {

    /** An app's listener thread inherits the list, which keeps apart the apps that share this JVM. */
    private static final InheritableThreadLocal<List<String>> WARNINGS = new InheritableThreadLocal<>();

    final String schema = TestPostgres.newSchema();
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    static {
        AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                if (WARNINGS.get() != null) {
                    WARNINGS.get().add(event.getFormattedMessage());
                }
            }
        };
        appender.start();
        // While another test's thread is starting SLF4J under this lock, it hands out stand-ins.
        synchronized (LoggerFactory.class) {
            ((Logger) LoggerFactory.getLogger(HintListener.class)).addAppender(appender);
        }
    }

    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    FaultProxy proxy(int port) {
        return own(new FaultProxy(port));
    }

    FaultNode app(String url, String... properties) {
        return start(WebApplicationType.NONE, url, properties);
    }

    FaultNode webApp(String url, String... properties) {
        return start(WebApplicationType.SERVLET, url, properties);
    }

    /** It is killed when the test ends, so it keeps the default drain. */
    Program process(String url, String... properties) throws IOException {
        return own(Program.app(properties(url, properties)));
    }

    Program process(Class<?> main, int heapMegabytes, String url, String... properties) throws IOException {
        return own(Program.app(main, heapMegabytes, properties(url, properties)));
    }

    /** A node without the starter, which sends hints and gets none. */
    PostgresStreams plain(String url) {
        return plain(own(TestPostgres.pool(url, 4)), settings -> {});
    }

    PostgresStreams plain(HikariDataSource pool, Consumer<StreamSettings> changes) {
        StreamSettings settings = new StreamSettings();
        settings.getSchema().setName(schema);
        settings.getShutdown().setDrain(Duration.ZERO);
        changes.accept(settings);
        return own(PostgresStreams.start(pool, settings, JsonMapper.shared()));
    }

    private FaultNode start(WebApplicationType type, String url, String... properties) {
        List<String> all = new ArrayList<>(List.of("workflow.stream.shutdown.drain=0s"));
        all.addAll(properties(url, properties));
        WARNINGS.set(new CopyOnWriteArrayList<>());
        try {
            App app = App.start(type, FaultApp.class, all.toArray());
            own(app.context());
            return new FaultNode(app, WARNINGS.get());
        } finally {
            WARNINGS.remove();
        }
    }

    private List<String> properties(String url, String... others) {
        return Stream.concat(
                        Stream.of("spring.datasource.url=" + url, "workflow.stream.schema.name=" + schema),
                        Stream.of(others))
                .toList();
    }

    @Override
    public void close() throws Exception {
        while (!owned.isEmpty()) {
            owned.pop().close();
        }
    }
}
