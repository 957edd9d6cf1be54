package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.testing.Jvm;
import dev.workflowstream.testing.NotOnCitus;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The move of many chats from the streams of 9b0d686 to rows, held up in the middle of the longest chat. */
@Tag("extended")
@NotOnCitus("It copies a database, and holds the move up with a trigger")
class ChatMoveTest {

    private static final int CHATS = 3000;
    private static final int LENGTH = 4;
    private static final int LONG_CHAT = 2000;
    private static final int LONG_LENGTH = 20_000;

    /** Makes whoever stores the long chat's middle message wait for a lock, as soon as there is a table for it. */
    private static final String TRAP = """
            create function public.pause() returns trigger language plpgsql as $$
            begin
                perform pg_advisory_xact_lock_shared(1, 1);
                return new;
            end $$;
            create function public.arm() returns event_trigger language plpgsql as $$
            begin
                if exists (select from pg_event_trigger_ddl_commands() where object_identity = 'workflow_stream.stored_message') then
                    create trigger pause before insert on workflow_stream.stored_message for each row
                    when (new.chat_id = 'c%d' and new.id = '%d') execute function public.pause();
                end if;
            end $$;
            create event trigger arm on ddl_command_end when tag in ('CREATE TABLE') execute function public.arm()
            """.formatted(LONG_CHAT, LONG_LENGTH / 2);

    @AutoClose
    static final Site RELEASED = new Site();

    @AutoClose
    final Site site = new Site("template " + RELEASED.database);

    @AutoClose
    Connection holder;

    /** Today's code in a JVM of its own. It takes a JDBC URL, a user and a password. */
    static final class Node {

        public static void main(String[] args) {
            SiteApp.start(
                            Stack.CHAT,
                            Map.of(
                                    "spring.datasource.url",
                                    args[0],
                                    "spring.datasource.username",
                                    args[1],
                                    "spring.datasource.password",
                                    args[2]))
                    .close();
        }
    }

    @BeforeAll
    @Timeout(600)
    static void writeChatsWithTheRelease() throws Exception {
        try (ReleasedNode node = new ReleasedNode(ReleasedNode.jars(), RELEASED.connection())) {
            node.answer();
            node.ask("chats %d,%d,%d".formatted(0, LONG_CHAT, LENGTH));
            node.ask("chats %d,%d,%d".formatted(LONG_CHAT, LONG_CHAT + 1, LONG_LENGTH));
            node.ask("chats %d,%d,%d".formatted(LONG_CHAT + 1, CHATS, LENGTH));
            node.stop();
        }
    }

    @BeforeEach
    void setTheTrap() throws SQLException {
        site.dba.execute(TRAP);
        holder = site.superuser.getConnection();
        try (var statement = holder.createStatement()) {
            statement.execute("select pg_advisory_lock(1, 1)");
        }
    }

    @Test
    void aMoveThatIsKilledHalfwayIsFinishedByTheNextStart() throws Exception {
        Map<String, String> connection = site.connection();
        List<String> login = Stream.of("url", "username", "password")
                .map(key -> connection.get("spring.datasource." + key))
                .toList();
        Process node = Jvm.command(List.of(), Node.class, login)
                .redirectOutput(Path.of("target", "killed-move.log").toFile())
                .start();
        try {
            await().until(() -> !node.isAlive() || waiters() >= 1);
            assertThat(node.isAlive())
                    .as("it waits; see target/killed-move.log")
                    .isTrue();
        } finally {
            node.destroyForcibly().waitFor();
        }
        assertThat(count("stream where name like '%/messages'"))
                .as("chats left")
                .isBetween(1, CHATS - 1);
        assertThat(count("stored_message where chat_id = 'c" + LONG_CHAT + "'"))
                .as("messages of the long chat that were moved")
                .isBetween(1, LONG_LENGTH / 2);
        holder.close();

        assertEachChatIsWholeOnce(site.start(Stack.CHAT));
    }

    @Test
    void twoNodesThatStartAtOnceBothFindEveryChat() throws Exception {
        List<CompletableFuture<Void>> nodes = IntStream.range(0, 2)
                .mapToObj(node -> CompletableFuture.runAsync(
                        () -> assertEachChatIsWholeOnce(site.start(Stack.CHAT)), task -> new Thread(task).start()))
                .toList();
        await().until(() -> nodes.stream().anyMatch(CompletableFuture::isDone) || waiters() >= 2);
        assertThat(nodes).as("both nodes wait in the long chat").noneMatch(CompletableFuture::isDone);
        holder.close();

        nodes.forEach(CompletableFuture::join);
    }

    private void assertEachChatIsWholeOnce(SiteApp app) {
        assertThat(count("stream where name is not null")).as("old streams").isZero();
        int messages = (CHATS - 1) * LENGTH + LONG_LENGTH;
        assertThat(count("chats where owner = 'alice'")).isEqualTo(CHATS);
        assertThat(count("stored_message")).as("messages, with replaced ones").isEqualTo(messages);
        ChatHistory history = app.bean(ChatHistory.class);
        List<ChatInfo> listed = new ArrayList<>();
        ChatUser alice = ChatUser.named("alice");
        for (List<ChatInfo> page = history.list(alice, null, 1); !page.isEmpty(); ) {
            listed.addAll(page);
            page = history.list(alice, page.get(0).updatedAt(), 1);
        }
        assertThat(listed.size())
                .as("chats in the list, where no page may skip one")
                .isEqualTo(CHATS);
        for (int number = 0; number < CHATS; number++) {
            String chat = "c" + number;
            List<ChatMessage> whole = new ArrayList<>();
            for (List<ChatMessage> page = history.latest(chat, 1000); !page.isEmpty(); ) {
                whole.addAll(0, page);
                page = page.size() < 1000
                        ? List.of()
                        : history.before(chat, page.get(0).id(), 1000);
            }
            assertThat(whole.stream()
                            .map(message -> message.id() + ": " + message.text())
                            .toList())
                    .isEqualTo(IntStream.range(0, number == LONG_CHAT ? LONG_LENGTH : LENGTH)
                            .mapToObj(i -> i + ": " + chat + " " + i)
                            .toList());
        }
    }

    /** Sessions that wait for the trap, or for one that does. */
    private int waiters() {
        return site.dba.queryForObject("""
                with trapped as (select pid from pg_locks join pg_stat_activity using (pid)
                                 where datname = current_database() and not granted and locktype = 'advisory' and classid = 1 and objsubid = 2)
                select count(*) from pg_stat_activity
                where pid in (table trapped) or pg_blocking_pids(pid) && array(table trapped)""", int.class);
    }

    private int count(String rows) {
        return site.dba.queryForObject("select count(*) from workflow_stream." + rows, int.class);
    }
}
