package dev.workflowstream.chat.springai;

import dev.workflowstream.chat.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.content.Media;
import org.springframework.util.StringUtils;

/** Finds the new text and reasoning in the chunks of a model call. Each provider has its own place for reasoning. */
final class Tokens {

    /** Where the OpenAI client has all of a call's reasoning so far. */
    static final String REASONING_SO_FAR = "reasoningContent";

    private static final String OLLAMA_REASONING = "thinking";
    private static final String GEMINI_TEXT_IS_REASONING = "isThought";

    private String reasoned = "";

    List<Part> of(AssistantMessage chunk) {
        List<Part> parts = new ArrayList<>(2);
        Map<String, Object> metadata = chunk.getMetadata();
        if (metadata.get(REASONING_SO_FAR) instanceof String soFar && !soFar.isEmpty() && !soFar.equals(reasoned)) {
            parts.add(new Part.Reasoning(soFar.startsWith(reasoned) ? soFar.substring(reasoned.length()) : soFar));
            reasoned = soFar;
        }
        if (metadata.get(OLLAMA_REASONING) instanceof String token && !token.isEmpty()) {
            parts.add(new Part.Reasoning(token));
        }
        String text = chunk.getText();
        if (StringUtils.hasLength(text)) {
            boolean thought = metadata.get(GEMINI_TEXT_IS_REASONING) instanceof Boolean flag && flag;
            parts.add(thought ? new Part.Reasoning(text) : new Part.Text(text));
        }
        for (Media media : chunk.getMedia()) {
            if (media.getData() instanceof byte[] bytes) {
                parts.add(Part.File.of(media.getMimeType().toString(), null, bytes));
            } else {
                parts.add(new Part.Source(media.getData().toString(), null));
            }
        }
        return parts;
    }

    /** The next chunk is of another call. */
    void reset() {
        reasoned = "";
    }
}
