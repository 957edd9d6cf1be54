package dev.workflowstream.faults;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.TestPostgres;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;

/** Reads what a server holds, through no proxy and from no node's cache. */
final class Audit implements AutoCloseable {

    private final HikariDataSource pool;
    private final PostgresStreams streams;

    Audit(int port, String schema) {
        StreamSettings settings = new StreamSettings();
        settings.getSchema().setName(schema);
        if (TestPostgres.isCitus()) {
            settings.getSchema().setDistribution(StreamSettings.Distribution.CITUS);
        }
        settings.getCompaction().setEnabled(false);
        pool = TestPostgres.pool(Server.url(port), 3);
        streams = PostgresStreams.start(pool, settings, JsonMapper.shared());
    }

    Optional<StreamInfo> info(History history) {
        return streams.reader().info(history.stream);
    }

    List<Long> stored(History history) {
        return info(history).isEmpty()
                ? List.of()
                : streams.reader().read(history.stream, 0).stream()
                        .map(chunk -> Chunks.number(chunk.text()))
                        .toList();
    }

    List<String> violations(History history) {
        return Checker.violations(
                history, stored(history), info(history).map(StreamInfo::state).orElse(null));
    }

    @Override
    public void close() {
        streams.close();
        pool.close();
    }
}
