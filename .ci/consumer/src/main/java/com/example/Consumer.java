package com.example;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import net.jpountz.util.Native;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.web.client.RestClient;

/** Uses each part of the starter once, and exits with an error if one fails. It prints one line. */
@SpringBootApplication
public class Consumer {

    record Step(String tool) {}

    public static void main(String[] args) throws Exception {
        try (var app = SpringApplication.run(Consumer.class, args)) {
            RestClient http = RestClient.create("http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port"));
            writeAndObserve(app, http);
            chat(http);
        }
        System.out.printf(
                "Works on Spring Boot %s and JDK %d with %s LZ4%n",
                SpringBootVersion.getVersion(), Runtime.version().feature(), Native.isLoaded() ? "native" : "Java");
    }

    private static void writeAndObserve(ApplicationContext app, RestClient http) throws Exception {
        var ended = new CompletableFuture<StreamEndedEvent>();
        app.getBean(PostgresSubscribableChannel.class)
                .subscribe(message -> ended.complete((StreamEndedEvent) message.getPayload()));
        StreamWriter writer = app.getBean(StreamWriter.class);
        writer.appendJson("run/output", new Step("search"));
        writer.appendJson("run/output", new Step("answer ".repeat(1000)));
        writer.complete("run/output");

        expect(ended.get(30, TimeUnit.SECONDS).name(), "run/output");
        expect(get(http, "/runs/run/output"), "data: {\"tool\":\"search\"}", "answer ".repeat(1000), "event: end");
        expect(get(http, "/actuator/health"), "\"delivery\"");
        expect(get(http, "/actuator/metrics/workflow.stream.append"), "\"value\":3.0");
        expect(get(http, "/actuator/workflowstreams?run=run"), "\"chunks\":2");
    }

    private static void chat(RestClient http) {
        String answer = http.post()
                .uri("/api/chat")
                .contentType(MediaType.APPLICATION_JSON)
                .body("""
                        {"id":"c1","messages":[{"id":"q1","role":"user","parts":[{"type":"text","text":"Hello"}]}]}""")
                .retrieve()
                .body(String.class);

        expect(answer, "text-delta", "You said: ", "Hello", "[DONE]");
        expect(get(http, "/api/chat/c1/messages"), "\"q1\"", "You said: Hello", "COMPLETED");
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
