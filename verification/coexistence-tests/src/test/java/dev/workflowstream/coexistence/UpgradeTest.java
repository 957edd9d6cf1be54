package dev.workflowstream.coexistence;

import static dev.workflowstream.coexistence.UpgradeRecorder.hex;
import static dev.workflowstream.coexistence.UpgradeRecorder.segments;
import static dev.workflowstream.testing.Waiters.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.workflowstream.Batch;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.ContentKind;
import dev.workflowstream.RunEvent;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.coexistence.UpgradeRecorder.Mark;
import dev.workflowstream.coexistence.UpgradeRecorder.Recording;
import dev.workflowstream.coexistence.UpgradeRecorder.Stored;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Today's code on a database that a released version wrote, with the clients that it left behind. */
@ParameterizedClass
@ValueSource(strings = {"0.1.0", "9b0d686"})
class UpgradeTest {

    private static final HexFormat HEX = HexFormat.of();

    @Parameter
    String release;

    @AutoClose
    final Site site = new Site();

    /** By name. A test adds the chunks that it writes. */
    final Map<String, Stored> expected = new HashMap<>();

    Recording recording;
    Duration shift;
    SiteApp app;

    @Test
    void everyStreamOpensWholeAndEveryClientResumesBeforeAndAfterItIsWrittenOn() throws Exception {
        upgrade(Duration.ZERO, "workflow.stream.lease-time=1h");

        recording.streams().forEach(this::assertDescribedAsRecorded);
        assertThat(app.reader().list("run", 100))
                .map(StreamInfo::name)
                .isEqualTo(recording.streams().stream()
                        .map(stream -> stream.info().name())
                        .filter(name -> name.startsWith("run/"))
                        .toList());
        assertWholeAndResumable();
        assertGone(recording.deleted());
        assertRunIsFollowedWhole();

        assertSendersOrderKeysAndLeasesHold(app.writer());
        recording.streams().forEach(stream -> writeOn(stream.info()));

        assertWholeAndResumable();
        assertThat(app.writer().create("gone/deleted", StreamOptions.text()).id())
                .isGreaterThan(recording.deleted().position().streamId());
        assertGone(recording.deleted());
    }

    @Test
    void theWorkThatWasPendingGetsDone() throws Exception {
        upgrade(Duration.ofHours(2), "workflow.stream.lease-time=1s", "workflow.stream.compaction.delay=0s");
        site.dba.update("update workflow_stream.stream set lease = '1 s' where lease is not null");
        List<Object> events = new CopyOnWriteArrayList<>();
        app.bean(PostgresSubscribableChannel.class).subscribe(message -> events.add(message.getPayload()));
        List<StreamEndedEvent> pending = recording.events().stream()
                .map(this::recorded)
                .map(info -> new StreamEndedEvent(info.id(), info.name(), info.state(), info.reason()))
                .toList();

        await().untilAsserted(() -> {
            assertThat(events).containsAll(pending);
            assertThat(info("run/leased").state()).isEqualTo(StreamState.FAILED);
            assertThat(segments(site.dba, recorded("run/loose").id())).isLessThan(5);
            assertThat(List.of(
                            recording.deleted().position().streamId(),
                            recorded("run/timed").id(),
                            recorded("run/idle").id()))
                    .allMatch(id -> segments(site.dba, id) == 0);
        });

        for (String expired : List.of("run/timed", "run/idle")) {
            assertThat(app.reader().info(expired)).isEmpty();
            expected.remove(expired);
        }
        assertWholeAndResumable();
    }

    @Test
    void aRoleThatCannotUpgradeNamesTheScriptsThatLetItStart() throws Exception {
        load(Duration.ZERO);
        Map<String, String> role = site.newRole(site.database);
        site.dba.execute("""
                alter default privileges revoke execute on functions from public;
                revoke execute on all functions in schema workflow_stream from public;
                grant usage on schema workflow_stream to {role};
                grant select, insert, update, delete on all tables in schema workflow_stream to {role};
                grant execute on all functions in schema workflow_stream to {role}""".replace("{role}", site.database));
        String validate = "workflow.stream.schema.mode=validate";
        List<String> scripts = scriptsIn(site.refusal(role, validate).action());
        assertThat(scriptsIn(site.refusal(role).action())).isEqualTo(scripts);

        StringBuilder all = new StringBuilder();
        for (String script : scripts) {
            all.append(new ClassPathResource("dev/workflowstream/schema/" + script).getContentAsString(UTF_8));
        }
        site.dba.execute(all.toString().replace("${schema}", "workflow_stream"));

        assertThat(site.dba.queryForList(
                        "select proname from pg_proc where pronamespace = 'workflow_stream'::regnamespace"
                                + " and not has_function_privilege(?::name, oid, 'execute')",
                        site.database))
                .as("the functions that its running nodes could not call")
                .isEmpty();
        if (scripts.size() > 1) { // A V script may add tables.
            site.dba.execute("grant all on all tables in schema workflow_stream to " + site.database);
        }
        long next = recorded("run/quiet").nextIndex();
        assertThat(site.start(role, validate).writer().append("run/quiet", "a")).isEqualTo(next);
        assertThat(site.start().writer().append("run/quiet", "b"))
                .as("the owner starts too, although Flyway's history lacks those scripts")
                .isEqualTo(next + 1);
    }

    private static List<String> scriptsIn(String action) {
        return Pattern.compile("\\w+\\.sql")
                .matcher(action)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /**
     * The statements of 0.1.0 that read, write, reap or purge streams, with a retention of one second. Its compaction,
     * TTL renewals and events still run, on functions and tables that mean what they did.
     */
    @Test
    void aNodeOfVersionOneCannotStartAndOneThatIsRunningFailsAndChangesNothing() throws Exception {
        assumeTrue(release.equals("0.1.0"));
        load(Duration.ZERO);
        List<String> statements = Stream.of(
                        "select workflow_stream.schema_version()",
                        "select * from workflow_stream.append('{run/loose}', '{7}', '{null}', '{0}', '{1}', '{1}', '{1,2}', 'x')",
                        "select * from workflow_stream.write('[]'::json, '', 0, {keep})",
                        "select workflow_stream.check_leases('{1}', '{1}', interval '1 s')",
                        "select workflow_stream.abandoned(100)",
                        "select workflow_stream.purge(100, 1000000, {keep})",
                        "select * from workflow_stream.read_page('run/loose', 0, false, 1, 1, 1000, false, {keep})",
                        "select * from workflow_stream.read_tails('{run/loose}', '{0}', '{0}', '{0}', 1000, {keep})",
                        "select workflow_stream.list_run('run', 1000, 10, {keep})",
                        "select workflow_stream.describe(h) from workflow_stream.stream_head h"
                                + " where workflow_stream.unexpired(h.expires_at, h.ended_at, {keep})")
                .map(statement -> statement.replace("{keep}", "interval '1 s'"))
                .toList();
        JdbcTemplate oldNode = new JdbcTemplate(new SingleConnectionDataSource(site.superuser.getConnection(), true));
        oldNode.execute("begin; " + String.join("; ", statements) + "; rollback");

        PostgresStreams.start(site.superuser).close();

        List<String> before = everyRow();
        assertThatThrownBy(() -> oldNode.execute(statements.get(0))).hasStackTraceContaining("upgrade this node");
        assertThat(statements.subList(1, statements.size()))
                .allSatisfy(statement -> assertThatThrownBy(() -> oldNode.execute(statement))
                        .rootCause()
                        .hasMessageMatching("(?s).*function workflow_stream\\.\\w+\\(.*\\) does not exist.*"));
        assertThat(everyRow()).isNotEmpty().isEqualTo(before);
    }

    private List<String> everyRow() {
        return site.tablesIn("workflow_stream").stream()
                .flatMap(table -> site
                        .dba
                        .queryForList("select t::text from workflow_stream." + table + " t order by 1", String.class)
                        .stream())
                .toList();
    }

    /** Starts an app on the dump. Its migration must rewrite neither of the large tables. */
    private void upgrade(Duration age, Object... properties) throws IOException {
        load(age);
        String files = """
                select pg_relation_filenode('workflow_stream.stream') as stream,
                       pg_relation_filenode('workflow_stream.stream_segment') as segment""";
        Map<String, Object> before = site.dba.queryForMap(files);
        app = site.start(UpgradeRecorder.serving(properties));
        assertThat(site.dba.queryForMap(files)).isEqualTo(before);
    }

    /** Loads the dump as if it had been made so long ago. */
    private void load(Duration age) throws IOException {
        recording = JsonMapper.shared()
                .readerFor(Recording.class)
                .without(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .readValue(resource(".json"));
        recording
                .streams()
                .forEach(stream -> expected.put(
                        stream.info().name(), new Stored(stream.info(), new ArrayList<>(stream.chunks()))));
        shift = site.load(resource(".sql"), recording.madeAt(), age);
    }

    private void assertDescribedAsRecorded(Stored stream) {
        assertThat(info(stream.info().name()))
                .usingRecursiveComparison()
                .ignoringFields("era") // It was not recorded.
                .withEqualsForType(
                        (now, then) -> (now == null || then == null)
                                ? Objects.equals(now, then)
                                : Duration.between(then.plus(shift), now).abs().toMillis() <= 1,
                        Instant.class)
                .isEqualTo(stream.info());
    }

    private void assertRunIsFollowedWhole() {
        Map<String, Long> stored = app.reader().list("run", 100).stream()
                .filter(info -> info.nextIndex() > 0)
                .collect(Collectors.toMap(StreamInfo::name, StreamInfo::nextIndex));
        assertThat(app.reader()
                        .followRunFlux("run")
                        .filter(event -> event.type() == RunEvent.Type.CHUNK)
                        .take(stored.values().stream().mapToLong(count -> count).sum())
                        .collect(Collectors.groupingBy(RunEvent::stream, Collectors.counting()))
                        .block(PATIENCE))
                .isNotEmpty()
                .isEqualTo(stored);
    }

    private void assertSendersOrderKeysAndLeasesHold(StreamWriter writer) {
        assertThat(writer.write("run/sent", Batch.text("b").sentBy("phone", 3, 1))
                        .repeated())
                .isTrue();
        assertThat(writer.write(
                                "ended/completed",
                                Batch.json(List.of(1, 2)).sentBy("phone", 0, 0).thenComplete())
                        .repeated())
                .isTrue();
        assertThatThrownBy(() -> writer.write("run/sent", Batch.text("stale").sentBy("phone", 2, 2)))
                .isInstanceOf(StreamConflictException.class);
        assertThatThrownBy(() -> writer.write("run/ordered", Batch.text("early").orderedBy("l")))
                .isInstanceOf(StreamConflictException.class);
        assertThatThrownBy(() -> writer.produce("run/leased", StreamOptions.text()))
                .isInstanceOf(StreamConflictException.class);
    }

    /** Appends a chunk that suits every kind, under whichever condition the stream was written with. */
    private void writeOn(StreamInfo before) {
        String name = before.name();
        Batch batch = Batch.bytes("42".getBytes(UTF_8));
        if (before.state() != StreamState.OPEN) {
            assertThatThrownBy(() -> app.writer().write(name, batch)).isInstanceOf(StreamEndedException.class);
            return;
        }
        long index = switch (name) {
            case "run/sent" ->
                app.writer().write(name, batch.sentBy("phone", 3, 2)).lastIndex();
            case "run/ordered" -> app.writer().write(name, batch.orderedBy("n")).lastIndex();
            case "run/leased" -> {
                try (StreamProducer producer =
                        app.writer().produce(name, StreamOptions.text().takeOver())) {
                    yield producer.write(batch.thenComplete()).lastIndex();
                }
            }
            default -> app.writer().write(name, batch.as(before.mediaType())).lastIndex();
        };
        assertThat(index).as(name).isEqualTo(before.nextIndex());
        assertThat(app.writer().complete(name).size()).as(name).isEqualTo(before.size() + 2);
        expected.get(name).chunks().add("3432");
    }

    private void assertWholeAndResumable() throws Exception {
        expected.forEach((name, stream) ->
                assertThat(hex(app.reader().read(name, 0).stream())).as(name).isEqualTo(stream.chunks()));
        for (Mark mark : recording.marks()) {
            Stored stream = expected.get(mark.position().stream());
            if (stream != null) {
                assertResumes(mark, stream.info(), stream.chunks());
            }
        }
    }

    private void assertResumes(Mark mark, StreamInfo info, List<String> all) throws Exception {
        int index = (int) mark.position().index();
        List<String> rest = all.subList(index, all.size());
        try (ChunkCursor cursor = app.reader().follow(mark.position())) {
            assertThat(hex(Stream.generate(() -> cursor.poll(PATIENCE).chunk().orElseThrow())
                            .limit(rest.size())))
                    .as("%s", mark)
                    .isEqualTo(rest);
            assertThat(cursor.position().index()).as("%s", mark).isEqualTo(all.size());
        }
        assertEvents(info, mark.sseStart(), all.subList(index - 1, all.size()));
        assertEvents(info, mark.sseChunk(), rest);
        if (mark.sseEnd() != null) {
            assertThat(sseStatus(info.name(), mark.sseEnd())).as("%s", mark).isEqualTo(204);
        }
        HttpResponse<byte[]> page = catchUp(mark);
        assertThat(page.statusCode()).as("%s", mark).isEqualTo(200);
        assertThat(page.headers().firstValue("Stream-Next-Offset").orElseThrow())
                .as("offsets sort as their places do")
                .isGreaterThanOrEqualTo(mark.offset());
        assertThat(HEX.formatHex(page.body()))
                .as("%s", mark)
                .isEqualTo(
                        info.kind() == ContentKind.JSON
                                ? rest.stream().collect(Collectors.joining(hexOf(","), hexOf("["), hexOf("]")))
                                : String.join("", rest));
    }

    private void assertEvents(StreamInfo info, String lastEventId, List<String> chunks) throws Exception {
        try (SseClient sse = SseClient.get(app.url("/sse/" + info.name()), lastEventId)) {
            assertThat(sse.status()).as("%s after %s", info.name(), lastEventId).isEqualTo(200);
            List<String> received = new ArrayList<>();
            while (received.size() < chunks.size()) {
                SseClient.Event event = sse.next();
                assertThat(event).as("%s after %s", info.name(), lastEventId).isNotNull();
                if (event.name() == null && event.data() != null) {
                    received.add(
                            switch (info.kind()) {
                                case TEXT -> hexOf(JsonMapper.shared().readValue(event.data(), String.class));
                                case JSON -> hexOf(event.data());
                                case BINARY -> HEX.formatHex(Base64.getDecoder().decode(event.data()));
                            });
                }
            }
            assertThat(received).as("%s after %s", info.name(), lastEventId).isEqualTo(chunks);
        }
    }

    private void assertGone(Mark mark) throws Exception {
        assertThatThrownBy(() -> app.reader().follow(mark.position()).poll(PATIENCE))
                .isInstanceOf(StreamGoneException.class);
        assertThat(sseStatus(mark.position().stream(), mark.sseChunk())).isEqualTo(410);
        assertThat(catchUp(mark).statusCode()).isIn(404, 410);
    }

    private int sseStatus(String stream, String lastEventId) throws Exception {
        try (SseClient sse = SseClient.get(app.url("/sse/" + stream), lastEventId)) {
            return sse.status();
        }
    }

    private HttpResponse<byte[]> catchUp(Mark mark) throws Exception {
        URI address = URI.create(app.url("/v1/stream/" + mark.position().stream() + "?offset=" + mark.offset()));
        return App.HTTP
                .sendAsync(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofByteArray())
                .get(PATIENCE.toSeconds(), SECONDS);
    }

    private StreamInfo recorded(String name) {
        return expected.get(name).info();
    }

    private StreamInfo info(String name) {
        return app.reader().info(name).orElseThrow(() -> new AssertionError(name + " is gone"));
    }

    private String resource(String extension) throws IOException {
        return new ClassPathResource("upgrade/" + release + extension).getContentAsString(UTF_8);
    }

    private static String hexOf(String text) {
        return HEX.formatHex(text.getBytes(UTF_8));
    }
}
