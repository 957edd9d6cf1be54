package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.connections.DirectConnections;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.testing.Jvm;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** In a JVM of its own, since a class that is merely hidden from Boot's conditions would still load. */
@Tag("extended")
class BareClassPathTest {

    private static final Pattern OPTIONAL = Pattern.compile(
            "web|servlet|tomcat|netty|http|Hikari|micrometer-(core|metrics|jakarta)|actuator|health|hibernate|jpa|orm|-data-|liquibase|security|boot-(micrometer|flyway|integration|jackson)");

    @AutoClose
    final Site site = new Site();

    @EnableAutoConfiguration
    static final class Bare {

        public static void main(String[] args) throws Exception {
            try (ConfigurableApplicationContext app = SpringApplication.run(Bare.class, args)) {
                app.getBean(StreamWriter.class).append("s", "a");
                await().atMost(Duration.ofSeconds(60)).until(app.getBean(Node.class)::isPushed);
                System.out.println("Read "
                        + app.getBean(StreamReader.class)
                                .followFlux("s", 0)
                                .blockFirst()
                                .text() + " through "
                        + app.getBean(DataSource.class).getClass().getSimpleName());
                fillTheReserve(app.getBean(DirectConnections.class).reserve());
            }
        }

        private static void fillTheReserve(DataSource reserve) throws Exception {
            List<Connection> held = List.of(reserve.getConnection(), reserve.getConnection(), reserve.getConnection());
            held.get(0).close();
            held.get(0).close();
            Connection third = reserve.getConnection();
            FutureTask<Connection> fourth = new FutureTask<>(reserve::getConnection);
            Thread asker = new Thread(fourth);
            asker.start();
            await().until(() -> fourth.isDone()
                    || Stream.of(asker.getStackTrace())
                            .anyMatch(frame -> frame.getMethodName().equals("parkNanos")));
            System.out.println("A fourth connection " + (fourth.isDone() ? "was opened" : "waited"));
            third.close();
            fourth.get().close();
        }
    }

    @Test
    void anAppNeedsNoWebStackNoMicrometerAndNoHikari(@TempDir Path directory) throws Exception {
        List<String> classPath = Jvm.classPath().stream()
                .filter(entry -> !entry.contains("workflow-stream-chat"))
                .filter(entry -> !OPTIONAL.matcher(new File(entry).getName()).find())
                .toList();
        List<String> arguments = new ArrayList<>(List.of("--spring.datasource.dbcp2.max-total=1"));
        site.connection().forEach((name, value) -> arguments.add("--" + name + "=" + value));
        Path log = directory.resolve("log");

        Process process = Jvm.command(classPath, List.of(), Bare.class.getName(), arguments)
                .redirectOutput(log.toFile())
                .start();
        try {
            int status = process.waitFor();
            assertThat(Files.readString(log)).contains("Read a through BasicDataSource", "A fourth connection waited");
            assertThat(status).isZero();
        } finally {
            process.destroyForcibly();
        }
    }
}
