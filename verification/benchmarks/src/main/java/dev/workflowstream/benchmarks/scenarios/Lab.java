package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Options;
import dev.workflowstream.benchmarks.harness.Report;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.benchmarks.harness.Workspace;
import dev.workflowstream.testing.TestPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** What the scenarios of one run share. */
public final class Lab implements AutoCloseable {

    final Options options;
    final Report report;

    private final DriverManagerDataSource postgres;
    private @Nullable EmbeddedPostgres embedded;
    private final List<Stage> stages = new ArrayList<>();
    private @Nullable History history;

    /** @param url of a server, or null for an embedded one */
    public Lab(Options options, Report report, @Nullable String url) throws IOException {
        this.options = options;
        this.report = report;
        Workspace.reset();
        if (url == null) {
            embedded = TestPostgres.durable()
                    .setDataDirectory(Workspace.directory("postgres"))
                    .start();
            url = embedded.getJdbcUrl("postgres", "postgres");
        }
        postgres = new DriverManagerDataSource(url);
    }

    /** A new database, which lasts until the scenario ends at the latest. */
    Stage stage() {
        Stage stage = new Stage(postgres);
        stages.add(stage);
        return stage;
    }

    History history() throws Exception {
        if (history == null) {
            history = new History(new Stage(postgres), options);
            history.load();
        }
        return history;
    }

    Comparison compare(String work, Unit unit, Callable<Double> ours) {
        return new Comparison(report, options, work, unit, ours);
    }

    public void endScenario() {
        stages.forEach(Stage::close);
        stages.clear();
    }

    /** The machine and the software, and whatever makes the figures unlike the manual's. */
    public String describe() {
        JdbcTemplate jdbc = new JdbcTemplate(postgres);
        String text = "%s, %d cores, %s %s, Java %s, PostgreSQL %s."
                .formatted(
                        LocalDate.now(ZoneOffset.UTC),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.name"),
                        System.getProperty("os.arch"),
                        System.getProperty("java.version"),
                        jdbc.queryForObject(
                                "select split_part(current_setting('server_version'), ' ', 1)", String.class));
        for (String setting : List.of("fsync", "synchronous_commit")) {
            String value = jdbc.queryForObject("show " + setting, String.class);
            text += "on".equals(value) ? "" : " With `%s=%s`.".formatted(setting, value);
        }
        return options.scale() == 1 ? text : text + " At " + options.scale() + " of full size.";
    }

    @Override
    public void close() throws IOException {
        if (history != null) {
            history.stage.close();
        }
        if (embedded != null) {
            embedded.close();
        }
        Workspace.deleteData();
    }
}
