package com.example;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.web.SseStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Uses each part of the starter once, and exits with an error if one fails. */
@SpringBootApplication
@RestController
public class Consumer {

    record Step(String tool) {}

    @GetMapping("/runs/{id}/output")
    SseStream output(@PathVariable String id) {
        return SseStream.of(id + "/output");
    }

    public static void main(String[] args) throws Exception {
        try (var app = SpringApplication.run(Consumer.class, args)) {
            var ended = new CompletableFuture<StreamEndedEvent>();
            app.getBean(PostgresSubscribableChannel.class)
                    .subscribe(message -> ended.complete((StreamEndedEvent) message.getPayload()));
            StreamWriter writer = app.getBean(StreamWriter.class);
            writer.appendJson("run/output", new Step("search"));
            writer.appendJson("run/output", new Step("answer ".repeat(1000)));
            writer.complete("run/output");

            expect(ended.get(30, TimeUnit.SECONDS).name(), "run/output");
            RestClient http = RestClient.create("http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port"));
            expect(get(http, "/runs/run/output"), "data: {\"tool\":\"search\"}", "answer ".repeat(1000), "event: end");
            expect(get(http, "/actuator/health"), "\"delivery\"");
            expect(get(http, "/actuator/metrics/workflow.stream.append"), "\"value\":3.0");
            expect(get(http, "/actuator/workflowstreams?run=run"), "\"chunks\":2");
        }
        System.out.println("The starter works on Spring Boot " + SpringBootVersion.getVersion());
    }

    private static String get(RestClient http, String path) {
        return http.get().uri(path).retrieve().body(String.class);
    }

    private static void expect(String actual, String... parts) {
        for (String part : parts) {
            if (!actual.contains(part)) {
                throw new AssertionError("Expected " + part + " in " + actual);
            }
        }
    }
}
