package dev.workflowstream.sample;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.events.StreamEndedListener;
import java.time.OffsetDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The app's own table of runs. It learns how each one ended from its stream-ended event. */
@Component
class RunHistory {

    record Run(
            String id,
            String prompt,
            StreamState state,
            @Nullable String reason,
            OffsetDateTime startedAt) {}

    private final JdbcClient jdbc;
    private final StreamReader reader;

    RunHistory(JdbcClient jdbc, StreamReader reader) {
        this.jdbc = jdbc;
        this.reader = reader;
    }

    static String outputOf(String id) {
        return "run-" + id + "/output";
    }

    void started(String id, long streamId, String prompt) {
        // An id comes again only once its stream has been deleted.
        jdbc.sql("delete from sample_run where id = ?").param(id).update();
        jdbc.sql("insert into sample_run (id, stream_id, prompt) values (?, ?, ?)")
                .params(id, streamId, prompt)
                .update();
    }

    /** An event comes at least once, so handling it twice must be harmless. */
    @StreamEndedListener
    void ended(StreamEndedEvent event) {
        jdbc.sql("update sample_run set state = ?, reason = ? where stream_id = ?")
                .param(event.state().name())
                .param(event.reason())
                .param(event.streamId())
                .update();
    }

    List<Run> newest() {
        return jdbc
                .sql("select id, prompt, state, reason, started_at from sample_run order by stream_id desc limit 50")
                .query(new DataClassRowMapper<>(Run.class))
                .list()
                .stream()
                .map(run -> run.state() == StreamState.OPEN ? asItsStreamSays(run) : run)
                .toList();
    }

    /** The event comes after the end, and much later if a node died with it. */
    private Run asItsStreamSays(Run run) {
        return reader.info(outputOf(run.id()))
                .map(stream -> new Run(run.id(), run.prompt(), stream.state(), stream.reason(), run.startedAt()))
                .orElse(run);
    }
}
