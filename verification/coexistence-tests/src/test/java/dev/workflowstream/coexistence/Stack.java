package dev.workflowstream.coexistence;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;

/** What an app under test has besides JDBC. This module has it all on its class path, so the rest is excluded. */
enum Stack {
    MVC("webmvc|servlet|tomcat"),
    WEBFLUX("webflux|reactor.netty"),
    JSON("jackson"),
    ACTUATOR("actuate|health|micrometer"),
    JPA("hibernate|data"),
    FLYWAY("flyway"),
    LIQUIBASE("liquibase"),
    INTEGRATION("integration"),
    SECURITY("security"),
    CHAT("chat");

    private final Pattern packages;

    Stack(String packages) {
        this.packages = Pattern.compile("(org\\.springframework\\.boot|dev\\.workflowstream)\\.(" + packages + ")\\.");
    }

    /** The auto-configurations that an app with only these stacks would not have. */
    static List<String> absentFrom(List<?> present) {
        return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> Stream.of(values())
                        .anyMatch(stack -> !present.contains(stack)
                                && stack.packages.matcher(name).lookingAt()))
                .toList();
    }
}
