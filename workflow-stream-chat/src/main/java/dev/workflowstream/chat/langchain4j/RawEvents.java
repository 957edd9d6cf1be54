package dev.workflowstream.chat.langchain4j;

import dev.langchain4j.model.chat.response.ChatResponseMetadata;
import dev.workflowstream.chat.internal.models.Ending;
import dev.workflowstream.chat.internal.models.ProviderErrors;
import dev.workflowstream.chat.internal.models.ToolJson;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.JsonNode;

/**
 * Reads what the clients drop from a provider's own events: a finish reason that they do not know or that they overwrite, a
 * refusal, and an error. The events' types are in the providers' modules, so they are read by name. One thread at a time.
 */
final class RawEvents {

    /** OpenAI's, Anthropic's and Gemini's. */
    private static final List<String> REASONS =
            List.of("/choices/0/finish_reason", "/delta/stop_reason", "/candidates/0/finishReason");

    /** OpenAI marks the text of a refusal, and then says that the model has stopped as usual. */
    private static final List<String> REFUSALS = List.of("/choices/0/delta/refusal", "/refusal");

    private @Nullable Ending ending;

    /** Throws if the event is an error. */
    void read(Object event) {
        if (!(property(event, "data") instanceof String data)) {
            return;
        }
        JsonNode json = ToolJson.output(data);
        JsonNode error = json.path("error");
        if (error.isObject() && !error.isEmpty()) {
            throw ProviderErrors.of(
                    error.path("code").asInt(200), error.toString(), null, false, new IllegalStateException(data));
        } else if (textAt(json, REFUSALS).isPresent()) {
            ending = Ending.FILTERED;
        } else if (ending != Ending.FILTERED) {
            textAt(json, REASONS).ifPresent(reason -> ending = Ending.of(reason));
        }
    }

    /** An event that has a token is not passed on, though it may have the reason too. Some clients keep them all. */
    void readKeptIn(ChatResponseMetadata metadata) {
        if (ending == null && property(metadata, "rawServerSentEvents") instanceof List<?> events) {
            events.forEach(this::read);
        }
    }

    /** Empty if no event has given a reason. */
    Optional<Ending> ending() {
        return Optional.ofNullable(ending);
    }

    private static Optional<String> textAt(JsonNode json, List<String> pointers) {
        return pointers.stream()
                .map(pointer -> json.at(pointer).asString(""))
                .filter(text -> !text.isEmpty())
                .findFirst();
    }

    private static @Nullable Object property(Object owner, String name) {
        Method getter = ClassUtils.getMethodIfAvailable(owner.getClass(), name, new Class<?>[0]);
        return getter != null && getter.canAccess(owner) ? ReflectionUtils.invokeMethod(getter, owner) : null;
    }
}
