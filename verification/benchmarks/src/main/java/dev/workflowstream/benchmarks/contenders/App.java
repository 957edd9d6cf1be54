package dev.workflowstream.benchmarks.contenders;

import java.util.List;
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
