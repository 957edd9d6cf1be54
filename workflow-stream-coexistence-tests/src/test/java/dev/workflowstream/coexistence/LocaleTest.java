package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.postgres.PostgresStreams;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LocaleTest {

    /** There, the capital of i is not I. */
    @Test
    @Tag("extended")
    void aJvmInTurkishInstallsTheSchemaAndWrites() {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag("tr-TR"));
        try (Site site = new Site()) {
            try (PostgresStreams streams = PostgresStreams.start(site.superuser)) {
                streams.writer().create("gif", StreamOptions.of("IMAGE/GIF"));
                streams.writer().write("gif", Batch.bytes(new byte[1]).as("image/gif"));
            }
            App app = site.start("workflow.stream.schema.name=items", "workflow.stream.schema.mode=MIGRATE");
            app.writer().append("I", "i");
            app.writer().fail("I", "İı");

            assertThat(app.awaitPush().texts("I")).containsExactly("i");
        } finally {
            Locale.setDefault(before);
        }
    }
}
