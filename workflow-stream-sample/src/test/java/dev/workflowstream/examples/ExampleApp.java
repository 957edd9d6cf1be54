package dev.workflowstream.examples;

import dev.workflowstream.test.AutoConfigureStreams;
import dev.workflowstream.testing.TestPostgres;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestPropertySource;

/** Runs an example on the server that the module's other tests use. */
@AutoConfigureStreams
@TestPropertySource(properties = {"spring.main.banner-mode=off", "spring.sql.init.mode=never"})
abstract class ExampleApp {

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        properties.add("spring.datasource.url", TestPostgres::url);
    }
}
