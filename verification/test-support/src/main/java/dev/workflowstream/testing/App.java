package dev.workflowstream.testing;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** A Boot app in this JVM. Most tests start theirs through {@link Apps}, which gives it a schema and closes it. */
public record App(ConfigurableApplicationContext context) {

    /** With this property, only a notification can wake a follower. */
    public static final String NO_POLLING = "workflow.stream.poll-interval=1d";

    /** The client of every test that does not need HTTP/2. */
    public static final HttpClient HTTP = SseClient.HTTP;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Base {}

    /**
     * Starts an app, on a free loopback port if it serves HTTP. A part is a configuration class, an initializer, a
     * {@code name=value} property, a map of properties, or an array of parts. Of two values of a property, the later
     * one counts.
     */
    public static App start(WebApplicationType type, Object... parts) {
        SpringApplicationBuilder builder = new SpringApplicationBuilder(Base.class)
                .web(type)
                .properties("spring.main.banner-mode=off", "server.address=127.0.0.1", "server.port=0");
        add(parts, builder);
        return new App(builder.run());
    }

    private static void add(Object[] parts, SpringApplicationBuilder builder) {
        for (Object part : parts) {
            if (part instanceof Object[] more) {
                add(more, builder);
            } else if (part instanceof Class<?> configuration) {
                builder.sources(configuration);
            } else if (part instanceof ApplicationContextInitializer<?> initializer) {
                builder.initializers(initializer);
            } else if (part instanceof Map<?, ?> properties) {
                properties.forEach((name, value) -> builder.properties(Map.<String, Object>of("" + name, value)));
            } else {
                builder.properties((String) part);
            }
        }
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    public String url(String path) {
        return "http://127.0.0.1:" + port() + path;
    }

    public HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url(path)));
    }

    public static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Shuts it down ahead of the others. */
    public void close() {
        context.close();
    }
}
