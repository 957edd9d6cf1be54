package dev.workflowstream.coexistence.slices;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

/** Adding the starter must not break the slice tests that an app already has. */
@WebMvcTest(useDefaultFilters = false)
class UnrelatedSliceTest {

    @Test
    void aSliceWithNoReaderAndNoDatabaseStarts(@Autowired MockMvcTester mvc) {
        assertThat(mvc.get().uri("/runs/42/state")).hasStatus(404);
    }
}
