package dev.workflowstream.coexistence.slices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.autoconfigure.WorkflowStreamAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

@WebMvcTest(RunController.class)
@ImportAutoConfiguration({DataSourceAutoConfiguration.class, WorkflowStreamAutoConfiguration.class})
class MvcSliceTest extends OnPostgres {

    @Test
    void anEndedStreamIsServedWhole(@Autowired MockMvcTester mvc, @Autowired StreamWriter writer) {
        writer.write("42/output", Batch.text("a", "b").thenComplete());

        assertThat(mvc.get().uri("/runs/42/output"))
                .hasStatusOk()
                .bodyText()
                .containsSubsequence("data: \"a\"", "data: \"b\"", "event: end");
    }
}
