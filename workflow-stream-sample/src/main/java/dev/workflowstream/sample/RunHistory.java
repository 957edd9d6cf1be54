package dev.workflowstream.sample;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamState;
import dev.workflowstream.events.StreamEndedListener;
import java.time.OffsetDateTime;
import java.util.List;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The app's own table of runs. It learns how each one ended from its stream-ended event. */
@Component
class RunHistory {

    record Run(String id, String prompt, StreamState state, OffsetDateTime startedAt) {}

    private final JdbcClient jdbc;

    RunHistory(JdbcClient jdbc) {
        this.jdbc = jdbc;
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
        jdbc.sql("update sample_run set state = ? where stream_id = ?")
                .params(event.state().name(), event.streamId())
                .update();
    }

    List<Run> newest() {
        return jdbc.sql("select id, prompt, state, started_at from sample_run order by stream_id desc limit 50")
                .query(new DataClassRowMapper<>(Run.class))
                .list();
    }
}
