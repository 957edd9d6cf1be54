package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;

class DurationsTest {

    @AutoClose
    final Site site = new Site();

    /** Stands for the properties of any other module. */
    @ConfigurationProperties("workflow.stream.module")
    record Module(Duration pause) {}

    @ConfigurationProperties("app")
    record Own(Duration pause) {}

    @EnableConfigurationProperties({Module.class, Own.class})
    static class Properties {}

    @ParameterizedTest
    @CsvSource({
        "retention, 7, retention",
        "deadlines.idle, 600, deadlines.idle",
        "leaseTime, ${unset:600}, lease-time",
        "module.pause, +600, module.pause"
    })
    void aDurationWithoutAUnitIsRefused(String property, String value, String named) {
        StreamSetupException refusal = site.refusal(Properties.class, Map.of("workflow.stream." + property, value));

        assertThat(refusal.problem()).contains("workflow.stream." + named);
        assertThat(refusal.action()).contains("unit");
    }

    @Test
    void aNumberFromYamlIsRefusedToo() {
        assertThat(site.refusal(Map.of("workflow.stream.retention", 7)).action())
                .contains("7d");
    }

    @Test
    void zeroAndUnitsAndTheAppsOwnPropertiesPass() {
        SiteApp app = site.start(
                Properties.class,
                "app.pause=600",
                "workflow.stream.schema.mode=none",
                "workflow.stream.compaction.delay=0",
                "workflow.stream.retention=7d",
                Map.of("workflow.stream.deadlines.idle", Duration.ofMillis(600)),
                "workflow.stream.module.pause=PT1S");

        assertThat(app.bean(StreamSettings.class).getRetention()).hasDays(7);
        assertThat(app.bean(StreamSettings.class).getDeadlines().getIdle()).hasMillis(600);
        assertThat(app.bean(Module.class).pause()).hasSeconds(1);
        assertThat(app.bean(Own.class).pause()).hasMillis(600);
    }
}
