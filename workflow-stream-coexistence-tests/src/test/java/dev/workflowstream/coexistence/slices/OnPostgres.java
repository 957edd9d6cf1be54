package dev.workflowstream.coexistence.slices;

import dev.workflowstream.testing.TestPostgres;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@DirtiesContext
abstract class OnPostgres {

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        String schema = TestPostgres.newSchema();
        properties.add("spring.datasource.url", TestPostgres::url);
        properties.add("workflow.stream.schema.name", () -> schema);
    }
}
