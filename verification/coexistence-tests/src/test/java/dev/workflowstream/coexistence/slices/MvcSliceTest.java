package dev.workflowstream.coexistence.slices;

import static dev.workflowstream.test.StreamAssert.assertThatStream;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamReader;
import dev.workflowstream.test.AutoConfigureStreams;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

@WebMvcTest({StartController.class, RunController.class})
@AutoConfigureStreams
class MvcSliceTest {

    @Test
    void aRunIsStoredAndServed(@Autowired MockMvcTester mvc, @Autowired StreamReader reader) {
        assertThat(mvc.post().uri("/runs/42").content("a b")).hasStatusOk();

        assertThatStream(reader, "42/output").isCompleted().texts().containsExactly("a", "b");
        assertThat(mvc.get().uri("/runs/42/output"))
                .bodyText()
                .containsSubsequence("data: \"a\"", "data: \"b\"", "event: end");
    }
}
