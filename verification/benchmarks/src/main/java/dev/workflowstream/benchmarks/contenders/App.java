package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Child;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** An ordinary Spring Boot app with the starter. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
public final class App {

    /** Boot's default, and what the peers get. */
    public static final int POOL_SIZE = 10;

    private App() {}

    /** A child JVM's work. Takes a JDBC URL and properties, answers with its port, and serves until its input closes. */
    public static void serve(String[] args, Class<?> routes) throws IOException {
        List<String> properties =
                new ArrayList<>(List.of("server.address=127.0.0.1", "server.port=0", "server.shutdown=immediate"));
        properties.addAll(List.of(args).subList(1, args.length));
        try (ConfigurableApplicationContext app = start(args[0], properties, routes)) {
            Child.answer(Map.of("port", app.getEnvironment().getRequiredProperty("local.server.port", Integer.class)));
            System.in.readAllBytes();
        }
    }

    public static ConfigurableApplicationContext start(String url, List<String> properties, Class<?>... more) {
        // Otherwise the first app that closes resets the logging of all the others.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
        return new SpringApplicationBuilder(App.class)
                .sources(more)
                .properties("spring.datasource.url=" + url, "spring.main.banner-mode=off")
                .properties("spring.main.web-application-type=none")
                .properties(properties.toArray(String[]::new))
                .run();
    }
}
