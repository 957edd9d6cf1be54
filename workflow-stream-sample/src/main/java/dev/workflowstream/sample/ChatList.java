package dev.workflowstream.sample;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The page's list of chats. The table has only their titles: how each one stands is asked of its last answer. */
@RestController
class ChatList {

    record Row(String id, String title, OffsetDateTime startedAt) {}

    record Entry(
            String id,
            String title,
            OffsetDateTime startedAt,
            StreamState state,
            @Nullable String reason) {}

    private final JdbcClient jdbc;
    private final ChatHistory history;

    ChatList(JdbcClient jdbc, ChatHistory history) {
        this.jdbc = jdbc;
        this.history = history;
    }

    /** A chat is named after its first question. PostgreSQL's text cannot hold a NUL. */
    void add(String id, String question) {
        jdbc.sql("insert into sample_chat (id, title) values (?, left(?, 200)) on conflict do nothing")
                .params(id, question.replace('\0', ' '))
                .update();
    }

    @GetMapping("/chats")
    List<Entry> newest() {
        List<Row> rows = jdbc.sql("select id, title, started_at from sample_chat order by started_at desc limit 30")
                .query(new DataClassRowMapper<>(Row.class))
                .list();
        return rows.stream().flatMap(this::withState).toList();
    }

    private Stream<Entry> withState(Row row) {
        return history.latest(row.id(), 1).stream()
                .map(last -> new Entry(row.id(), row.title(), row.startedAt(), last.state(), reason(last)));
    }

    private static @Nullable String reason(ChatMessage answer) {
        ChatMessage.Failure failure = answer.failure();
        return failure == null ? null : failure.reason();
    }
}
