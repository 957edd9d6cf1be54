package dev.workflowstream.coexistence;

import static dev.workflowstream.coexistence.Stack.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.web.SseStream;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class JpaTest {

    @AutoClose
    final Site site = new Site();

    private final SiteApp app = site.start(
            MVC,
            JSON,
            JPA,
            Chats.class,
            "spring.jpa.hibernate.ddl-auto=create",
            "spring.jpa.open-in-view=true",
            "spring.datasource.hikari.maximum-pool-size=2");

    @Entity(name = "chat")
    static class Chat {
        @Id
        String id;

        transient Runnable whenFlushed = () -> {};

        @PostPersist
        void flushed() {
            whenFlushed.run();
        }
    }

    record Opened(String id, List<String> seenByOthers) {}

    @AutoConfigurationPackage
    @RestController
    static class Chats {

        private final EntityManager entities;
        private final StreamReader reader;
        private final StreamWriter writer;
        private final ApplicationEventPublisher events;

        Chats(EntityManager entities, StreamReader reader, StreamWriter writer, ApplicationEventPublisher events) {
            this.entities = entities;
            this.reader = reader;
            this.writer = writer;
            this.events = events;
        }

        @Transactional
        public void open(String id, Runnable then) {
            Chat chat = new Chat();
            chat.id = id;
            entities.persist(chat);
            writer.append(id, "in");
            then.run();
        }

        @TransactionalEventListener
        public void opened(Opened event) {
            writer.append(event.id(), "listener");
            event.seenByOthers().add(lastCommitted(event.id()));
        }

        @TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
        public void abandoned(Opened event) {
            writer.append(event.id(), "rolled back");
        }

        public void publish(Opened event) {
            events.publishEvent(event);
        }

        public String lastCommitted(String id) {
            return reader.followFlux(id, -1).blockFirst().text();
        }

        @GetMapping("/chats/{id}")
        public ResponseEntity<SseStream> follow(@PathVariable String id) {
            return entities.find(Chat.class, id) == null
                    ? ResponseEntity.status(HttpStatus.FORBIDDEN).build()
                    : ResponseEntity.ok(SseStream.of(id));
        }
    }

    @Test
    void writesAfterTheCommitAreCommittedWhenTheyReturn() {
        Chats chats = app.bean(Chats.class);
        List<String> seen = new ArrayList<>();

        chats.open("committed", () -> {
            chats.publish(new Opened("committed", seen));
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    app.writer().append("committed", "callback");
                    seen.add(chats.lastCommitted("committed"));
                }
            });
        });

        assertThat(seen).containsExactly("callback", "listener");
        assertThat(app.texts("committed")).containsExactly("in", "callback", "listener");
    }

    @Test
    void aRollbackTakesTheEntityAndTheChunkButNotAWriteThatFollowsIt() throws Exception {
        Chats chats = app.bean(Chats.class);

        assertThatThrownBy(() -> chats.open("undone", () -> {
                    chats.publish(new Opened("undone", List.of()));
                    throw new IllegalStateException("no");
                }))
                .hasMessage("no");

        assertThat(app.texts("undone")).containsExactly("rolled back");
        assertThat(app.get("/chats/undone").statusCode()).isEqualTo(403);
    }

    @Test
    void aWriteFromTheFlushAtCommitIsPartOfTheTransaction() {
        Chat chat = new Chat();
        chat.id = "flushed";
        chat.whenFlushed = () -> {
            assertThat(app.writer().append("flushed", "from the flush")).isOne();
            throw new IllegalStateException("too late");
        };

        assertThatThrownBy(() -> app.bean(TransactionTemplate.class).executeWithoutResult(status -> {
                    app.writer().append("flushed", "in");
                    app.bean(EntityManager.class).persist(chat);
                }))
                .hasStackTraceContaining("too late");

        assertThat(app.reader().info("flushed")).isEmpty();
    }

    @Test
    void fiftyReadersBehindOpenInViewLeaveAPoolOfTwoFree() throws Exception {
        app.bean(Chats.class).open("watched", () -> {});
        List<SseClient> readers = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            readers.add(SseClient.get(app.url("/chats/watched"), null));
        }

        DataSource pool = app.bean(DataSource.class);
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            assertThat(first.isValid(5) && second.isValid(5)).isTrue();
        }
        app.writer().write("watched", Batch.text("live").thenComplete());

        for (SseClient reader : readers) {
            assertThat(reader.rest())
                    .map(SseClient.Event::data)
                    .containsSubsequence("\"in\"", "\"live\"", "{\"state\":\"COMPLETED\"}");
        }
    }
}
