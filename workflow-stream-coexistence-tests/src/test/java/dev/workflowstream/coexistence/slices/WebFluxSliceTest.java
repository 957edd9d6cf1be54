package dev.workflowstream.coexistence.slices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.autoconfigure.WorkflowStreamAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.webflux.test.autoconfigure.WebFluxTest;
import org.springframework.test.web.reactive.server.WebTestClient;

@WebFluxTest(RunController.class)
@ImportAutoConfiguration({DataSourceAutoConfiguration.class, WorkflowStreamAutoConfiguration.class})
class WebFluxSliceTest extends OnPostgres {

    @Test
    void anEndedStreamIsServedWhole(@Autowired WebTestClient client, @Autowired StreamWriter writer) {
        writer.write("42/output", Batch.text("a", "b").thenComplete());

        client.get()
                .uri("/runs/42/output")
                .exchange()
                .expectBody(String.class)
                .value(body -> assertThat(body).containsSubsequence("data: \"a\"", "data: \"b\"", "event: end"));
    }
}
