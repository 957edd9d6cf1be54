package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.web.SseStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.WebApplicationType;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import tools.jackson.databind.json.JsonMapper;

/** Runs the code that the README and the API page show. */
class ManualTest {

    @AutoClose
    final Apps apps = new Apps();

    @Test
    void theReadmesControllerServesAnAnswer() throws Exception {
        App app = apps.start(WebApplicationType.SERVLET, Answers.class);
        String run = app.url("/runs/42");

        HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(run))
                                .POST(HttpRequest.BodyPublishers.ofString("a b"))
                                .build(),
                        HttpResponse.BodyHandlers.discarding());

        assertThat(SseClient.get(run + "/output", null).rest())
                .extracting(SseClient.Event::data)
                .containsExactly("{\"startIndex\":0}", "\"a\"", "\"b\"", "{\"state\":\"COMPLETED\"}");
        assertThat(app.bean(Answers.class).lastTokens("42")).containsExactly("a", "b");
    }

    @RestController
    static class Answers {

        interface Model {
            Flux<String> tokens(String prompt);
        }

        final Model model = prompt -> Flux.just(prompt.split(" "));

        @Autowired
        StreamReader reader;

        @Autowired
        StreamWriter writer;

        @PostMapping("/runs/{id}")
        void start(@PathVariable String id, @RequestBody String prompt) {
            writer.pipeText(id + "/output", model.tokens(prompt)); // outlives the request, and always ends
        }

        @GetMapping("/runs/{id}/output")
        SseStream output(@PathVariable String id) {
            return SseStream.of(id + "/output"); // history, then live; a browser resumes by itself
        }

        List<String> lastTokens(String id) {
            try (ChunkCursor cursor = reader.follow(id + "/output", -100)) {
                return cursor.stream().map(Chunk::text).toList();
            }
        }
    }

    @Test
    void theApiPagesExamplesDoWhatItSays() throws Exception {
        App app = apps.start(WebApplicationType.NONE);
        StreamWriter writer = app.bean(StreamWriter.class);
        StreamReader reader = app.bean(StreamReader.class);
        PostgresSubscribableChannel streamEndedChannel = app.bean(PostgresSubscribableChannel.class);
        BlockingQueue<String> finished = new LinkedBlockingQueue<>();
        List<Step> steps = new ArrayList<>();

        streamEndedChannel.subscribe(message -> {
            StreamEndedEvent event = (StreamEndedEvent) message.getPayload();
            finished.add(event.name() + " " + event.state());
        });

        writer.appendJson("run-42/steps", new Step("search"));
        Batch last = Batch.json(List.of(new Step("read"), new Step("answer")));
        writer.write("run-42/steps", last.at(1).thenComplete());

        try (ChunkCursor cursor = reader.follow("run-42/steps", 0)) {
            for (Chunk chunk : cursor) {
                steps.add(chunk.json(Step.class));
            }
        }

        assertThat(steps).extracting(Step::tool).containsExactly("search", "read", "answer");
        assertThat(finished.take()).isEqualTo("run-42/steps COMPLETED");

        DataSource dataSource = app.bean(DataSource.class);
        StreamSettings settings = new StreamSettings();
        settings.getSchema().setName(apps.schema());
        try (PostgresStreams streams = PostgresStreams.start(dataSource, settings, JsonMapper.shared())) {
            streams.writer().append("run-42/log", "started");
        }
        assertThat(reader.info("run-42/log")).isPresent();
    }

    record Step(String tool) {}
}
