package dev.workflowstream.chat.internal.models;

import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/** Reads a tool's input and output. A client has both as strings, which are usually JSON but need not be. */
public final class ToolJson {

    private static final ObjectReader EXACT =
            JsonMapper.shared().reader().with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private ToolJson() {}

    public static JsonNode input(@Nullable String arguments) {
        return output(StringUtils.hasText(arguments) ? arguments : "{}");
    }

    public static JsonNode output(@Nullable String text) {
        if (!StringUtils.hasText(text)) {
            return StringNode.valueOf("");
        }
        try {
            return EXACT.readTree(text);
        } catch (JacksonException notJson) {
            return StringNode.valueOf(text);
        }
    }
}
