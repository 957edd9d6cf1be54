package dev.workflowstream.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.boot.WebApplicationType.NONE;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.NotOnCitus;
import dev.workflowstream.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The chat's tables, added by hand to a schema that has the streams' own. */
@Tag("extended")
@NotOnCitus("It runs the scripts for plain PostgreSQL")
class ChatSchemaTest {

    private static final String VALIDATE = "workflow.stream.schema.mode=validate";

    private final Apps apps = new Apps();
    private final HikariDataSource pool = TestPostgres.pool(1);
    private final JdbcTemplate dba = new JdbcTemplate(pool);
    private final String schema = apps.schema();
    private final String role = schema + "_role";

    @BeforeEach
    void installStreams() throws IOException {
        dba.execute("create schema " + schema + "; create role " + role);
        run("schema", "V1__streams.sql", "V2__producers_and_retention.sql", "R__functions.sql");
    }

    @AfterEach
    void drop() {
        apps.close();
        dba.execute("reset role; drop role " + role);
        pool.close();
    }

    @Test
    void validateNamesTheScriptsAndStartsOnceTheyHaveRun() throws IOException {
        assertThatThrownBy(() -> apps.start(NONE, VALIDATE)).hasStackTraceContaining("The chat tables");

        installChat();

        addChat(VALIDATE);
    }

    @Test
    void aRoleThatWritesStreamsMayUseTheChatsTables() throws IOException {
        grant("usage on schema " + schema, "select, insert, update, delete on all tables in schema " + schema);

        installChat();

        addChat("spring.datasource.hikari.connection-init-sql=set role " + role, VALIDATE);
    }

    @Test
    void aRoleForReportsSeesOnlyTheViewsThatItIsGranted() throws IOException {
        grant("usage on schema " + schema, "select on all tables in schema " + schema);
        installChat();
        addChat();
        grant("select on " + schema + ".chat_messages");

        dba.execute("set role " + role);

        assertThat(dba.queryForList("select text from " + schema + ".chat_messages", String.class))
                .containsExactly("Hi");
        assertThatThrownBy(() -> dba.execute("select * from " + schema + ".stored_part"))
                .hasStackTraceContaining("permission denied");
    }

    private void addChat(Object... properties) {
        ChatHistory history = apps.start(NONE, properties).bean(ChatHistory.class);
        history.append("chat", "owner", List.of(ChatMessage.user("q", "Hi")));
        assertThat(history.latest("chat", 10)).map(ChatMessage::text).containsExactly("Hi");
    }

    private void grant(String... rights) {
        List.of(rights).forEach(right -> dba.execute("grant " + right + " to " + role));
    }

    private void installChat() throws IOException {
        run("chat/schema", "V1__chats.sql", "R__chat.sql");
    }

    /** In one transaction. */
    private void run(String folder, String... scripts) throws IOException {
        assertThat(Path.of("../docs/operations.md"))
                .content()
                .contains(String.join(" ", scripts), "dev/workflowstream/" + folder);
        StringBuilder sql = new StringBuilder();
        for (String script : scripts) {
            sql.append(new ClassPathResource("dev/workflowstream/" + folder + "/" + script).getContentAsString(UTF_8));
        }
        dba.execute(sql.toString().replace("${schema}", schema));
    }
}
