package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.postgres.PostgresStreams;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It sets the JVM's locale")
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
            SiteApp app = site.start("workflow.stream.schema.name=items", "workflow.stream.schema.mode=MIGRATE");
            app.writer().append("I", "i");
            app.writer().fail("I", "İı");

            assertThat(app.awaitPush().texts("I")).containsExactly("i");
        } finally {
            Locale.setDefault(before);
        }
    }

    @Test
    void aDatabaseInTurkishMatchesMediaTypesInAnyCase() {
        try (Site site = new Site("template template0 encoding 'UTF8' locale_provider icu icu_locale 'tr-TR'");
                PostgresStreams streams = PostgresStreams.start(site.superuser)) {
            assertThat(site.dba.queryForObject("select lower('GIF')", String.class))
                    .isEqualTo("gıf");
            StreamWriter writer = streams.writer();
            long id = writer.create("gif", StreamOptions.of("IMAGE/GIF")).id();

            assertThat(writer.create("gif", StreamOptions.of("image/gif")).id()).isEqualTo(id);
            Batch batch = Batch.bytes(new byte[1]);
            writer.write("gif", batch.as("image/gif"));
            assertThatThrownBy(() -> writer.write("gif", batch.as("IMAGE/TIFF")))
                    .isInstanceOf(StreamConflictException.class);
            assertThat(writer.write("gif", batch.as("Image/GIF").thenComplete()).lastIndex())
                    .isEqualTo(1);
        }
    }
}
