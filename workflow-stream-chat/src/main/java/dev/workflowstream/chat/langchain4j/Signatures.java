package dev.workflowstream.chat.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.ModelProvider;
import dev.workflowstream.chat.Part;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Keeps what a provider wants back with its tool calls: the reasoning in its exact words, and the message's attributes,
 * where the clients put signatures. Only the same provider gets them, since another would refuse them.
 */
final class Signatures {

    private static final String FORMAT = "langchain4j";

    private Signatures() {}

    /** Empty if there is nothing to send back. */
    static Optional<Part> of(AiMessage message, ModelProvider provider) {
        Map<String, Object> attributes = new HashMap<>(message.attributes());
        attributes.values().removeIf(value -> !isText(value));
        if (!message.hasToolExecutionRequests() || (message.thinking() == null && attributes.isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(new Part.Opaque(
                FORMAT,
                JsonMapper.shared()
                        .createObjectNode()
                        .put("provider", provider.name())
                        .put("thinking", message.thinking())
                        .set("attributes", JsonMapper.shared().valueToTree(attributes))));
    }

    static void restore(Part.Opaque opaque, ModelProvider provider, AiMessage.Builder message) {
        if (opaque.format().equals(FORMAT)
                && opaque.value().path("provider").asString("").equals(provider.name())) {
            message.thinking(opaque.value().path("thinking").stringValue(null))
                    .attributes(JsonMapper.shared()
                            .readerForMapOf(Object.class)
                            .readValue(opaque.value().path("attributes")));
        }
    }

    /** Any other value, such as a generated image, would not come back from JSON as the type that its client expects. */
    private static boolean isText(@Nullable Object value) {
        return value instanceof String
                || (value instanceof List<?> list && list.stream().allMatch(String.class::isInstance));
    }
}
