package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Run with {@code -Ddocs.update} to rewrite the table. */
class ConfigurationReferenceTest {

    private static final String PREFIX = "workflow.stream.";
    private static final String HEADER = "| Property | Default | Meaning |\n|---|---|---|\n";

    @Test
    void theReferenceListsEveryPropertyAsTheMetadataDescribesIt() throws IOException {
        List<JsonNode> properties = new ArrayList<>();
        for (var metadata : new PathMatchingResourcePatternResolver()
                .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
            JsonMapper.shared()
                    .readTree(metadata.getContentAsByteArray())
                    .path("properties")
                    .forEach(properties::add);
        }
        String table = properties.stream()
                .filter(property -> property.get("name").asString().startsWith(PREFIX))
                .map(ConfigurationReferenceTest::row)
                .sorted()
                .collect(Collectors.joining("", HEADER, "\n"));
        if (Boolean.getBoolean("docs.update")) {
            Files.writeString(
                    Docs.path("configuration.md"),
                    Docs.read("configuration.md")
                            .replaceFirst(Pattern.quote(HEADER) + "(\\|.*\n)*\n", Matcher.quoteReplacement(table)));
        }

        assertThat(table).as("both jars' properties").contains("`page-size`", "`listener.url`");
        assertThat(Docs.read("configuration.md"))
                .as("run this test with -Ddocs.update to rewrite the table")
                .contains(table);
    }

    private static String row(JsonNode property) {
        assertThat(property.has("description"))
                .as("%s has a description", property)
                .isTrue();
        JsonNode value = property.path("defaultValue");
        return "| `%s` | %s | %s |\n"
                .formatted(
                        property.get("name").asString().substring(PREFIX.length()),
                        value.isMissingNode() ? "unset" : "`" + (value.isValueNode() ? value.asString() : value) + "`",
                        property.get("description").asString());
    }
}
